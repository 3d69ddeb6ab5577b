"""Covering a story of any length with a model's window."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from modeling_ficver.graphs.graph import KnowledgeGraph


@dataclass
class Window:
    """Consecutive sentences of a story, with the features that the model needs."""

    sentences: list[str]
    first: int
    """The place of its first sentence in the story."""
    owned: range
    """The story's sentences whose scores come from this window."""
    graph: KnowledgeGraph | None = None
    entities: list[list[str]] | None = None
    vectors: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    """The embedding of each text. Windows that were prepared together share it, as they do the ids."""
    own_vectors: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    """Each sentence by the model's own encoder. A trainer fills it in while that encoder does not learn."""
    word_ids: dict[str, list[int]] = field(default_factory=dict, repr=False)
    token_ids: dict[str, list[int]] = field(default_factory=dict, repr=False)
    ngram_ids: dict[str, np.ndarray] = field(default_factory=dict, repr=False)


@dataclass
class Scores:
    probabilities: np.ndarray
    evidence: np.ndarray | None = None
    """For each sentence, the place of the one that the evidence head points at."""


def split_windows(sentences: Sequence[str], size: int) -> list[Window]:
    """Windows that overlap by half. Each sentence is owned by the one in which it is most central."""
    if not sentences:
        return []
    starts = [*range(0, len(sentences) - size, size // 2), max(0, len(sentences) - size)]
    borders = [0, *((start + following + size) // 2 for start, following in pairwise(starts)), len(sentences)]
    return [
        Window(list(sentences[start : start + size]), start, range(*owned))
        for start, owned in zip(starts, pairwise(borders), strict=True)
    ]


def join_scores(windows: Sequence[Window], scores: Sequence[Scores]) -> Scores:
    """A story's scores, from those of its windows."""
    probabilities, evidence = [np.zeros(0, dtype=np.float32)], []
    for window, scored in zip(windows, scores, strict=True):
        owned = slice(window.owned.start - window.first, window.owned.stop - window.first)
        probabilities.append(scored.probabilities[owned])
        if scored.evidence is not None:
            evidence.append(scored.evidence[owned] + window.first)
    return Scores(np.concatenate(probabilities), np.concatenate(evidence) if evidence else None)
