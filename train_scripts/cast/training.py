"""Gathers the choices that the analysis meets in LitBank's books, and fits a ranker to each kind of choice."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ficclaim_core.progress import progress
from ficclaim_core.storage.files import replacing_file
from ficclaim_core.text.cast.analysis import find_cast
from ficclaim_core.text.cast.ranker import Features, Place, Ranker, Rankers
from ficclaim_core.text.document import Document
from ficclaim_core.text.story import Story
from train_scripts.cast.litbank import LitBankBook, letters, read_litbank

_KINDS = {"PER": "person", "FAC": "place", "GPE": "place", "LOC": "place"}


@dataclass(frozen=True)
class CastTrainingConfig:
    """Settings of `fit_rankers`.

    Args:
        hidden_size: The width of each ranker's one hidden layer.
        epochs: Passes over a ranker's choices, in each round.
        batch_size: Choices in one update.
        learning_rate: AdamW's, at the start. It falls to 0.
        weight_decay: AdamW's.
        dropout: The share of features hidden in each update.
        least_count: A feature's value is learned only if this many choices have it.
        seed: For the first weights and the batches.
    """

    hidden_size: int = 32
    epochs: int = 10
    batch_size: int = 48
    learning_rate: float = 0.01
    weight_decay: float = 0.7
    dropout: float = 0.05
    least_count: int = 6
    seed: int = 0


class RecordedChoice(NamedTuple):
    features: Sequence[Features]
    right: list[bool]


def train_cast(litbank: Path | None, output: Path) -> None:
    """Train the rankers on the books that are not held out, and write them as one safetensors file.

    Args:
        litbank: A checkout of LitBank. With None, a pinned commit is downloaded.
        output: The file to write.
    """
    books = [book for book in read_litbank(litbank) if not book.is_held_out]
    rankers = fit_rankers(books, CastTrainingConfig())
    with replacing_file(output) as draft:
        draft.write_bytes(rankers.to_bytes())


def fit_rankers(books: Sequence[LitBankBook], config: CastTrainingConfig) -> Rankers:
    """The first round follows the labels. The second follows the first's rankers, and so learns from their mistakes."""
    stories = [Story(Document(book.text).sentences) for book in books]
    by_task: dict[str, Ranker] = {}
    for _ in range(2):
        choices: dict[str, list[RecordedChoice]] = defaultdict(list)
        for book, story in progress(list(zip(books, stories, strict=True)), "Reading LitBank"):
            find_cast(story, _Recorder(by_task, book, story, choices))
        by_task = {task: _fit(found, config) for task, found in choices.items()}
    return Rankers(by_task)


class _Recorder(Rankers):
    def __init__(
        self, by_task: dict[str, Ranker], book: LitBankBook, story: Story, choices: dict[str, list[RecordedChoice]]
    ) -> None:
        super().__init__(by_task)
        self._book, self._story, self._choices = book, story, choices
        self._starts = [letters(book.text[: sentence.span.start]) for sentence in story] + [letters(book.text)]

    def rank(
        self, task: str, place: Place, options: Sequence[Place | str | None], features: Sequence[Features]
    ) -> list[float]:
        right = self._right(task, place, options)
        if right is not None:
            self._choices[task].append(RecordedChoice(features, right))
        if task in self.by_task:
            return super().rank(task, place, options, features)
        return [flag / sum(right) for flag in right] if right else [float(option is None) for option in options]

    def _right(self, task: str, place: Place, options: Sequence[Place | str | None]) -> list[bool] | None:
        """Which options the labels bear out, or None if they are silent."""
        if task == "speaker":
            entity = self._book.speaker_between(*self._starts[place[0] : place[0] + 2])
        elif task == "kind":
            mention = self._book.mention_at(self._position(place))
            kind = _KINDS.get(mention.type, "thing") if mention and mention.form == "PROP" else "thing"
            return [option == kind for option in options] if not mention or mention.form == "PROP" else None
        else:
            entity = self._entity(place)
        if entity is None:
            return None
        right = [isinstance(option, tuple) and self._entity(option) == entity for option in options[:-1]]
        return [*right, not any(right)]

    def _entity(self, place: Place) -> str | None:
        mention = self._book.mention_at(self._position(place))
        return mention.entity if mention else None

    def _position(self, place: Place) -> int:
        sentence, token = place
        return self._starts[sentence] + letters(self._story[sentence].text[: self._story.tokens[sentence][token].start])


def _fit(choices: Sequence[RecordedChoice], config: CastTrainingConfig) -> Ranker:
    counts = Counter(
        pair for choice in choices for pair in dict.fromkeys(p for row in choice.features for p in enumerate(row))
    )
    known = [pair for pair, count in counts.items() if count >= config.least_count]
    rows: list[dict[str | int, int]] = [{} for _ in choices[0].features[0]]
    for row, (feature, value) in enumerate(known, 1):
        rows[feature][value] = row
    ranker = Ranker(rows, np.empty(0, np.float32), np.empty(0, np.float32))

    def padded(values: list[torch.Tensor]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(values, batch_first=True)

    inputs = padded([torch.tensor([ranker.encode(row) for row in choice.features]) for choice in choices])
    right = padded([torch.tensor(choice.right) for choice in choices])
    offered = padded([torch.ones(len(choice.right), dtype=torch.bool) for choice in choices])

    steps = config.epochs * len(choices) // config.batch_size + 1
    generator = torch.Generator().manual_seed(config.seed)
    embeddings = 0.05 * torch.randn(len(known) + 1, config.hidden_size, generator=generator)
    embeddings[0] = 0
    output = 0.2 * torch.randn(config.hidden_size, generator=generator)
    optimizer = torch.optim.AdamW(
        [embeddings.requires_grad_(), output.requires_grad_()], config.learning_rate, weight_decay=config.weight_decay
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        batch = torch.randint(len(choices), (config.batch_size,), generator=generator)
        shown = inputs[batch] * (torch.rand(len(batch), 1, len(rows), generator=generator) > config.dropout)
        hidden = torch.nn.functional.embedding_bag(shown.flatten(0, 1), embeddings, mode="sum", padding_idx=0)
        scores = (hidden.relu() @ output).view(len(batch), -1) / (1 - config.dropout)
        chances = scores.masked_fill(~offered[batch], -torch.inf).log_softmax(1)
        loss = -chances.masked_fill(~right[batch], -torch.inf).logsumexp(1).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return Ranker(rows, embeddings.detach().numpy(), output.detach().numpy())
