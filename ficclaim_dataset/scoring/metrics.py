"""Figures over sentences, for `ficclaim score` and for the trainers alike."""

from collections.abc import Iterable


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def class_figures(hits: int, false_alarms: int, misses: int) -> dict[str, float]:
    return {
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
    }


def sentence_figures(hits: int, false_alarms: int, misses: int, sentences: int) -> dict[str, float]:
    """Precision, recall and F1 of the errors, and their macro and micro averages with the sound sentences."""
    passed = sentences - hits - false_alarms - misses
    errors, others = class_figures(hits, false_alarms, misses), class_figures(passed, misses, false_alarms)
    macro = {f"macro_{name}": (errors[name] + others[name]) / 2 for name in errors}
    return errors | macro | {f"micro_{name}": ratio(hits + passed, sentences) for name in errors}


def roc_auc(labels: Iterable[int], scores: Iterable[float]) -> float | None:
    """None unless both labels occur."""
    if len(set(labels := list(labels))) < 2:
        return None
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(labels, list(scores)))
