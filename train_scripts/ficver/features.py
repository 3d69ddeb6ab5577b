"""A run's examples and their features, kept for the next run, which often differs only in its seed."""

from dataclasses import replace
from typing import Any

from modeling_ficver import FicVerProcessor
from modeling_ficver.modeling_detector import Detector, SentenceEncoder
from train_scripts.common.settings import TrainingSettings
from train_scripts.ficver import data
from train_scripts.ficver.building import own_encoder
from train_scripts.ficver.catalogue import Experiment
from train_scripts.ficver.data import Example
from train_scripts.ficver.frozen_encoder import add_own_vectors
from train_scripts.ficver.references import TfidfBaseline

Splits = dict[str, list[Example]]


class FeatureStore:
    """Holds the latest examples and the latest features only, so a long table needs no more memory than one run."""

    def __init__(self) -> None:
        self._source: tuple[Any, ...] | None = None
        self._prepared_for: Experiment | None = None
        self._splits: Splits = {}
        self._tfidf: TfidfBaseline | None = None

    def examples(self, experiment: Experiment) -> Splits:
        limits = (experiment.max_train_stories, experiment.max_eval_stories)
        source = (experiment.dataset, experiment.config, *limits)
        if (source, hard := experiment.recipe.hard_sentences) != self._source:
            self._splits, self._source, self._prepared_for = data.load_splits(*source), (source, hard), None
            self._tfidf = None
            if hard:
                self._splits["train"] = data.hard_sentences(self._splits["train"])
        return self._splits

    def tfidf_figures(self) -> dict[str, Any] | None:
        """On the latest examples' test split, if their train split has both labels."""
        if self._tfidf is None and len({label for each in self._splits["train"] for label in each.labels}) > 1:
            self._tfidf = TfidfBaseline(self._splits["train"], self._splits["validation"])
        return self._tfidf.figures(self._splits["test"]) if self._tfidf else None

    def add_features(self, experiment: Experiment, model: Detector, processor: FicVerProcessor) -> None:
        """Give windows to the experiment's examples. How a model is trained has no bearing on them."""
        examples = [example for examples in self.examples(experiment).values() for example in examples]
        wanted = replace(experiment, recipe=replace(experiment.recipe, settings=TrainingSettings()))
        if wanted != self._prepared_for:
            self._prepared_for = None
            data.add_features(processor, examples)
            if isinstance(encoder := own_encoder(model), SentenceEncoder) and not experiment.recipe.lora_rank:
                add_own_vectors(encoder, [window for example in examples for window in example.windows])
            self._prepared_for = wanted
