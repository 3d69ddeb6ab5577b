"""A LoRA adapter over an NLI model, trained to say whether two passages of a story contradict each other."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSequenceClassification

from ficclaim_core.models.classifier import PairClassifier, load_tokenizer
from ficclaim_core.models.loading import best_device, fast_dtype, load_pretrained
from modeling_ficver.book.adapters import base_name, fingerprint, load_adapted

# The head's first output is the log-odds of a contradiction. The others name its kind.
JUDGED_KINDS = ("appearance", "name", "kinship", "number", "time", "place", "object", "presence", "knowledge", "event")
TOKENS_PER_BATCH = 1280
# Relative positions give these models no hard limit, and a sentence is at most 500 characters.
LONGEST_PAIR = 4096


class Judgement(NamedTuple):
    log_odds: float
    kind: str


class Judge:
    """Scores are cached by pair, and the model loads only when a pair is new.

    Args:
        adapter: The folder that `train_scripts.train_judge` wrote.
        label: What the progress bar calls the work.
    """

    def __init__(self, adapter: Path, label: str = "Judging") -> None:
        base, self._label = base_name(adapter), label
        self._classifier = PairClassifier(
            lambda: load_adapted(partial(load_base, base), adapter),
            lambda: load_tokenizer(base),
            fingerprint(adapter),
            LONGEST_PAIR,
            TOKENS_PER_BATCH,
        )

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """A judgement for each `(earlier, later)`."""
        rows = self._classifier.logits(pairs, self._label)
        return [Judgement(float(row[0]), JUDGED_KINDS[row[1:].argmax()]) for row in rows]


def load_base(name: str, dtype: torch.dtype | None = None) -> Any:
    """An NLI checkpoint with the judge's head, which starts as "contradiction rather than neutral"."""
    from ficclaim_core.models.fast_deberta import speed_up

    load = AutoModelForSequenceClassification.from_pretrained
    model = load_pretrained(load, name, dtype="auto", use_safetensors=True)
    _cast(model, dtype or fast_dtype(best_device()))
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
