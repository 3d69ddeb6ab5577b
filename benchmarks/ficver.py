"""The published part of FicVer's table: `python -m benchmarks.ficver DATASET OUT`.

It resumes, and records the runs that OUT holds.
"""

import argparse
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.record import RESULTS, ROOT, record
from ficclaim_core.files import write_json
from train_scripts.ficver import table
from train_scripts.ficver.catalogue import MODELS, Experiment
from train_scripts.ficver.presets import PAPER_CONFIGS, PRESETS, Run
from train_scripts.ficver.results import Cells
from train_scripts.settings import start_accelerator

PAPER_GRAPH = {"graphs": "the paper's, by CoreNLP", "nodes": 99, "edges": 108, "components": 15}
# Stories to train on, and to validate and test on.
SUBSAMPLE = (60, 30)


def planned_runs(dataset: str) -> Iterator[Run]:
    recipe = PRESETS["full"].recipe
    yield Run("ficver-gatv2", Experiment(dataset, "five_errors", MODELS["ficver-gatv2"]))
    for config in PAPER_CONFIGS:
        yield Run("regex", Experiment(dataset, config, MODELS["regex"], 1))
    for name in ("improved-gatv2", "paper-gatv2", "paper-none"):
        yield Run(name, Experiment(dataset, "five_errors", recipe(name, 0), *SUBSAMPLE))


def graph_rows(cells: Cells) -> list[dict[str, Any]]:
    ours = cells["five_errors", "ficver-gatv2"][0]["graph"]
    return [PAPER_GRAPH, {"graphs": "ours, by rules"} | {name: round(mean) for name, mean in ours.items()}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("output_dir", type=Path)
    parser.add_argument("--report_only", action="store_true", help="record the finished runs, and start none")
    arguments = parser.parse_args()
    output_dir = arguments.output_dir
    if not arguments.report_only:
        runs = list(planned_runs(arguments.dataset))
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
    record("ficver", "python -m benchmarks.ficver DATASET OUT", tables, runs=details)
    write_json(RESULTS / "ficver-stories.json", table.story_lists(output_dir))
    shutil.copyfile(output_dir / "f1-by-length.png", ROOT / "docs" / "images" / "ficver-f1-by-length.png")


if __name__ == "__main__":
    main()
