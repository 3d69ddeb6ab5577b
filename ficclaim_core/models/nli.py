"""Natural language inference: does a premise entail a claim, contradict it, or neither?"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.loading import batches_by_length, best_device, fast_dtype, load_pretrained, model_fingerprint
from ficclaim_core.storage.cache import DiskCache, cache_key
from ficclaim_core.terminal import progress

DEFAULT_NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
RELATIONS = ("entailment", "neutral", "contradiction")
LONGEST_INPUT = 512
SHORTEST_WINDOW = 16
TOKENS_PER_BATCH = 2048
CACHE_FORMAT = 1

_LABEL_NAMES = {
    **dict.fromkeys(("entailment", "entail", "entails", "entailed", "supports", "supported"), "entailment"),
    **dict.fromkeys(("neutral", "not enough info", "nei", "not entailment", "non entailment"), "neutral"),
    **dict.fromkeys(("contradiction", "contradict", "contradicts", "refutes", "refuted"), "contradiction"),
}


class NLIScore(NamedTuple):
    """Probabilities that sum to 1, from the window `premise[start:end]` that said most about the claim."""

    entailment: float
    neutral: float
    contradiction: float
    start: int
    end: int


class NLIScorer:
    """Scores `(premise, claim)` pairs. The weights load only when the disk cache lacks a pair.

    Labels are matched by name. For a checkpoint that calls them `LABEL_0` and so on, pass `labels`, such as
    `{"LABEL_0": "contradiction", "LABEL_1": "neutral", "LABEL_2": "entailment"}`.
    """

    def __init__(self, name: str | Path = DEFAULT_NLI, labels: Mapping[str, str] | None = None) -> None:
        self.name = str(name)
        self._labels = dict(labels or {})
        self._fingerprint: str | None = model_fingerprint(name)
        self._cache = DiskCache("nli")

    @classmethod
    def from_model(cls, model: Any, tokenizer: Any, labels: Mapping[str, str] | None = None) -> "NLIScorer":
        """A scorer for a loaded model. Its weights may have changed since they were saved, so nothing is cached."""
        scorer = cls(model.name_or_path or type(model).__name__, labels)
        scorer.__dict__.update(model=model.eval(), config=model.config, tokenizer=tokenizer, _fingerprint=None)
        return scorer

    @cached_property
    def config(self) -> Any:
        from transformers import AutoConfig

        return load_pretrained(AutoConfig.from_pretrained, self.name, trust_remote_code=False)

    @cached_property
    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        return load_pretrained(AutoTokenizer.from_pretrained, self.name, trust_remote_code=False)

    @cached_property
    def model(self) -> Any:
        from transformers import AutoModelForSequenceClassification

        from ficclaim_core.models.fast_deberta import speed_up

        device = best_device()
        options = {"dtype": fast_dtype(device), "use_safetensors": True, "trust_remote_code": False}
        model = load_pretrained(AutoModelForSequenceClassification.from_pretrained, self.name, **options)
        speed_up(model)
        return model.to(device).eval()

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
        if not pairs:
            return []
        keys = {pair: cache_key(CACHE_FORMAT, self._fingerprint, self._labels, pair) for pair in pairs}
        stored = self._cache.get_many(keys.values()) if self._fingerprint else {}
        missing = [pair for pair, key in keys.items() if key not in stored]
        scores = {pair: _unpack(stored[key]) for pair, key in keys.items() if key in stored}
        windows = [(pair, *bounds) for pair in missing for bounds in self.windows(*pair)]
        if windows:
            scores |= self._score_windows(windows, keys, label)
        return [scores[pair] for pair in pairs]

    def windows(self, premise: str, claim: str) -> list[tuple[int, int]]:
        """Stretches of `premise` that cover it, overlap by a quarter, and each fit the model beside all of `claim`."""
        options = {"add_special_tokens": False, "verbose": False}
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

    def _score_windows(
        self, windows: list[tuple[tuple[str, str], int, int]], keys: dict[tuple[str, str], str], label: str
    ) -> dict[tuple[str, str], NLIScore]:
        import torch

        to_relations = np.array([[name == relation for relation in RELATIONS] for name in self.relations], dtype=float)
        premises = [pair[0][start:end] for pair, start, end in windows]
        encoded = self.tokenizer(premises, [pair[1] for pair, _, _ in windows], verbose=False)
        waiting = Counter(pair for pair, _, _ in windows)
        seen: dict[tuple[str, str], list[NLIScore]] = defaultdict(list)
        best = {}
        batches = batches_by_length([len(ids) for ids in encoded["input_ids"]], TOKENS_PER_BATCH)
        for batch in progress(batches, f"{label}, batch"):
            rows = {name: [values[index] for index in batch] for name, values in encoded.items()}
            inputs = self.tokenizer.pad(rows, return_tensors="pt", verbose=False).to(self.model.device)
            with torch.inference_mode():
                shares = self.model(**inputs).logits.cpu().double().softmax(-1).numpy() @ to_relations
            finished = {}
            for index, (entailment, neutral, contradiction) in zip(batch, shares.tolist(), strict=True):
                pair, start, end = windows[index]
                seen[pair].append(NLIScore(entailment, neutral, contradiction, start, end))
                if len(seen[pair]) == waiting[pair]:
                    best[pair] = max(seen.pop(pair), key=lambda score: max(score.entailment, score.contradiction))
                    finished[keys[pair]] = np.array(best[pair], dtype=np.float64).tobytes()
            if self._fingerprint:
                self._cache.put_many(finished)
        return best


def _unpack(stored: bytes) -> NLIScore:
    entailment, neutral, contradiction, start, end = np.frombuffer(stored, dtype=np.float64).tolist()
    return NLIScore(entailment, neutral, contradiction, int(start), int(end))
