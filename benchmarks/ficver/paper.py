"""The paper's architecture on CoreNLP's graphs, trained until validation stops improving, and why it falls short.

    python -m benchmarks.ficver.paper [DATA] OUT

It needs CoreNLP, and resumes.
"""

import argparse
import random
import re
from pathlib import Path
from typing import NamedTuple

from benchmarks.ficver.plan import TablePlan
from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.storage.files import read_json
from ficclaim_core.terminal import run_command
from ficclaim_dataset import Recipe, negate
from ficclaim_dataset.tables import Row
from train_scripts.common.settings import start_accelerator
from train_scripts.ficver.building import require_tools
from train_scripts.ficver.catalogue import MODELS, Experiment
from train_scripts.ficver.results import RESULTS
from train_scripts.ficver.table.presets import PAPER_CONFIGS, PAPER_F1, TableRun
from train_scripts.ficver.table.running import run_all

SETTINGS = {"epochs": 200, "batch_size": 32, "learning_rate": 3e-4, "schedule": "constant", "weight_decay": 0.0}
PATIENCE = 3
GRAPH_STORIES = 300
# As in the authors' code.
GRAPH = {"extractor": "openie", "one_hot_size": 100}
# Of twenty of the authors' negations: the share that came back in quotation marks, among sentences that began with
# none, and the words and marks that fitted in their 20 tokens.
QUOTED, LONGEST = 0.3, 19
NEGATORS = {"rules": "rules", "marked": "benchmarks.ficver.paper:negate_with_marks"}


def negate_with_marks(sentence: str) -> str | None:
    """The rules' negation, with the two marks that GPT-3.5 left on the authors'."""
    if (negation := negate(sentence)) is None:
        return None
    if not sentence.startswith('"') and random.Random(sentence).random() < QUOTED:
        negation = f'"{negation}"'
    return "".join(re.findall(r"\s*(?:\w+|\S)", negation)[:LONGEST])


class Trial(NamedTuple):
    gnn: str
    config: str
    negations: str
    loss: str
    train_stories: int | None = None

    def run(self, plan: TablePlan) -> TableRun:
        negator = NEGATORS[self.negations]
        posts = Recipe(stories=[plan.stories / "reddit.jsonl.gz"], max_stories=1000, negator=negator)
        dataset = plan.build(f"{self.negations}-{self.config}", posts, [self.config])
        recipe = MODELS[f"paper-{self.gnn}"].changed(double_softmax=self.loss == "double", **GRAPH).trained(**SETTINGS)
        name = "-".join(map(str, filter(None, (self.gnn, self.negations, self.loss, self.train_stories))))
        return TableRun(name, Experiment(dataset, self.config, recipe, self.train_stories, patience=PATIENCE))

    def row(self, results: Row) -> Row:
        history, (low, high) = results["history"], results["f1_interval"]
        return {
            "config": self.config,
            "GNN": self.gnn,
            "negations": self.negations,
            "softmax": {"plain": "once", "double": "twice"}[self.loss],
            "best epoch": f"{history['best_epoch']} of {len(history['f1'])}",
            "F1": f"{results['f1']:.3f}",
            "95% over stories": f"{low:.2f} to {high:.2f}",
            "the paper's": f"{PAPER_F1[f'paper-{self.gnn}'][PAPER_CONFIGS.index(self.config)]:.3f}",
            "story-blind TF-IDF": f"{results['tfidf']['f1']:.3f}",
        }


SET_UPS = [("one_error", "marked", "plain"), ("two_errors", "marked", "double"), ("five_errors", "rules", "double")]
TABLES = {
    "causes": [Trial("none", *set_up) for set_up in [("one_error", "rules", "plain"), *SET_UPS]],
    "graphs": [Trial(gnn, *set_up, GRAPH_STORIES) for set_up in SET_UPS for gnn in ("none", "gcn", "gatv2")],
}


def measure(arguments: argparse.Namespace) -> None:
    plan = TablePlan(data_folder(arguments.data, "reddit") / "stories", arguments.output_dir)
    runs = {trial: trial.run(plan) for trials in TABLES.values() for trial in trials}
    require_tools(run.experiment.recipe for run in runs.values())
    run_all(start_accelerator(0), list(runs.values()), plan.output_dir)
    results = {trial: read_json(run.folder(plan.output_dir) / RESULTS) for trial, run in runs.items()}
    tables = {name: [trial.row(results[trial]) for trial in trials] for name, trials in TABLES.items()}
    kept = ("f1", "precision", "recall", "f1_at_chosen_threshold", "history", "graph", "experiment", "cpu_seconds")
    details = [
        trial._asdict() | {key: found[key] for key in kept} | {"splits": found["dataset"]["splits"]}
        for trial, found in results.items()
    ]
    record("ficver-paper", "python -m benchmarks.ficver.paper OUT", tables, runs=details)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("output_dir", type=Path)
    raise SystemExit(run_command("paper", lambda: measure(parser.parse_args())))
