"""Trains the first stage to put each error's evidence among its candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors.torch import save_file

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.storage.files import replacing_file
from ficclaim_core.terminal import progress
from plotcheck.local.candidates import Ranker, log_priors
from plotcheck.local.features import Features
from plotcheck.local.story import Story
from train_scripts.common.loop import forget_checkpoint, train
from train_scripts.common.settings import TrainingSettings
from train_scripts.engine.drafts import Draft

SETTINGS = TrainingSettings(epochs=5, batch_size=4, learning_rate=4e-3, weight_decay=0.1)
# Any sentence may hold a real slip, so the unedited ones push only gently toward "contradicts nothing".
UNEDITED_WEIGHT = 0.3
# A book is dealt into several examples, so that it does not swamp the stories in its batch.
MOST_ROWS = 140


@dataclass
class RankingExample:
    story: Story
    features: Features
    rows: torch.Tensor
    pairs: torch.Tensor
    targets: torch.Tensor
    """For each row, which columns are right. The last column means that there is no error."""


def ranking_examples(drafts: Sequence[Draft], embedder: Embedder) -> list[RankingExample]:
    examples = []
    shuffler = torch.Generator().manual_seed(0)
    for draft in progress(drafts, "Pair features, story"):
        features, size = Features(draft.story, embedder), len(draft.story)
        targets = torch.zeros(size, size + 1, dtype=torch.bool)
        for earlier, later in set().union(*draft.right_pairs()):
            targets[later, earlier] = True
        targets[:, -1] = ~targets.any(dim=1)
        unedited = targets[:, -1].nonzero()[:, 0]
        # A story's later layers hold few edits, and would drown them in sentences already seen.
        unedited = unedited[torch.randperm(len(unedited), generator=shuffler)[: 6 * len(draft.edits)]]
        rows = torch.cat([(~targets[:, -1]).nonzero()[:, 0], unedited])
        pairs, count = torch.from_numpy(features.of_pairs(0, size)), math.ceil(len(rows) / MOST_ROWS)
        for some in (rows[first::count] for first in range(count)):
            examples.append(RankingExample(draft.story, features, some, pairs[some], targets[some]))
    return examples


class _RankingLoss(torch.nn.Module):
    def __init__(self, ranker: Ranker) -> None:
        super().__init__()
        self.ranker = ranker

    def forward(self, examples: list[RankingExample]) -> dict[str, torch.Tensor]:
        return {"loss": torch.stack([self._of(example) for example in examples]).mean()}

    def _of(self, example: RankingExample) -> torch.Tensor:
        described = self.ranker.describe(example.features)
        pairs, rows, targets = (part.to(described.device) for part in (example.pairs, example.rows, example.targets))
        return ranking_loss(self.ranker.scores(described, pairs, rows), rows, targets)


def ranking_loss(scores: torch.Tensor, rows: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    losses = -log_priors(scores, rows).masked_fill(~targets, -torch.inf).logsumexp(dim=1)
    return (losses * torch.where(targets[:, -1], UNEDITED_WEIGHT, 1.0)).sum() / 10


def train_ranker(
    accelerator: Accelerator, training: list[RankingExample], validation: list[RankingExample], path: Path
) -> None:
    model = _RankingLoss(Ranker())

    def validate(model: torch.nn.Module) -> float:
        with torch.no_grad():
            return -model(validation)["loss"].item()

    train(
        accelerator,
        model,
        training,
        lambda batch: {"examples": batch},
        SETTINGS,
        path.parent,
        run_id="ranker",
        validate=validate,
    )
    if accelerator.is_main_process:
        with replacing_file(path) as draft:
            save_file(model.ranker.state_dict(), draft)
        forget_checkpoint(path.parent)
    accelerator.wait_for_everyone()
