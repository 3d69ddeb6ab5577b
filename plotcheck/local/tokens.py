"""Sentences as a model's input. Each is tokenised once, however many pairs it is in."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ficclaim_core.models.loading import load_pretrained

if TYPE_CHECKING:
    from torch import Tensor

TEXTS_PER_PIECE = 2048


class Tokens:
    """A row is one text, or a pair in BERT's and DeBERTa's form: [CLS] first [SEP] second [SEP]."""

    def __init__(self, model_name: str, longest: int = 4096) -> None:
        from transformers import AutoTokenizer

        self._tokenizer: Any = load_pretrained(AutoTokenizer.from_pretrained, model_name, model_max_length=longest)
        self._ids: dict[str, np.ndarray] = {}

    def lengths(self, rows: Sequence[Sequence[str]]) -> list[int]:
        self._add(text for row in rows for text in row)
        return [1 + sum(len(self._ids[text]) - 1 for text in row) for row in rows]

    def batch(self, rows: Sequence[Sequence[str]], device: Any = None) -> dict[str, "Tensor"]:
        import torch

        lengths = np.array(self.lengths(rows))
        is_real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(is_real.shape, self._tokenizer.pad_token_id, dtype=np.int64)
        ids[is_real] = np.concatenate([self._ids[text][place:] for row in rows for place, text in enumerate(row)])
        inputs = {"input_ids": ids, "attention_mask": is_real}
        return {name: torch.as_tensor(table, dtype=torch.long, device=device) for name, table in inputs.items()}

    def _add(self, texts: Iterable[str]) -> None:
        new = list({text for text in texts if text not in self._ids})
        for first in range(0, len(new), TEXTS_PER_PIECE):
            piece = new[first : first + TEXTS_PER_PIECE]
            rows = self._tokenizer(piece, truncation=True, return_attention_mask=False)["input_ids"]
            self._ids |= {text: np.array(row, dtype=np.int32) for text, row in zip(piece, rows, strict=True)}
