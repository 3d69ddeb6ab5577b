"""From a verifier's probability to a verdict, with a calibrated UNCERTAIN."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN

SHIPPED_CALIBRATIONS = Path(__file__).parent / "calibration.json"
COVERAGE_WHEN_FITTING = 0.85
LOWEST_THRESHOLD = 0.7
_EDGE = 1e-6


@dataclass(frozen=True)
class Calibration:
    temperature: float = 1.0
    threshold: float = 0.9
    """Below this confidence, the verdict is UNCERTAIN."""
    bias: float = 0.0

    def apply(self, probability: float) -> float:
        probability = min(max(probability, _EDGE), 1 - _EDGE)
        return self.of_log_odds(math.log(probability / (1 - probability)))

    def of_log_odds(self, log_odds: float) -> float:
        return (1 + math.tanh((log_odds / self.temperature + self.bias) / 2)) / 2


def shipped_calibration(model: str) -> Calibration | None:
    known = json.loads(SHIPPED_CALIBRATIONS.read_text("utf-8"))
    return Calibration(**known[model]) if model in known else None


def fit_calibration(probabilities: Sequence[float], labels: Sequence[str]) -> Calibration:
    """The temperature of least log loss, and the highest threshold that leaves 85% of these claims a verdict."""
    from scipy.optimize import minimize_scalar

    def log_loss(temperature: float) -> float:
        scaled = map(Calibration(temperature).apply, probabilities)
        right = (p if label == SUPPORTS else 1 - p for p, label in zip(scaled, labels, strict=True))
        return -fmean(math.log(max(p, _EDGE)) for p in right)

    temperature = round(float(minimize_scalar(log_loss, bounds=(0.5, 20), method="bounded").x), 3)
    confidences = sorted(max(p, 1 - p) for p in map(Calibration(temperature).apply, probabilities))
    threshold = confidences[int(len(confidences) * (1 - COVERAGE_WHEN_FITTING))]
    return Calibration(temperature, max(math.floor(threshold * 1000) / 1000, LOWEST_THRESHOLD))


def decide(probabilities: Sequence[float], threshold: float | None = None, bar: float = 0.5) -> tuple[str, float]:
    """The verdict and its confidence.

    Args:
        probabilities: That the claim is true, by each sample of evidence.
        threshold: How sure every sample must be of one side, or the verdict is UNCERTAIN. With None it never is.
        bar: Without a threshold, the mean probability above which the claim is supported.
    """
    mean = fmean(probabilities)
    if threshold is None:
        return (SUPPORTS, mean) if mean > bar else (REFUTES, max(1 - mean, 0.5))
    if min(probabilities) >= threshold:
        return SUPPORTS, mean
    return (REFUTES, 1 - mean) if 1 - max(probabilities) >= threshold else (UNCERTAIN, max(mean, 1 - mean))


def agreement(probabilities: Sequence[float]) -> float:
    """The chance that one more sample would side with most of these, by Laplace's rule of succession."""
    majority = max(sum(p > 0.5 for p in probabilities), sum(p < 0.5 for p in probabilities))
    return max((majority + 1) / (len(probabilities) + 2), 0.5)
