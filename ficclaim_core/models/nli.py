"""Natural language inference: does a premise entail a claim, contradict it, or neither?"""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.batching import compute_cached
from ficclaim_core.models.classifier import LONGEST_INPUT, PairClassifier, load_classifier, load_tokenizer
from ficclaim_core.models.loading import batches_by_length, load_pretrained, model_fingerprint
from ficclaim_core.storage.cache import DiskCache

DEFAULT_NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
RELATIONS = ("entailment", "neutral", "contradiction")
SHORTEST_WINDOW = 16
CHARACTERS_PER_PIECE = 32_768
CACHE_FORMAT = 2

_LABEL_NAMES = {
    **dict.fromkeys(("entailment", "entail", "entails", "entailed", "supports", "supported"), "entailment"),
    **dict.fromkeys(("neutral", "not enough info", "nei", "not entailment", "non entailment"), "neutral"),
    **dict.fromkeys(("contradiction", "contradict", "contradicts", "refutes", "refuted"), "contradiction"),
}


class NLIScore(NamedTuple):
    """Probabilities that sum to 1, from the window of the premise that said most about the claim."""

    entailment: float
    neutral: float
    contradiction: float


class NLIScorer:
    """Scores `(premise, claim)` pairs. The weights load only when the disk cache lacks a pair.

    Args:
        name: A checkpoint's Hub name or folder.
        labels: What its labels mean if their names do not say, as in `{"LABEL_0": "contradiction", ...}`.
    """

    def __init__(self, name: str | Path = DEFAULT_NLI, labels: Mapping[str, str] | None = None) -> None:
        self.name = str(name)
        self._labels = dict(labels or {})
        self._fingerprint: str | None = model_fingerprint(name)
        self._cache = DiskCache("nli")
        # Whole scores are cached in place of logits, since cutting a premise into windows needs the tokenizer.
        self._classifier = PairClassifier(partial(load_classifier, name), partial(load_tokenizer, name))

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any, labels: Mapping[str, str] | None = None) -> "NLIScorer":
        """A scorer for a loaded model. Its weights may have changed since they were saved, so nothing is cached."""
        scorer = cls(model.name_or_path or type(model).__name__, labels)
        model.eval()
        scorer._classifier = PairClassifier(lambda: model, lambda: tokenizer)
        scorer.config, scorer._fingerprint = model.config, None
        return scorer

    @cached_property
    def config(self) -> Any:
        from transformers import AutoConfig

        return load_pretrained(AutoConfig.from_pretrained, self.name, trust_remote_code=False)

    @property
    def tokenizer(self) -> Any:
        return self._classifier.tokenizer

    @cached_property
    def relations(self) -> list[str]:
        """What each of the model's outputs means."""
        names = [self.config.id2label[index] for index in range(len(self.config.id2label))]
        mapped = (self._labels.get(name, name).lower().replace("_", " ").replace("-", " ") for name in names)
        relations = [_LABEL_NAMES.get(name, "") for name in mapped]
        if "" in relations or not {"entailment", "contradiction"} <= set(relations):
            raise FicClaimError(
                f"{self.name}: its labels ({', '.join(names)}) do not say which is entailment and which contradiction. "
                "Give a mapping of the labels, or name them under id2label in its config.json."
            )
        return relations

    def score(self, pairs: Sequence[tuple[str, str]], label: str = "Comparing statements") -> list[NLIScore]:
        """One score for each pair, in order. A long premise is read in overlapping windows; a claim is never cut."""
        stored = compute_cached(
            pairs,
            lambda piece: self._score(piece, label),
            cache=self._cache if self._fingerprint else None,
            identity=(CACHE_FORMAT, self._fingerprint, self._labels),
            batches=lambda missing: batches_by_length([len("".join(pair)) for pair in missing], CHARACTERS_PER_PIECE),
            label=label,
        )
        return [NLIScore(*np.frombuffer(row).tolist()) for row in stored]

    def windows(self, premise: str, claim: str) -> list[tuple[int, int]]:
        """Stretches of `premise` that cover it, overlap by a quarter, and each fit the model beside all of `claim`."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        encoder = getattr(self.config, "encoder_config", self.config)
        limit = min(self.tokenizer.model_max_length, getattr(encoder, "max_position_embeddings", LONGEST_INPUT))
        # A window is tokenised again by itself, which can add a token at each end.
        spare = self.tokenizer.num_special_tokens_to_add(pair=True) + 4
        room = min(limit, LONGEST_INPUT) - spare - len(self.tokenizer(claim, **options)["input_ids"])
        if room < SHORTEST_WINDOW:
            raise FicClaimError(f"The claim {claim[:40]!r}... is too long for {self.name}. Split it into statements.")
        offsets = self.tokenizer(premise, return_offsets_mapping=True, **options)["offset_mapping"]
        if len(offsets) <= room:
            return [(0, len(premise))]
        last = len(offsets) - room
        firsts = [*range(0, last, room - room // 4), last]
        return [(offsets[first][0], offsets[first + room - 1][1]) for first in firsts]

    def _score(self, pairs: list[tuple[str, str]], label: str) -> list[bytes]:
        from scipy.special import softmax

        to_relations = np.array([[name == relation for relation in RELATIONS] for name in self.relations], dtype=float)
        bounds = {pair: self.windows(*pair) for pair in pairs}
        windows = [(pair[0][start:end], pair[1]) for pair in pairs for start, end in bounds[pair]]
        shares = iter(softmax(self._classifier.logits(windows, label).astype(float), axis=1) @ to_relations)
        scores = ([next(shares) for _ in bounds[pair]] for pair in pairs)
        return [max(each, key=lambda score: max(score[0], score[2])).tobytes() for each in scores]
