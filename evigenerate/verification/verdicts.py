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

    def apply(self, probability: float) -> float:
        probability = min(max(probability, _EDGE), 1 - _EDGE)
        return 1 / (1 + ((1 - probability) / probability) ** (1 / self.temperature))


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


def decide(probabilities: Sequence[float], threshold: float, binary: bool = False) -> tuple[str, float]:
    """The verdict and its confidence, from the probability that the claim is true by each sample of evidence."""
    mean = fmean(probabilities)
    confidence = max(mean, 1 - mean)
    disagree = max(probabilities) >= threshold and min(probabilities) <= 1 - threshold
    if not binary and (confidence < threshold or disagree):
        return UNCERTAIN, confidence
    return SUPPORTS if mean > 0.5 else REFUTES, confidence
