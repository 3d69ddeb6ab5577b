"""Turns the three models' scores into one probability."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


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

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        return cls(**json.loads(path.read_text("utf-8")))

    def confidence(self, pair: Scored) -> float:
        log_odds = self.prior * pair.prior + self.screen * pair.screen + self.judge * pair.judge + self.bias
        return 1 / (1 + math.exp(-log_odds))
