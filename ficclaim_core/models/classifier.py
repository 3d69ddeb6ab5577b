"""A sequence classifier over pairs of texts: pairs in, logits out."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ficclaim_core.models.batching import compute_cached
from ficclaim_core.models.loading import batches_by_length, best_device, fast_dtype, load_pretrained
from ficclaim_core.models.tokenizing import PairCollator
from ficclaim_core.storage.cache import DiskCache

LONGEST_INPUT = 512


class PairClassifier:
    """Logits are cached by pair, and nothing loads until a pair is new.

    Args:
        load_model: Gives the model, on its device and in evaluation mode.
        load_tokenizer: Gives its tokenizer.
        fingerprint: What stands for the weights in a cache key. With None, nothing is cached.
        longest: The most tokens in a pair. A longer one is cut.
        tokens_per_batch: About how many tokens the model reads at once.
    """

    def __init__(
        self,
        load_model: Callable[[], Any],
        load_tokenizer: Callable[[], Any],
        fingerprint: str | None = None,
        longest: int = LONGEST_INPUT,
        tokens_per_batch: int = 2048,
    ) -> None:
        self._load_model, self._load_tokenizer = load_model, load_tokenizer
        self.fingerprint, self.longest, self.tokens_per_batch = fingerprint, longest, tokens_per_batch
        self._cache = DiskCache("pairs")

    @cached_property
    def model(self) -> Any:
        return self._load_model()

    @cached_property
    def tokenizer(self) -> Any:
        return self._load_tokenizer()

    def logits(self, pairs: Sequence[tuple[str, str]], label: str = "Comparing sentences") -> np.ndarray:
        """One float32 row for each pair, in order; with no pairs, shape (0, 0). `label` names the progress bar."""
        collator = cache(lambda: PairCollator(self.tokenizer, self.longest))
        rows = compute_cached(
            pairs,
            lambda batch: self._run(collator().batch(batch, self.model.device)),
            cache=self._cache if self.fingerprint else None,
            identity=(self.fingerprint, self.longest),
            batches=lambda missing: batches_by_length(collator().lengths(missing), self.tokens_per_batch),
            label=label,
        )
        return np.frombuffer(bytearray().join(rows), dtype=np.float32).reshape(len(rows), -1 if rows else 0)

    def _run(self, inputs: dict[str, Any]) -> list[bytes]:
        import torch

        with torch.inference_mode():
            return [row.tobytes() for row in self.model(**inputs).logits.float().cpu().numpy()]


def load_tokenizer(name: str | Path) -> Any:
    from transformers import AutoTokenizer

    return load_pretrained(AutoTokenizer.from_pretrained, name, trust_remote_code=False)


def load_classifier(name: str | Path) -> Any:
    """A sequence classifier, on the best device and in its fastest precision."""
    from transformers import AutoModelForSequenceClassification

    from ficclaim_core.models.fast_deberta import speed_up

    device = best_device()
    options = {"dtype": fast_dtype(device), "use_safetensors": True, "trust_remote_code": False}
    model = load_pretrained(AutoModelForSequenceClassification.from_pretrained, name, **options)
    speed_up(model)
    return model.to(device).eval()
