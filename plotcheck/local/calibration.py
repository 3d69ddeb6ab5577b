"""Turns the three models' scores into one probability."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ficclaim_core.errors import FicClaimError
from ficclaim_core.files import read_text

# Of the whole folder of weights.
FORMAT_VERSION = 1


class Scored(NamedTuple):
    """A pair of sentences that every stage has passed, with each stage's log-odds."""

    earlier: int
    later: int
    prior: float
    screen: float
    judge: float
    kind: str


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

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        stored = json.loads(read_text(path))
        if stored.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise FicClaimError(f"{path}: written by a newer ficclaim. Upgrade it to use these weights.")
        return cls(**stored)

    def confidence(self, pair: Scored, sentences: int) -> float:
        log_odds = self.prior * pair.prior + self.screen * pair.screen + self.judge * pair.judge + self.bias
        if self.shifts:
            lengths, shifts = np.transpose(self.shifts)
            log_odds += np.interp(math.log(sentences), np.log(lengths), shifts)
        return 1 / (1 + math.exp(-log_odds))
