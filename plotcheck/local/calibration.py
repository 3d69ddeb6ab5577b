"""Turns a pair's scores and signs into one probability."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_text

# Of the whole folder of weights. Format 2 adds the matcher, and adapters that know the mark of distance.
FORMAT_VERSION = 2


class Scored(NamedTuple):
    """A pair of sentences that every stage has passed, with each stage's log-odds."""

    earlier: int
    later: int
    prior: float
    screen: float
    judge: float
    kind: str
    is_echoed: bool = False
    has_new_name: bool = False

    @property
    def measures(self) -> tuple[float, ...]:
        return self.prior, self.screen, self.judge, self.is_echoed, self.has_new_name


@dataclass(frozen=True)
class Calibration:
    """A logistic fit on validation stories, for a draft with one slip in every thousand words."""

    prior: float
    screen: float
    judge: float
    bias: float
    min_confidence: float
    shifts: list[list[float]] = field(default_factory=list)
    """Pairs of a story's sentences and a change in log-odds, which keep false alarms level across lengths."""
    format_version: int = FORMAT_VERSION
    echoed: float = 0.0
    new_name: float = 0.0

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        stored = json.loads(read_text(path))
        if stored.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise FicClaimError(f"{path}: written by a newer ficclaim. Upgrade it to use these weights.")
        return cls(**stored)

    def confidence(self, pair: Scored, sentences: int) -> float:
        weights = (self.prior, self.screen, self.judge, self.echoed, self.new_name)
        log_odds = self.bias + sum(weight * measure for weight, measure in zip(weights, pair.measures, strict=True))
        if self.shifts:
            lengths, shifts = np.transpose(self.shifts)
            log_odds += np.interp(math.log(sentences), np.log(lengths), shifts)
        return 1 / (1 + math.exp(-log_odds))
