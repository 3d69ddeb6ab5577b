"""A LoRA adapter over an NLI model, trained to say whether two sentences of a story contradict each other."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ficclaim_core.models.loading import batches_by_length, best_device, fast_dtype, load_pretrained
from ficclaim_core.storage.cache import DiskCache, cache_key
from ficclaim_core.terminal import progress
from plotcheck.findings import KINDS
from plotcheck.local.tokens import Tokens

# The head's first output is the log-odds of a contradiction. The others name its kind.
JUDGED_KINDS = KINDS[:-1]
CONFIG_FILE, WEIGHTS_FILE = "adapter_config.json", "adapter_model.safetensors"
TOKENS_PER_BATCH = 1280
BATCHES_PER_SAVE = 8


class Verdict(NamedTuple):
    log_odds: float
    kind: str


class Judge:
    """Scores are cached by pair, and the model loads only when a pair is new."""

    def __init__(self, adapter: Path, label: str = "Judging") -> None:
        self._adapter, self._label = adapter, label
        self._base = base_name(adapter)
        self._weights_hash = adapter_hash(adapter)
        self._cache = DiskCache("judge")

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """A verdict for each `(earlier, later)`."""
        keys = {pair: cache_key(self._base, self._weights_hash, pair) for pair in pairs}
        stored = self._cache.get_many(keys.values())
        if missing := [pair for pair, key in keys.items() if key not in stored]:
            # Relative positions give these models no hard limit, and a sentence is at most 500 characters.
            batches = batches_by_length(self._tokens.lengths(missing), TOKENS_PER_BATCH)
            fresh: dict[str, bytes] = {}
            for number, batch in enumerate(progress(batches, f"{self._label}, batch"), start=1):
                verdicts = self._run([missing[index] for index in batch])
                fresh |= {keys[missing[i]]: json.dumps(v).encode() for i, v in zip(batch, verdicts, strict=True)}
                if number % BATCHES_PER_SAVE == 0 or number == len(batches):
                    self._cache.put_many(fresh)
                    stored, fresh = stored | fresh, {}
        return [Verdict(*json.loads(stored[keys[pair]])) for pair in pairs]

    def _run(self, pairs: list[tuple[str, str]]) -> list[Verdict]:
        import torch

        inputs = self._tokens.batch(pairs, self._model.device)
        with torch.inference_mode():
            logits = self._model(**inputs).logits.float()
        kinds = (JUDGED_KINDS[number] for number in logits[:, 1:].argmax(dim=1).tolist())
        return list(map(Verdict, logits[:, 0].tolist(), kinds))

    @cached_property
    def _tokens(self) -> Tokens:
        return Tokens(self._base)

    @cached_property
    def _model(self) -> Any:
        return with_adapter(load_base(self._base), self._adapter)


def base_name(adapter: Path) -> str:
    return json.loads((adapter / CONFIG_FILE).read_text("utf-8"))["base_model_name_or_path"]


def adapter_hash(adapter: Path) -> str:
    return hashlib.sha256((adapter / WEIGHTS_FILE).read_bytes()).hexdigest()


def with_adapter(base: Any, adapter: Path) -> Any:
    from peft import PeftModel

    return PeftModel.from_pretrained(base, adapter).merge_and_unload().to(best_device()).eval()


def load_base(name: str) -> Any:
    """An NLI checkpoint with the judge's head, which starts as "contradiction rather than neutral"."""
    import torch
    from transformers import AutoModelForSequenceClassification

    from ficclaim_core.models.fast_deberta import speed_up

    load = AutoModelForSequenceClassification.from_pretrained
    model = load_pretrained(load, name, dtype="auto", use_safetensors=True)
    _cast(model, fast_dtype(best_device()))
    speed_up(model)
    labels = {label.lower(): index for index, label in model.config.id2label.items()}
    nli = model.classifier
    model.classifier = torch.nn.Linear(nli.in_features, 1 + len(JUDGED_KINDS), dtype=nli.weight.dtype)
    with torch.no_grad():
        model.classifier.weight[0] = (nli.weight[labels["contradiction"]] - nli.weight[labels["neutral"]]) / 3
        model.classifier.bias[0] = -1
    return model


def _cast(model: Any, dtype: Any) -> None:
    """In place where the sizes agree. Casting while loading holds the large model twice, which is 0.9 GB more."""
    for weight in model.parameters():
        cast = weight.data.to(dtype)
        is_alike = weight.dtype != dtype and weight.dtype.itemsize == dtype.itemsize
        weight.data = weight.data.view(dtype).copy_(cast) if is_alike else cast
