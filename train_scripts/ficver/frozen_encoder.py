"""Sentence vectors from a model's own encoder while it does not learn, so that each is computed once for all runs."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch

from ficclaim_core.storage.cache import DiskCache, cache_key
from ficclaim_core.terminal import progress
from modeling_ficver.modeling_detector import SentenceEncoder
from modeling_ficver.windows import Window

SENTENCES_PER_PIECE = 256


@torch.no_grad()
def add_own_vectors(encoder: SentenceEncoder, windows: Sequence[Window]) -> None:
    token_ids = {sentence: window.token_ids[sentence] for window in windows for sentence in window.sentences}
    cache, weights = DiskCache("embeddings"), _weights_hash(encoder)
    keys = {sentence: cache_key(weights, ids) for sentence, ids in token_ids.items()}
    stored = cache.get_many(keys.values())
    missing = sorted((text for text, key in keys.items() if key not in stored), key=lambda text: len(token_ids[text]))
    device = encoder.transformer.device
    for first in progress(range(0, len(missing), SENTENCES_PER_PIECE), "Encoding sentences, batch"):
        piece = missing[first : first + SENTENCES_PER_PIECE]
        rows = [torch.tensor(token_ids[sentence], device=device) for sentence in piece]
        ids, mask = (torch.nn.utils.rnn.pad_sequence(each, True) for each in (rows, [*map(torch.ones_like, rows)]))
        vectors = encoder(ids, mask, torch.arange(len(piece))).half().cpu().numpy()
        fresh = {keys[sentence]: vector.tobytes() for sentence, vector in zip(piece, vectors, strict=True)}
        cache.put_many(fresh)
        stored |= fresh
    shared = {sentence: np.frombuffer(stored[key], dtype=np.float16) for sentence, key in keys.items()}
    for window in windows:
        window.own_vectors = shared


def _weights_hash(encoder: SentenceEncoder) -> str:
    digest = hashlib.sha256()
    for weight in encoder.state_dict().values():
        digest.update(weight.cpu().contiguous().numpy().data)
    return digest.hexdigest()
