"""What the sentence ranker learns from: it must put each error's evidence among its candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.progress import progress
from ficclaim_core.text.story import Story
from modeling_ficver.book.ranker import SentenceRanker, log_priors
from modeling_ficver.book.sentence_features import SentenceFeatures
from train_scripts.engine.slips import FaultyStory

# Any sentence may hold a real slip, so the unedited ones push only gently toward "contradicts nothing".
UNEDITED_WEIGHT = 0.3
# A book is dealt into several examples, so that it does not swamp the stories in its batch.
MOST_ROWS = 140


@dataclass
class RankingExample:
    story: Story
    features: SentenceFeatures
    rows: torch.Tensor
    pairs: torch.Tensor
    targets: torch.Tensor
    """For each row, which columns are right. The last column means that there is no error."""


def ranking_examples(drafts: Sequence[FaultyStory], embedder: Embedder) -> list[RankingExample]:
    examples = []
    shuffler = torch.Generator().manual_seed(0)
    for draft in progress(drafts, "Pair features, story"):
        features, size = SentenceFeatures(draft.story, embedder), len(draft.story)
        targets = torch.zeros(size, size + 1, dtype=torch.bool)
        for earlier, later in set().union(*draft.sentence_pairs):
            targets[later, earlier] = True
        targets[:, -1] = ~targets.any(dim=1)
        unedited = targets[:, -1].nonzero()[:, 0]
        unedited = unedited[torch.randperm(len(unedited), generator=shuffler)[: 6 * len(draft.slips)]]
        rows = torch.cat([(~targets[:, -1]).nonzero()[:, 0], unedited])
        pairs, count = torch.from_numpy(features.of_pairs(0, size)), math.ceil(len(rows) / MOST_ROWS)
        for some in (rows[first::count] for first in range(count)):
            examples.append(RankingExample(draft.story, features, some, pairs[some], targets[some]))
    return examples


def ranker_loss(ranker: SentenceRanker, example: RankingExample) -> torch.Tensor:
    described = ranker.describe(example.features)
    pairs, rows, targets = (part.to(described.device) for part in (example.pairs, example.rows, example.targets))
    return ranking_loss(ranker.scores(described, pairs, rows), rows, targets)


def ranking_loss(scores: torch.Tensor, rows: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    losses = -log_priors(scores, rows).masked_fill(~targets, -torch.inf).logsumexp(dim=1)
    return (losses * torch.where(targets[:, -1], UNEDITED_WEIGHT, 1.0)).sum() / 10
