"""FicVer's published table: `python -m benchmarks.ficver.table DATA OUT`.

It builds the datasets, resumes, and records every run that OUT holds.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.ficver.plan import LONG_CONFIG, LONG_SUFFIX, TablePlan
from benchmarks.record import RESULTS, ROOT, record
from ficclaim_core.storage.files import write_json
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.terminal import run_command
from ficclaim_dataset.recipe import DEFAULT_CONFIGS, GROUNDED, MIXED
from train_scripts.common.settings import start_accelerator
from train_scripts.ficver import table
from train_scripts.ficver.catalogue import MODELS
from train_scripts.ficver.experiment import run_experiment
from train_scripts.ficver.presets import BATCH_SUFFIX, PAPER_CONFIGS, PAPER_F1
from train_scripts.ficver.results import Cells, read_results
from train_scripts.ficver.significance import welch

PAPER_GRAPH = {"graphs": "the paper's, by CoreNLP", "nodes": 99, "edges": 108, "components": 15}
GRAPHS = {"gcn": "GCN", "gatv2": "GATv2", "gatv2-clean": "GATv2, cleaned graph"}
PLOTS = ("f1-by-errors.png", "f1-by-length.png", "f1-by-batch-size.png")


def summary_rows(cells: Cells) -> table.Rows:
    """Mean F1, with a row for each model and a column for each config."""
    rows = []
    for name in dict.fromkeys([*MODELS, *(name for _, name in cells if BATCH_SUFFIX not in name)]):
        means = {config: cells.get((config, name), []) for config in DEFAULT_CONFIGS}
        row = {config: table.mean_text([run["f1"] for run in runs]) if runs else None for config, runs in means.items()}
        if any(row.values()):
            paper = ", ".join(f"{f1:.3f}" for f1 in PAPER_F1.get(name, ()))
            rows.append({"model": name, **row, "paper's best, 1, 2 and 5 errors": paper or None})
    return rows


def ablation_rows(cells: Cells) -> table.Rows:
    """What each graph adds to the same model without one. Validation chooses every threshold, to compare alike."""
    rows = []
    for family in ("paper", "ficver", "improved"):
        for graph, heading in GRAPHS.items():
            changes = {}
            for config in PAPER_CONFIGS:
                sides = [cells.get((config, f"{family}-{name}"), []) for name in (graph, "none")]
                ours, plain = ([run["f1_at_chosen_threshold"] for run in runs] for runs in sides)
                if (p_value := welch(ours, plain)) is not None:
                    changes[config] = f"{sum(ours) / len(ours) - sum(plain) / len(plain):+.3f} (p {p_value:.1g})"
            if changes:
                rows.append({"architecture": family, "graph": heading} | changes)
    return rows


def long_rows(cells: Cells) -> table.Rows:
    """Each longer run beside the table's run of the same model and seed."""
    rows = []
    for name in MODELS:
        if (key := (LONG_CONFIG, name + LONG_SUFFIX)) in cells and (LONG_CONFIG, name) in cells:
            short, long = cells[LONG_CONFIG, name][0], cells[key][0]
            rows.append(
                {
                    "model": name,
                    "F1, one epoch": f"{short['f1']:.3f}",
                    f"F1, best of {len(long['history']['f1'])} epochs": f"{long['f1']:.3f}",
                    "epoch that validation chose": long["history"]["best_epoch"],
                    "training loss, first and last epoch": ", ".join(
                        f"{long['history']['losses'][epoch]:.3f}" for epoch in (0, -1)
                    ),
                }
            )
    return rows


def graph_rows(cells: Cells) -> table.Rows:
    names = {"ours, by rules": "ficver-gatv2", "ours, cleaned": "ficver-gatv2-clean"}
    measured = {
        heading: cells[key][0]["graph"] for heading, name in names.items() if (key := ("five_errors", name)) in cells
    }
    return [PAPER_GRAPH] + [
        {"graphs": heading} | {name: round(mean) for name, mean in graph.items()} for heading, graph in measured.items()
    ]


def run_details(name: str, runs: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The first seed's settings and data, which the others share, and each seed's figures."""
    figures = {key: [run[key] for run in runs] for key in ("f1", "threshold", "cpu_seconds")}
    settings = {"experiment": runs[0]["experiment"], "splits": runs[0]["dataset"]["splits"]}
    return {
        "model": name,
        **figures,
        "validation_f1": [(run["validation"] or {}).get("f1") for run in runs],
        **settings,
    }


def publish(plan: TablePlan) -> None:
    table.write_report(plan.output_dir, Outputs(force=True))
    cells = table.gather(plan.output_dir)
    details = [run_details(name, runs) for (_, name), runs in cells.items()]
    stories = table.story_lists(plan.output_dir)
    if encoder := read_results(plan.encoder_folder):
        details.append(run_details("encoder", [encoder]))
        stories["encoder"] = json.loads((plan.encoder_folder / "stories.json").read_text("utf-8"))
    longer = long_rows(cells)
    cells = {key: runs for key, runs in cells.items() if not key[1].endswith(LONG_SUFFIX)}
    # The configs with ten errors and more appear in a plot only.
    tables = table.tables({key: runs for key, runs in cells.items() if key[0] in DEFAULT_CONFIGS})
    tables |= {config: [row for row in tables["other"] if row["config"] == config] for config in (MIXED, GROUNDED)}
    tables |= {"summary": summary_rows(cells), "ablation": ablation_rows(cells), "graphs": graph_rows(cells)}
    record("ficver", "python -m benchmarks.ficver.table DATA OUT", tables | {"longer": longer}, runs=details)
    write_json(RESULTS / "ficver-stories.json", stories)
    for plot in (plot for plot in PLOTS if (plan.output_dir / plot).exists()):
        shutil.copyfile(plan.output_dir / plot, ROOT / "docs" / "images" / f"ficver-{plot}")


def measure(arguments: argparse.Namespace) -> None:
    plan = TablePlan(arguments.data / "stories", arguments.output_dir)
    if not arguments.report_only:
        plan.build_datasets()
        accelerator = start_accelerator(0)
        runs = [run for run in plan.runs() if run.name in (arguments.models or [run.name])]
        runs = [run for run in runs if not arguments.configs or run.experiment.config in arguments.configs]
        needs_encoder = any(run.experiment.encoder_from == str(plan.encoder_folder) for run in runs)
        if needs_encoder and not read_results(plan.encoder_folder):
            run_experiment(accelerator, plan.encoder(), plan.encoder_folder)
        table.run_all(accelerator, runs, plan.output_dir)
    publish(plan)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stories/")
    parser.add_argument("output_dir", type=Path)
    parser.add_argument("--models", nargs="+", metavar="MODEL", help="run only these")
    parser.add_argument("--configs", nargs="+", metavar="CONFIG", help="run only these")
    parser.add_argument("--report_only", action="store_true", help="record the finished runs, and start none")
    raise SystemExit(run_command("ficver", lambda: measure(parser.parse_args())))
