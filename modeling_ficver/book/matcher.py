"""A LoRA adapter over MiniLM, trained to bring a sentence near the one that set up the fact it touches."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ficclaim_core.models.batching import batches_of, compute_cached
from ficclaim_core.models.classifier import load_tokenizer
from ficclaim_core.models.embedding import DEFAULT_ENCODER
from ficclaim_core.models.loading import batches_by_length, best_device, fast_dtype, load_pretrained
from ficclaim_core.models.tokenizing import PairCollator
from ficclaim_core.storage.cache import DiskCache
from ficclaim_core.storage.files import read_json
from modeling_ficver.book.adapters import fingerprint, load_adapted
from modeling_ficver.book.ranker import Rescore

# A sentence can hold several facts, so it gets several vectors in each role: as the later sentence, and as the earlier.
FACETS = 2
TOKENS_PER_BATCH = 2048
SENTENCES_PER_SAVE = 1024
LONGEST_READING = 512
BLEND_FILE = "blend.json"


class Blend(NamedTuple):
    """How the ranker's score and the matcher's cosine add up. It is fitted on stories that neither learned from."""

    ranker: float
    matcher: float
    bias: float

    def of(self, scores: Tensor, cosines: Tensor) -> Tensor:
        return self.ranker * scores + self.matcher * cosines + self.bias


class Matcher:
    """Vectors are cached by sentence, and the model loads only when a sentence is new."""

    def __init__(self, adapter: Path) -> None:
        self._adapter = adapter
        self._fingerprint = fingerprint(adapter)
        self._cache = DiskCache("matcher")

    def rescorer(self, readings: Sequence[str]) -> Rescore:
        blend, facets = Blend(**read_json(self._adapter / BLEND_FILE)), self.facets(readings)
        # With each role's vectors side by side in memory, a block of sentences is compared without a copy of the book.
        facets = facets.transpose(0, 1).contiguous().transpose(0, 1)

        def rescore(scores: Tensor, rows: Tensor) -> Tensor:
            return blend.of(scores, matches(facets[rows], facets[: scores.shape[1]]))

        return rescore

    def facets(self, readings: Sequence[str]) -> Tensor:
        """Unit vectors: (sentence, role, facet, component)."""
        stored = compute_cached(
            readings,
            self._encode,
            cache=self._cache,
            identity=[self._fingerprint],
            batches=batches_of(SENTENCES_PER_SAVE),
            label="Matching sentences",
        )
        rows = np.frombuffer(bytearray().join(stored), dtype=np.float16)
        return torch.from_numpy(rows).view(len(readings), 2, FACETS, -1).float()

    @torch.inference_mode()
    def _encode(self, readings: list[str]) -> list[bytes]:
        return [row.tobytes() for row in encode(self._model, self._tokens, readings).half().cpu().numpy()]

    @cached_property
    def _tokens(self) -> PairCollator:
        return load_tokens()

    @cached_property
    def _model(self) -> Any:
        return load_adapted(load_encoder, self._adapter)


def load_encoder(dtype: torch.dtype | None = None) -> Any:
    """MiniLM with a layer that says how much each token counts in each facet."""
    from transformers import AutoModel

    options = {"dtype": dtype or fast_dtype(best_device()), "use_safetensors": True, "attn_implementation": "eager"}
    model = load_pretrained(AutoModel.from_pretrained, DEFAULT_ENCODER, **options)
    model.focus = nn.Linear(model.config.hidden_size, 2 * FACETS, bias=False, dtype=model.dtype)
    return model


def load_tokens() -> PairCollator:
    # Only a sentence of some hundreds of symbols is cut, and the other stages still read all of it.
    return PairCollator(load_tokenizer(DEFAULT_ENCODER), LONGEST_READING)


def encode(model: Any, tokens: PairCollator, readings: Sequence[str]) -> Tensor:
    rows, vectors = [(reading,) for reading in readings], []
    batches = batches_by_length(tokens.lengths(rows), TOKENS_PER_BATCH)
    for batch in batches:
        inputs = tokens.batch([rows[index] for index in batch], model.device)
        states, is_padding = model(**inputs).last_hidden_state, inputs["attention_mask"] == 0
        shares = model.focus(states).float().masked_fill(is_padding[..., None], -torch.inf).softmax(dim=1)
        vectors.append(nn.functional.normalize((shares.mT @ states.float()).float(), dim=-1))
    order = torch.tensor([index for batch in batches for index in batch]).argsort()
    return torch.cat(vectors)[order].unflatten(1, (2, FACETS))


def matches(later: Tensor, earlier: Tensor) -> Tensor:
    """The cosine of the closest two facets, for each later and each earlier sentence."""
    cosines = later[:, 0].flatten(0, 1) @ earlier[:, 1].flatten(0, 1).T
    return cosines.view(len(later), FACETS, -1).amax(1).view(len(later), len(earlier), FACETS).amax(2)
