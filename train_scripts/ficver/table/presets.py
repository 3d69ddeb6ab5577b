"""What the table command runs under each preset. Light to import."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ficclaim_dataset.recipe import DEFAULT_CONFIGS, config_name
from train_scripts.ficver.catalogue import MODELS, PAPER_THRESHOLD, Experiment, TrainingRecipe

PAPER_CONFIGS = ("one_error", "two_errors", "five_errors")
PAPER_F1 = {
    "noise": (0.008, 0.017, 0.041),
    "lstm": (0.033, 0.065, 0.159),
    "textcnn": (0.040, 0.075, 0.169),
    "get": (0.000, 0.000, 0.000),
    "declare": (0.017, 0.021, 0.058),
    "paper-none": (0.550, 0.545, 0.402),
    "paper-gcn": (0.575, 0.551, 0.415),
    "paper-gatv2": (0.586, 0.544, 0.409),
}
"""The paper's best of five runs, for each of `PAPER_CONFIGS`."""
BATCH_SWEEP_CONFIG = "five_errors"
BATCH_SUFFIX = "-batch"
_SLOW = ("declare", "get")
_UNTRAINED = ("noise", "regex", "llm")


class TableRun(NamedTuple):
    name: str
    experiment: Experiment

    def folder(self, output_dir: Path) -> Path:
        seed = self.experiment.recipe.settings.seed
        return output_dir / "runs" / self.experiment.config / self.name / f"seed-{seed}"


@dataclass(frozen=True)
class Preset:
    models: tuple[str, ...]
    configs: tuple[str, ...]
    seeds: int
    swept_models: tuple[str, ...]
    error_counts: tuple[int, ...] = (1, 2, 5, 10, 15, 20)
    batch_sizes: tuple[int, ...] = (16, 32, 64, 128, 256)
    slow_seeds: int | None = None
    """For models that read tokens or words, if they get fewer."""
    build: dict[str, Any] = field(default_factory=dict)
    """Options of `ficclaim build`."""
    extractor: str = "rules"
    trains_as_paper: bool = False
    epochs: int | None = None
    word2vec: str | None = None
    max_train_stories: int | None = None
    max_eval_stories: int | None = None

    def runs(self, dataset: str) -> list[TableRun]:
        """The table's runs, then those that only the plots need."""
        runs = {run.folder(Path()): run for run in (*self._table_runs(dataset), *self._sweeps(dataset))}
        return list(runs.values())

    def recipe(self, name: str, seed: int) -> TrainingRecipe:
        recipe = replace(MODELS[name], word2vec=self.word2vec).trained(seed=seed)
        if "gnn" in recipe.options:
            recipe = recipe.changed(extractor=self.extractor)
        elif name == "noise":
            recipe = recipe.changed(noise_seed=seed)
        if self.trains_as_paper and name in PAPER_F1 and name != "noise":
            recipe = _as_in_paper(name, recipe)
        return recipe.trained(epochs=self.epochs) if self.epochs else recipe

    def _run(self, name: str, dataset: str, config: str, recipe: TrainingRecipe) -> TableRun:
        return TableRun(name, Experiment(dataset, config, recipe, self.max_train_stories, self.max_eval_stories))

    def _table_runs(self, dataset: str) -> Iterator[TableRun]:
        # A model's seeds go together, so that they share its features.
        for config in self.configs:
            for name in self.models:
                is_slow = name in _SLOW or MODELS[name].lora_rank > 0
                seeds = 1 if name in ("regex", "llm") else (is_slow and self.slow_seeds) or self.seeds
                for seed in range(min(seeds, self.seeds)):
                    yield self._run(name, dataset, config, self.recipe(name, seed))

    def _sweeps(self, dataset: str) -> Iterator[TableRun]:
        for name in (name for name in self.swept_models if name in self.models):
            recipe = self.recipe(name, 0)
            for count in self.error_counts:
                yield self._run(name, dataset, config_name(count), recipe)
            for size in self.batch_sizes if name not in _UNTRAINED else ():
                yield self._run(
                    f"{name}{BATCH_SUFFIX}{size}", dataset, BATCH_SWEEP_CONFIG, recipe.trained(batch_size=size)
                )


def _as_in_paper(name: str, recipe: TrainingRecipe) -> TrainingRecipe:
    has_gnn = recipe.options.get("gnn", "none") != "none"
    recipe = replace(recipe, threshold=PAPER_THRESHOLD).changed(activation="softmax")
    if name in ("textcnn", *_SLOW):
        recipe = recipe.changed(max_words=15)
    # AdamW with no decay is Adam.
    return recipe.trained(
        epochs=20 if name in _SLOW else 200,
        batch_size=256 if has_gnn else 128,
        learning_rate=1e-3,
        schedule="constant",
        weight_decay=0.0,
    )


PRESETS = {
    "paper": Preset(
        models=tuple(PAPER_F1),
        configs=PAPER_CONFIGS,
        seeds=5,
        swept_models=("paper-none", "paper-gcn", "paper-gatv2"),
        build={"negator": "llm", "max_stories": 1000},
        extractor="corenlp",
        trains_as_paper=True,
    ),
    "full": Preset(
        models=tuple(MODELS),
        configs=DEFAULT_CONFIGS,
        seeds=3,
        slow_seeds=1,
        swept_models=("regex", "paper-gatv2", "ficver-gatv2"),
        build={"max_stories": 1000},
    ),
    "small": Preset(
        models=("noise", "regex", "lstm", "ficver-none", "ficver-gatv2"),
        configs=("one_error", "five_errors"),
        seeds=2,
        swept_models=("regex", "ficver-gatv2"),
        error_counts=(1, 5, 10),
        batch_sizes=(4, 16),
        build={"draws": 2},
        epochs=1,
        max_train_stories=6,
        max_eval_stories=2,
    ),
}
