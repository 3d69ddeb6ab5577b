"""The LLM baseline on every config: `python -m benchmarks.ficver.llm OUT --llm MODEL [--base-url URL]`.

Each story is drawn once, since every request is paid for, and more stories tell more than more draws.
"""

import argparse
from pathlib import Path

from benchmarks.ficver.plan import TablePlan
from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.terminal import run_command
from ficclaim_dataset import Recipe
from ficclaim_dataset.recipe import DEFAULT_CONFIGS, GROUNDED
from train_scripts.common.settings import start_accelerator
from train_scripts.ficver.catalogue import MODELS, Experiment
from train_scripts.ficver.results import read_results
from train_scripts.ficver.table import report
from train_scripts.ficver.table.presets import TableRun
from train_scripts.ficver.table.running import run_all

TEST_STORIES = 30
FIGURES = {
    "F1": "f1",
    "P": "precision",
    "R": "recall",
    "clean stories flagged": "clean_stories_flagged",
    "errors vs harmless edits, ROC-AUC": "edit_roc_auc",
}


def measure(arguments: argparse.Namespace) -> None:
    plan = TablePlan(data_folder(arguments.data, "public-domain", "reddit") / "stories", arguments.output_dir)
    grounded = plan.build_grounded()
    recipe = Recipe(stories=[plan.stories / "reddit.jsonl.gz"], max_stories=1000, draws=1)
    once = plan.build("reddit-once", recipe, [config for config in DEFAULT_CONFIGS if config != GROUNDED])
    runs = [
        TableRun("llm", Experiment(grounded if config == GROUNDED else once, config, MODELS["llm"], 1, TEST_STORIES))
        for config in DEFAULT_CONFIGS
    ]
    folder = plan.output_dir / "llm"
    run_all(start_accelerator(0), runs, folder, llm_from_arguments(arguments))
    rows, splits = [], {}
    for run in runs:
        results, config = read_results(run.folder(folder)) or {}, run.experiment.config
        splits[config] = test = results["dataset"]["splits"]["test"]
        figures = {heading: f"{results[key]:.3f}" for heading, key in FIGURES.items() if key in results}
        regex = f"{results['baseline']['f1']:.3f}"
        rows.append({"config": config, "rows": test["rows"], "errors": test["errors"], "regex's F1": regex} | figures)
    command = "python -m benchmarks.ficver.llm OUT --llm MODEL --base-url URL"
    stories = {config: lists["test"] for config, lists in report.story_lists(folder).items()}
    record("ficver-llm", command, {"test": rows}, splits=splits, stories=stories)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("output_dir", type=Path)
    add_llm_arguments(parser)
    raise SystemExit(run_command("ficver_llm", lambda: measure(parser.parse_args())))
