"""Figures for a split. Every sentence counts once, and no model is told how many errors a story has."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve

from ficclaim_dataset.scoring.metrics import class_figures, roc_auc, sentence_figures
from modeling_ficver.windows import Scores
from train_scripts.ficver.data import Example

LENGTH_BORDERS = (0, 40, 60, 80, 120, 200, 10**9)
RESAMPLES = 1000


def best_threshold(examples: Sequence[Example], scores: Sequence[Scores]) -> float:
    """The threshold with the highest F1, midway between the last sentence flagged and the first one not."""
    labels, probabilities = flatten(examples, scores)
    if not labels.any():
        return 0.5
    precision, recall, cuts = precision_recall_curve(labels, probabilities)
    best = int(np.argmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1]))
    return float(cuts[best] + (cuts[best - 1] if best else 0)) / 2


def f1_score(examples: Sequence[Example], scores: Sequence[Scores], threshold: float) -> float:
    return class_figures(*_counts(*flatten(examples, scores), threshold))["f1"]


def all_figures(examples: Sequence[Example], scores: Sequence[Scores], threshold: float) -> dict[str, Any]:
    labels, probabilities = flatten(examples, scores)
    figures: dict[str, Any] = sentence_figures(*_counts(labels, probabilities, threshold), len(labels))
    figures["roc_auc"] = roc_auc(labels, probabilities)
    pairs = list(zip(examples, scores, strict=True))
    if clean := [scored for example, scored in pairs if not example.labels.any()]:
        figures["clean_stories_flagged"] = float(np.mean([scored.probabilities.max() > threshold for scored in clean]))
    if any(example.edited for example in examples):
        figures["edit_roc_auc"] = roc_auc(
            np.concatenate([example.labels[example.edited] for example in examples]),
            np.concatenate([scored.probabilities[example.edited] for example, scored in pairs]),
        )
    pointed = [
        scored.evidence[error] in sentences
        for example, scored in pairs
        if scored.evidence is not None
        for error, sentences in example.evidence.items()
    ]
    if pointed:
        figures["evidence_accuracy"] = float(np.mean(pointed))
    return figures


def f1_interval(examples: Sequence[Example], scores: Sequence[Scores], threshold: float) -> list[float]:
    """A 95% interval from resampling the stories, since a story's versions are not independent."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for example, scored in zip(examples, scores, strict=True):
        flags = scored.probabilities > threshold
        counts[example.story_id] += (2 * (flags & example.labels).sum(), flags.sum() + example.labels.sum())
    stories = np.array(list(counts.values()))
    totals = stories[np.random.default_rng(0).integers(len(stories), size=(RESAMPLES, len(stories)))].sum(axis=1)
    return np.quantile(totals[:, 0] / totals[:, 1].clip(min=1), (0.025, 0.975)).tolist()


def f1_by_length(examples: Sequence[Example], scores: Sequence[Scores], threshold: float) -> list[dict[str, float]]:
    groups = []
    for shortest, longest in pairwise(LENGTH_BORDERS):
        places = [place for place, example in enumerate(examples) if shortest < len(example.sentences) <= longest]
        if places:
            some = [examples[place] for place in places]
            groups.append(
                {
                    "sentences": float(np.mean([len(example.sentences) for example in some])),
                    "rows": len(some),
                    "f1": f1_score(some, [scores[place] for place in places], threshold),
                }
            )
    return groups


def flatten(examples: Sequence[Example], scores: Sequence[Scores]) -> tuple[np.ndarray, np.ndarray]:
    labels = np.concatenate([example.labels for example in examples])
    return labels, np.concatenate([scored.probabilities for scored in scores]).astype(np.float64)


def _counts(labels: np.ndarray, probabilities: np.ndarray, threshold: float) -> tuple[int, int, int]:
    """Hits, false alarms and misses."""
    flags = probabilities > threshold
    hits = int((labels & flags).sum())
    return hits, int(flags.sum()) - hits, int(labels.sum()) - hits
