"""For each sentence, the few earlier ones most likely to speak of the same fact."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import nn

from ficclaim_core.progress import progress
from modeling_ficver.book.sentence_features import PAIR_FEATURES, SHAPE_FEATURES, SentenceFeatures

MOST_CANDIDATES = 20
PAIRS_PER_BLOCK = 400_000
EMBEDDING_SIZE = 384
TOPICS = 64
MATCHES = 3
MATCH_SIZE = 24

Rescore = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""From the ranker's scores, and the sentence that each row stands for, to better scores."""


class Candidate(NamedTuple):
    earlier: int
    later: int
    prior: float
    """The ranker's log-probability. A sentence's candidates share at most 1, so a threshold bounds the work."""


class SentenceRanker(nn.Module):
    """A small network over the pair features and over topics that it learns from each sentence's words."""

    def __init__(self) -> None:
        super().__init__()
        self.topics = nn.Linear(EMBEDDING_SIZE, TOPICS)
        self.gist = nn.Linear(EMBEDDING_SIZE, TOPICS // 2)
        self.dropout = nn.Dropout(0.25)
        width = TOPICS + TOPICS // 2 + SHAPE_FEATURES
        self.shared = nn.Linear(width, MATCHES * MATCH_SIZE)
        self.roles = nn.Linear(width, 2)
        self.combine = nn.Sequential(nn.Linear(PAIR_FEATURES + MATCHES + 2, 24), nn.ReLU(), nn.Linear(24, 1))

    @classmethod
    def load(cls, path: Path) -> "SentenceRanker":
        ranker = cls()
        ranker.load_state_dict(load_file(path))
        return ranker.eval()

    def describe(self, features: SentenceFeatures) -> torch.Tensor:
        tensor = partial(torch.as_tensor, device=self.topics.weight.device)
        # Unit vectors have tiny components, which a linear layer would take long to notice.
        word_topics = self.topics(self.dropout(tensor(features.word_vectors) * 8)).relu()
        sentences, words = (tensor(places).long() for places in features.words.nonzero())
        topics = word_topics.new_zeros(len(features), TOPICS)
        topics = topics.scatter_reduce(0, sentences[:, None].expand(-1, TOPICS), word_topics[words], "amax")
        gist = self.gist(self.dropout(tensor(features.embeddings) * 4))
        summary = self.dropout(torch.cat([topics, gist, tensor(features.shapes)], dim=1))
        return torch.cat([self.shared(summary), self.roles(summary)], dim=1)

    def scores(self, described: torch.Tensor, pairs: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        """For each sentence in `rows`, the log-odds of each other sentence against "contradicts nothing"."""
        later, earlier = described[rows], described[: pairs.shape[1]]
        left, right = (side[:, :-2].unflatten(1, (MATCHES, MATCH_SIZE)) for side in (later, earlier))
        matches = torch.einsum("lmd,emd->lem", left, right) / MATCH_SIZE**0.5
        roles = torch.stack(torch.broadcast_tensors(later[:, None, -2], earlier[None, :, -1]), dim=-1)
        return self.combine(torch.cat([pairs * 3, matches, roles], dim=-1)).squeeze(-1) - 5

    @torch.inference_mode()
    def candidates(self, features: SentenceFeatures, rescore: Rescore | None = None) -> list[Candidate]:
        """At most `MOST_CANDIDATES` for each sentence, best first."""
        described, found = self.describe(features), []
        block = max(16, PAIRS_PER_BLOCK // max(1, len(features)))
        for first in progress(range(0, len(features), block), "Pairing sentences, block"):
            last = min(first + block, len(features))
            pairs = torch.from_numpy(features.of_pairs(first, last))
            rows = torch.arange(first, last)
            scores = self.scores(described, pairs, rows)
            priors = log_priors(rescore(scores, rows) if rescore else scores, rows)
            best = priors[:, :-1].topk(min(MOST_CANDIDATES, last))
            for later, (indices, priors) in enumerate(
                zip(best.indices.tolist(), best.values.tolist(), strict=True), first
            ):
                found += [Candidate(e, later, prior) for e, prior in zip(indices, priors, strict=True) if e < later]
        return found


def log_priors(scores: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """For each sentence in `rows`, a column for each earlier sentence, and a last one for "contradicts nothing"."""
    scores = scores.masked_fill(torch.arange(scores.shape[1], device=rows.device) >= rows[:, None], -torch.inf)
    return nn.functional.pad(scores, (0, 1)).log_softmax(dim=1)
