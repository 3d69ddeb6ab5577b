"""Sentence embeddings, each computed once, and search among them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ficclaim_core.models.batching import batches_of, compute_cached
from ficclaim_core.models.loading import best_device, fast_dtype, load_pretrained, model_fingerprint
from ficclaim_core.storage.cache import DiskCache

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS_PER_PIECE = 512
QUERIES_PER_BLOCK = 512


class Embedder:
    """Turns texts into unit vectors. The model loads only when the disk cache lacks a text."""

    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        self.name = name
        self._fingerprint = model_fingerprint(name)
        self._cache = DiskCache("embeddings")

    @cached_property
    def model(self) -> "SentenceTransformer":
        from sentence_transformers import SentenceTransformer

        device = best_device()
        options = {"dtype": fast_dtype(device), "use_safetensors": True}
        return load_pretrained(SentenceTransformer, self.name, device=str(device), model_kwargs=options)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row for each text. Texts should be sentences or phrases, which fit the encoder's window."""
        if not texts:
            return np.zeros((0, self.model.get_embedding_dimension()), dtype=np.float32)
        stored = compute_cached(
            texts,
            self._encode,
            cache=self._cache,
            identity=[self._fingerprint],
            batches=batches_of(TEXTS_PER_PIECE),
            label="Embedding sentences",
        )
        rows = np.frombuffer(b"".join(stored), dtype=np.float16)
        return rows.reshape(len(texts), -1).astype(np.float32)

    def _encode(self, texts: list[str]) -> list[bytes]:
        vectors = self.model.encode(texts, batch_size=64, normalize_embeddings=True, show_progress_bar=False)
        return [row.astype(np.float16).tobytes() for row in vectors]


def nearest(queries: np.ndarray, corpus: np.ndarray, count: int) -> np.ndarray:
    """For each query, the indices of its `count` most similar rows of `corpus`, best first."""
    count = min(count, len(corpus))
    found = np.zeros((len(queries), count), dtype=np.int64)
    for first in range(0, len(queries) if count else 0, QUERIES_PER_BLOCK):
        distance = -(queries[first : first + QUERIES_PER_BLOCK] @ corpus.T)
        best = np.argpartition(distance, count - 1, axis=1)[:, :count]
        order = np.argsort(np.take_along_axis(distance, best, axis=1), axis=1, kind="stable")
        found[first : first + QUERIES_PER_BLOCK] = np.take_along_axis(best, order, axis=1)
    return found
