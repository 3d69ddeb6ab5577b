"""The settings of FicVer for whole books."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from transformers import PreTrainedConfig

from ficclaim_core.storage.versions import require_known_format

FORMAT_VERSION = 3
SENTENCE, DETAIL, NAME, RULE = "sentence", "detail", "name", "rule"
# A name that is sure by its statistics alone is reported at once, and no judge reads it.
SURE_NAME = "sure name"
SHORT_STORY_SENTENCES = 300


@dataclass(frozen=True)
class Budget:
    """Which of one source's candidates the screen reads, and which of those the judge reads."""

    least_prior: float
    """Candidates from these log-odds up are screened..."""
    fewest: float = 0.0
    """...but at least this many for each sentence of the story..."""
    most: float = 20.0
    """...and at most this many."""
    prior_weight: float = 0.7
    least_promise: float = -1.0
    """A pair is judged if the screen's log-odds, plus `prior_weight` times its prior, reach this..."""
    short_text_margin: float = 0.0
    """...or come this near to it in a short story, where the few more pairs cost seconds."""

    def bar(self, sentences: int) -> float:
        return self.least_promise - self.short_text_margin * (sentences <= SHORT_STORY_SENTENCES)


class FicVerBookConfig(PreTrainedConfig):
    """Everything but the weights. The model has the sources of suspects that `budgets` names."""

    model_type = "ficver-book"

    format_version: int = FORMAT_VERSION
    threshold: float = 0.5
    """A suspect is reported from this confidence up."""
    use_gnn: bool = True
    budgets: dict | None = None
    """For each of `sentence`, `detail` and `name`, the fields of a `Budget`."""
    sure_name_prior: float = 2.0
    confidence: dict | None = None
    """For each source, a logistic fit: its `bias`, and a weight for each sign."""
    shifts: dict | None = None
    """For each source, pairs of a story's sentences and a change in log-odds, which keep false alarms level."""

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        require_known_format(self.format_version, FORMAT_VERSION, "The engine's weights")
        self.budgets, self.confidence, self.shifts = self.budgets or {}, self.confidence or {}, self.shifts or {}

    @classmethod
    def from_format_2(cls, stored: Mapping[str, Any]) -> "FicVerBookConfig":
        """From a `calibration.json`. Such weights compare sentences only."""
        require_known_format(stored.get("format_version", 2), 2, "calibration.json")
        weights = {sign: stored.get(sign, 0.0) for sign in ("bias", "prior", "screen", "judge", "echoed", "new_name")}
        return cls(
            threshold=stored["min_confidence"],
            budgets={SENTENCE: {"least_prior": -3.6, "fewest": 2}},
            confidence={SENTENCE: weights, RULE: {"bias": math.log(0.9 / 0.1)}},
            shifts={SENTENCE: stored.get("shifts", [])},
        )

    def budget(self, source: str) -> Budget | None:
        return Budget(**self.budgets[source]) if self.budgets and source in self.budgets else None

    def probability(self, source: str, signs: Mapping[str, float], sentences: int) -> float:
        """The chance that a suspect with these signs is a slip, in a story of so many sentences."""
        weights = (self.confidence or {}).get(source, {})
        log_odds = weights.get("bias", 0.0) + sum(weights.get(sign, 0.0) * value for sign, value in signs.items())
        if shifts := (self.shifts or {}).get(source):
            lengths, changes = np.transpose(shifts)
            log_odds += np.interp(math.log(sentences), np.log(lengths), changes)
        return 1 / (1 + math.exp(-log_odds))
