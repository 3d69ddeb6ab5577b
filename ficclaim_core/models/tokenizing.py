"""Texts as a model's input. Each is tokenised once, however many pairs it is in."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

TEXTS_PER_PIECE = 2048

Row = Sequence[str]


class PairCollator:
    """Gives the batches that `tokenizer` would, for rows of one text or of two.

    Args:
        tokenizer: Any fast tokenizer.
        longest: The most tokens in a row. Of two texts, the longer is cut first.
    """

    def __init__(self, tokenizer: Any, longest: int = 4096) -> None:
        self._tokenizer, self._longest = tokenizer, longest
        self._ids: dict[str, np.ndarray] = {}
        self._templates = {count: _template(tokenizer, count) for count in (1, 2)}
        self._special = {count: tokenizer.num_special_tokens_to_add(pair=count == 2) for count in (1, 2)}

    def lengths(self, rows: Sequence[Row]) -> list[int]:
        self._add(text for row in rows for text in row)
        whole = (self._special[len(row)] + sum(len(self._ids[text]) for text in row) for row in rows)
        return [min(length, self._longest) for length in whole]

    def batch(self, rows: Sequence[Row], device: Any = None) -> dict[str, "Tensor"]:
        import torch

        lengths = np.array(self.lengths(rows))
        is_real = np.arange(lengths.max()) < lengths[:, None]
        if self._tokenizer.padding_side == "left":
            is_real = is_real[:, ::-1].copy()
        parts = [part for row in rows for part in self._parts(row)]
        ids = np.full(is_real.shape, self._tokenizer.pad_token_id)
        ids[is_real] = np.concatenate([part for part, _ in parts])
        types = np.full(is_real.shape, self._tokenizer.pad_token_type_id)
        types[is_real] = np.repeat([kind for _, kind in parts], [len(part) for part, _ in parts])
        tables = {"input_ids": ids, "token_type_ids": types, "attention_mask": is_real}
        wanted = (name for name in tables if name in self._tokenizer.model_input_names)
        return {name: torch.as_tensor(tables[name], dtype=torch.long, device=device) for name in wanted}

    def _parts(self, row: Row) -> list[tuple[np.ndarray, int]]:
        texts, room = [self._ids[text] for text in row], self._longest - self._special[len(row)]
        texts[0] = texts[0][: max(room // 2, room - sum(map(len, texts[1:])))]
        texts[1:] = [text[: room - len(texts[0])] for text in texts[1:]]
        return [(ids if place is None else texts[place], kind) for place, kind, ids in self._templates[len(row)]]

    def _add(self, texts: Iterable[str]) -> None:
        new = list({text for text in texts if text not in self._ids})
        # A story that holds "[SEP]" means those five characters.
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        for first in range(0, len(new), TEXTS_PER_PIECE):
            piece = new[first : first + TEXTS_PER_PIECE]
            rows = self._tokenizer(piece, **options)["input_ids"]
            self._ids |= {text: np.array(row, dtype=np.int32) for text, row in zip(piece, rows, strict=True)}


def _template(tokenizer: Any, count: int) -> list[tuple[int | None, int, np.ndarray]]:
    """The stretches of a row: which text each is (None for special tokens), its token type, and an example's ids."""
    example = tokenizer(*["a"] * count, return_token_type_ids=True)
    tokens = zip(example.sequence_ids(), example["token_type_ids"], example["input_ids"], strict=True)
    runs = groupby(tokens, lambda token: token[:2])
    return [(place, kind, np.array([token[2] for token in run])) for (place, kind), run in runs]
