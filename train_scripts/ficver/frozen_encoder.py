"""Sentence vectors from a model's own encoder while it does not learn, so that each is computed once for all runs."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ficclaim_core.models.batching import batches_of, compute_cached
from ficclaim_core.storage.cache import DiskCache
from modeling_ficver.modeling_detector import SentenceEncoder
from modeling_ficver.windows import Window

SENTENCES_PER_PIECE = 256


@torch.no_grad()
def add_own_vectors(encoder: SentenceEncoder, windows: Sequence[Window]) -> None:
    token_ids = {sentence: window.token_ids[sentence] for window in windows for sentence in window.sentences}

    def encode(piece: list[Any]) -> list[bytes]:
        rows = [torch.tensor(ids, device=encoder.transformer.device) for ids in piece]
        ids, mask = (torch.nn.utils.rnn.pad_sequence(each, True) for each in (rows, [*map(torch.ones_like, rows)]))
        return [vector.tobytes() for vector in encoder(ids, mask, torch.arange(len(piece))).half().cpu().numpy()]

    stored = compute_cached(
        list(token_ids.values()),
        encode,
        cache=DiskCache("embeddings"),
        identity=[_weights_hash(encoder)],
        batches=batches_of(SENTENCES_PER_PIECE),
        label="Encoding sentences",
    )
    shared = {text: np.frombuffer(vector, dtype=np.float16) for text, vector in zip(token_ids, stored, strict=True)}
    for window in windows:
        window.own_vectors = shared


def _weights_hash(encoder: SentenceEncoder) -> str:
    digest = hashlib.sha256()
    for weight in encoder.state_dict().values():
        digest.update(weight.cpu().contiguous().numpy().data)
    return digest.hexdigest()
