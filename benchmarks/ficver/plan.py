"""The runs of FicVer's published table, at a scale that one core finishes in about five hours, and their datasets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ficclaim_dataset import Recipe, build
from ficclaim_dataset.recipe import GROUNDED, MIXED
from train_scripts.ficver.catalogue import MODELS, NLI_MODEL, Experiment, TrainingRecipe
from train_scripts.ficver.table.presets import BATCH_SUFFIX, BATCH_SWEEP_CONFIG, PAPER_CONFIGS, PRESETS, TableRun

DRAWS = 10
SEEDS = 3
MANY_ERRORS = ("ten_errors", "twenty_errors")
BATCH_SIZES = (8, 32, 128, 256)
PAPER = ("paper-none", "paper-gcn", "paper-gatv2")
OURS = ("ficver-none", "ficver-gcn", "ficver-gatv2", "ficver-gatv2-clean")
IMPROVED = ("improved-none", "improved-gcn", "improved-gatv2", "improved-gatv2-clean")
ON_FROZEN_FEATURES = ("noise", "lstm", *PAPER, *OURS)
# Training stories for the models that read every sentence against every word.
SUBSAMPLES = {"declare": 400, "get": 160}
ENCODER_STORIES = 1500
# Each sentence of these goes through the tuned encoder once.
STORIES_ON_TUNED_ENCODER = 160
RIVALS = 6
SWEPT = ("paper-none", "ficver-none")


@dataclass(frozen=True)
class TablePlan:
    stories: Path
    output_dir: Path

    def build_datasets(self) -> None:
        reddit = self.stories / "reddit.jsonl.gz"
        configs = (*PAPER_CONFIGS, MIXED, *MANY_ERRORS)
        self.build("reddit", Recipe(stories=[reddit], max_stories=1000, draws=DRAWS), configs)
        self.build("reddit-all", Recipe(stories=[reddit], draws=3), ("five_errors",))
        self.build_grounded()

    def build_grounded(self) -> str:
        recipe = Recipe(stories=[self.stories / "public_domain.jsonl.gz"], grounded="published")
        return self.build(GROUNDED, recipe, (GROUNDED,))

    def build(self, name: str, recipe: Recipe, configs: Sequence[str]) -> str:
        """The dataset's folder, built unless it is there."""
        if not Path(folder := self._dataset(name)).exists():
            build(recipe, folder, configs)
        return folder

    @property
    def encoder_folder(self) -> Path:
        return self.output_dir / "encoder"

    def encoder(self) -> Experiment:
        """The story-blind classifier whose encoder the `blind` and `improved` rows share."""
        recipe = replace(MODELS["blind"], hard_sentences=True, lora_layers=12).trained(batch_size=32)
        recipe = recipe.changed(own_encoder_name=NLI_MODEL)
        return Experiment(self._dataset("reddit-all"), "five_errors", recipe, ENCODER_STORIES, 5)

    def runs(self) -> Iterator[TableRun]:
        for config in (*PAPER_CONFIGS, MIXED, GROUNDED):
            for name in ON_FROZEN_FEATURES:
                yield from self._seeded(name, config, SEEDS)
            for name in ("regex", "textcnn", *SUBSAMPLES):
                stories = None if config == GROUNDED else SUBSAMPLES.get(name)
                yield from self._seeded(name, config, 1, max_train_stories=stories)
            if config != GROUNDED:
                yield from self._on_tuned_encoder(config, ("blind", *IMPROVED))
        for config in PAPER_CONFIGS:
            jointly = self._experiment(config, MODELS["improved-none"], max_train_stories=STORIES_ON_TUNED_ENCODER)
            yield TableRun("improved-none-joint", jointly)
        yield from self._sweeps()

    def _on_tuned_encoder(self, config: str, names: Sequence[str]) -> Iterator[TableRun]:
        changes = {"encoder_from": str(self.encoder_folder), "max_train_stories": STORIES_ON_TUNED_ENCODER}
        for name, seed in product(names, range(SEEDS)):
            recipe = replace(_recipe(name, config, seed), lora_rank=0).trained(batch_size=4)
            recipe = recipe if name == "blind" else recipe.changed(rivals=RIVALS)
            yield TableRun(name, self._experiment(config, recipe, **changes))

    def _sweeps(self) -> Iterator[TableRun]:
        for config in MANY_ERRORS:
            for name in ("regex", *SWEPT):
                yield from self._seeded(name, config, 1)
            yield from self._on_tuned_encoder(config, ("blind", "improved-none"))
        for name, size in product(SWEPT, BATCH_SIZES):
            recipe = _recipe(name, BATCH_SWEEP_CONFIG, 0).trained(batch_size=size)
            yield TableRun(f"{name}{BATCH_SUFFIX}{size}", self._experiment(BATCH_SWEEP_CONFIG, recipe))

    def _dataset(self, name: str) -> str:
        return str(self.output_dir / "datasets" / name)

    def _experiment(self, config: str, recipe: TrainingRecipe, **changes: Any) -> Experiment:
        dataset = self._dataset(GROUNDED if config == GROUNDED else "reddit")
        return Experiment(dataset, config, recipe, **changes)

    def _seeded(self, name: str, config: str, seeds: int, **changes: Any) -> Iterator[TableRun]:
        return (
            TableRun(name, self._experiment(config, _recipe(name, config, seed), **changes)) for seed in range(seeds)
        )


def _recipe(name: str, config: str, seed: int) -> TrainingRecipe:
    """Few rows are read, so batches are small, and there are as many updates as the time allows."""
    epochs = 2 if config == GROUNDED and name in (*ON_FROZEN_FEATURES, "textcnn") else 1
    return PRESETS["full"].recipe(name, seed).trained(epochs=epochs, batch_size=2 if name in SUBSAMPLES else 8)
