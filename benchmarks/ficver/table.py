"""FicVer's published table: `python -m benchmarks.ficver.table [DATA] OUT`.

It builds the datasets, resumes, and records every run that OUT holds.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.ficver.plan import TablePlan
from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import RESULTS, ROOT, record
from ficclaim_core.storage.files import read_json, write_json
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.terminal import run_command
from ficclaim_dataset.recipe import DEFAULT_CONFIGS
from train_scripts.common.settings import start_accelerator
from train_scripts.ficver.catalogue import MODELS
from train_scripts.ficver.experiment import run_experiment
from train_scripts.ficver.results import Cells, read_results
from train_scripts.ficver.table import report
from train_scripts.ficver.table.presets import BATCH_SUFFIX, PAPER_CONFIGS, PAPER_F1
from train_scripts.ficver.table.running import run_all
from train_scripts.ficver.table.significance import welch

HEADLINE = ("regex", "textcnn", "paper-gatv2", "ficver-none", "ficver-gatv2", "blind", "improved-none")
GRAPHS = {"gcn": "GCN", "gatv2": "GATv2", "gatv2-clean": "GATv2, cleaned graph"}
PLOTS = ("f1-by-errors.png", "f1-by-length.png", "f1-by-batch-size.png")


def summary_rows(cells: Cells) -> report.Rows:
    """Mean F1, with a row for each model and a column for each config."""
    rows = []
    for name in dict.fromkeys([*MODELS, *(name for _, name in cells if BATCH_SUFFIX not in name)]):
        means = {config: cells.get((config, name), []) for config in DEFAULT_CONFIGS}
        row = {
            config: report.mean_text([run["f1"] for run in runs]) if runs else None for config, runs in means.items()
        }
        if any(row.values()):
            paper = ", ".join(f"{f1:.3f}" for f1 in PAPER_F1.get(name, ()))
            rows.append({"model": name, **row, "paper's best, 1, 2 and 5 errors": paper or None})
    return rows


def ablation_rows(cells: Cells) -> report.Rows:
    """What each graph adds to the same model without one. Validation chooses every threshold, to compare alike."""
    rows = []
    for family in ("paper", "ficver", "improved"):
        for graph, heading in GRAPHS.items():
            changes = {}
            for config in PAPER_CONFIGS:
                sides = [cells.get((config, f"{family}-{name}"), []) for name in (graph, "none")]
                ours, plain = ([run["f1_at_chosen_threshold"] for run in runs] for runs in sides)
                if (p_value := welch(ours, plain)) is not None:
                    changes[config] = f"{fmean(ours) - fmean(plain):+.3f} (p {p_value:.1g})"
            if changes:
                rows.append({"architecture": family, "graph": heading} | changes)
    return rows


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
    report.write_report(plan.output_dir, Outputs(force=True))
    cells = report.gather(plan.output_dir)
    details = [run_details(name, runs) for (_, name), runs in cells.items()]
    stories = report.story_lists(plan.output_dir)
    if encoder := read_results(plan.encoder_folder):
        details.append(run_details("encoder", [encoder]))
        stories["encoder"] = read_json(plan.encoder_folder / "stories.json")
    # The configs with ten errors and more appear in a plot only.
    tables = report.tables({key: runs for key, runs in cells.items() if key[0] in DEFAULT_CONFIGS})
    summary = summary_rows(cells)
    headline = [row for row in summary if row["model"] in HEADLINE]
    tables |= {"summary": summary, "headline": headline, "ablation": ablation_rows(cells)}
    record("ficver", "python -m benchmarks.ficver.table OUT", tables, runs=details)
    write_json(RESULTS / "ficver-stories.json", stories)
    for plot in (plot for plot in PLOTS if (plan.output_dir / plot).exists()):
        shutil.copyfile(plan.output_dir / plot, ROOT / "docs" / "images" / f"ficver-{plot}")


def measure(arguments: argparse.Namespace) -> None:
    plan = TablePlan(data_folder(arguments.data, "public-domain", "reddit") / "stories", arguments.output_dir)
    if not arguments.report_only:
        plan.build_datasets()
        accelerator = start_accelerator(0)
        runs = [run for run in plan.runs() if run.name in (arguments.models or [run.name])]
        runs = [run for run in runs if not arguments.configs or run.experiment.config in arguments.configs]
        needs_encoder = any(run.experiment.encoder_from == str(plan.encoder_folder) for run in runs)
        if needs_encoder and not read_results(plan.encoder_folder):
            run_experiment(accelerator, plan.encoder(), plan.encoder_folder)
        run_all(accelerator, runs, plan.output_dir)
    publish(plan)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("output_dir", type=Path)
    parser.add_argument("--models", nargs="+", metavar="MODEL", help="run only these")
    parser.add_argument("--configs", nargs="+", metavar="CONFIG", help="run only these")
    parser.add_argument("--report_only", action="store_true", help="record the finished runs, and start none")
    raise SystemExit(run_command("ficver", lambda: measure(parser.parse_args())))
