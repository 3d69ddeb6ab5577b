"""The small networks that choose among options: a name's kind, a pronoun's owner, a line's speaker."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

SHIPPED_WEIGHTS = Path(__file__).with_name("rankers.safetensors")

Features = tuple[str | int, ...]
Place = tuple[int, int]
"""A sentence's index, and that of one of its tokens."""


@dataclass
class Ranker:
    """One hidden layer over categorical features. Row 0 of `embeddings` is for values that training did not see."""

    rows: list[dict[str | int, int]]
    """For each feature, the row of each value."""
    embeddings: NDArray[np.float32]
    output: NDArray[np.float32]

    def encode(self, features: Features) -> list[int]:
        return [rows.get(value, 0) for rows, value in zip(self.rows, features, strict=True)]

    def probabilities(self, options: Sequence[Features]) -> list[float]:
        hidden = self.embeddings[np.array([self.encode(features) for features in options])].sum(axis=1)
        scores = np.maximum(hidden, 0) @ self.output
        odds = np.exp(scores - scores.max())
        return (odds / odds.sum()).tolist()


class Rankers:
    """A ranker for each task. Training overrides `rank`, to gather the choices that the analysis really meets."""

    def __init__(self, by_task: dict[str, Ranker]) -> None:
        self.by_task = by_task

    def rank(
        self, task: str, place: Place, options: Sequence[Place | str | None], features: Sequence[Features]
    ) -> list[float]:
        """The probability of each option for the words at `place`. A person is given as the place of a mention."""
        return self.by_task[task].probabilities(features)

    @classmethod
    def load(cls, path: Path) -> Self:
        with safe_open(path, "numpy") as stored:
            return cls(
                {
                    task: Ranker(
                        [dict(pairs) for pairs in rows],
                        *(stored.get_tensor(f"{task}.{name}").astype(np.float32) for name in ("embeddings", "output")),
                    )
                    for task, rows in json.loads(stored.metadata()["rows"]).items()
                }
            )

    def to_bytes(self) -> bytes:
        tensors = {
            f"{task}.{name}": getattr(ranker, name).astype(np.float16)
            for task, ranker in self.by_task.items()
            for name in ("embeddings", "output")
        }
        rows = {task: [list(rows.items()) for rows in ranker.rows] for task, ranker in self.by_task.items()}
        return save(tensors, {"rows": json.dumps(rows, separators=(",", ":"))})


@cache
def shipped_rankers() -> Rankers:
    return Rankers.load(SHIPPED_WEIGHTS)
