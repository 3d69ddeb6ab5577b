"""Turns the three models' scores into one probability."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np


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

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        return cls(**json.loads(path.read_text("utf-8")))

    def confidence(self, pair: Scored, sentences: int) -> float:
        log_odds = self.prior * pair.prior + self.screen * pair.screen + self.judge * pair.judge + self.bias
        if self.shifts:
            lengths, shifts = np.transpose(self.shifts)
            log_odds += np.interp(math.log(sentences), np.log(lengths), shifts)
        return 1 / (1 + math.exp(-log_odds))
