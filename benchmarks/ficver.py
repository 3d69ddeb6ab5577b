"""The published part of FicVer's table: `python -m benchmarks.ficver REDDIT GROUNDED OUT`.

REDDIT and GROUNDED are built datasets. It resumes, and records the runs that OUT holds.
"""

import argparse
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.record import RESULTS, ROOT, record
from ficclaim_core.files import write_json
from train_scripts.ficver import table
from train_scripts.ficver.catalogue import MODELS, Experiment
from train_scripts.ficver.presets import PAPER_CONFIGS, PRESETS, Run
from train_scripts.ficver.results import Cells
from train_scripts.settings import start_accelerator

PAPER_GRAPH = {"graphs": "the paper's, by CoreNLP", "nodes": 99, "edges": 108, "components": 15}
ABLATED = ("ficver-none", "ficver-gcn", "ficver-gatv2", "ficver-gatv2-clean")
SUBSAMPLE = 200


def planned_runs(reddit: str, grounded: str, output_dir: Path) -> Iterator[Run]:
    """The most telling runs come first."""
    recipe = PRESETS["full"].recipe
    yield Run("ficver-gatv2", Experiment(reddit, "five_errors", MODELS["ficver-gatv2"]))
    for config in PAPER_CONFIGS:
        yield Run("regex", Experiment(reddit, config, MODELS["regex"], 1))
    improved = Run("improved-gatv2", Experiment(reddit, "five_errors", MODELS["improved-gatv2"], 300))
    yield improved
    further = replace(MODELS["improved-gatv2"], options={}).trained(learning_rate=2e-4)
    for config in ("one_error", "two_errors"):
        yield Run(improved.name, Experiment(reddit, config, further, 50, init_from=str(improved.folder(output_dir))))
    for name in ("paper-gatv2", "paper-gcn", "paper-none"):
        yield Run(name, Experiment(reddit, "five_errors", recipe(name, 0), SUBSAMPLE))
    yield Run("regex", Experiment(grounded, "grounded", MODELS["regex"], 1, 70))
    yield Run("improved-gatv2", Experiment(grounded, "grounded", MODELS["improved-gatv2"], 60, 70))
    for seed in range(3):
        for name in ABLATED:
            yield Run(
                f"{name}-{SUBSAMPLE}",
                Experiment(reddit, "five_errors", recipe(name, seed).trained(epochs=1), SUBSAMPLE),
            )
        yield Run("noise", Experiment(reddit, "five_errors", recipe("noise", seed), 1))
        for name in ("lstm", "textcnn") if seed == 0 else ():
            yield Run(name, Experiment(reddit, "five_errors", recipe(name, seed), SUBSAMPLE))


def graph_rows(cells: Cells) -> list[dict[str, Any]]:
    rows = {}
    for (config, _), runs in cells.items():
        if config == "five_errors" and runs[0]["graph"]:
            name = "ours, cleaned" if runs[0]["model"]["clean_graph"] else "ours, by rules"
            rows[name] = {"graphs": name} | {
                key: round(fmean(run["graph"][key] for run in runs)) for key in runs[0]["graph"]
            }
    return [PAPER_GRAPH, *rows.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reddit")
    parser.add_argument("grounded")
    parser.add_argument("output_dir", type=Path)
    parser.add_argument("--report_only", action="store_true", help="record the finished runs, and start none")
    arguments = parser.parse_args()
    output_dir = arguments.output_dir
    if not arguments.report_only:
        runs = list(planned_runs(arguments.reddit, arguments.grounded, output_dir))
        table.run_all(start_accelerator(0), runs, output_dir)
    table.write_report(output_dir)
    cells = table.gather(output_dir)
    kept = ("f1", "threshold", "cpu_seconds", "experiment", "history")
    details = [
        {"model": name, **{key: run[key] for key in kept}, "splits": run["dataset"]["splits"]}
        for (_, name), runs in cells.items()
        for run in runs
    ]
    tables = table.tables(cells) | {"graphs": graph_rows(cells)}
    record("ficver", "python -m benchmarks.ficver REDDIT GROUNDED OUT", tables, runs=details)
    write_json(RESULTS / "ficver-stories.json", table.story_lists(output_dir))
    for plot in output_dir.glob("f1-by-*.png"):
        shutil.copyfile(plot, ROOT / "docs" / "images" / f"ficver-{plot.name}")


if __name__ == "__main__":
    main()
