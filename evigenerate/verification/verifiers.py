"""Stage 3: how likely a claim is to be true, given its evidence."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, FiniteFloat

from evigenerate.text import most_relevant, overlap, readable, windows_of
from evigenerate.verification.verdicts import Calibration, shipped_calibration
from ficclaim_core.llm import LLM
from ficclaim_core.llm.structured import Structured
from ficclaim_core.models.nli import DEFAULT_NLI, NLIScore, NLIScorer

WITH_EVIDENCE, ALONE = "llm", "llm-alone"
# NLI calls any two unrelated statements a contradiction, so evidence that shares no word keeps only its leaning.
WEIGHT_OF_UNRELATED = 0.01
WORDS_TRIED_AS_DECISIVE = 150
TOKENS_FOR_A_VERDICT = 64
_BARE_VERDICT = re.compile(
    r"[*\s]*(?P<verdict>true|false|unknown)[*,.(\s]*(?:(?P<confidence>\d+) ?%)?[,.)\s]*"
    r"(?:\[(?P<sentence>\d+)\])?[*.\s]*",
    re.IGNORECASE,
)

Case = tuple[str, Sequence[str]]
"""A claim and the sentences of its evidence."""


class Prediction(NamedTuple):
    probability: float = 0.5
    """That the claim is true."""
    window: Sequence[str] = ()
    """The sentences that it rests on."""
    error: str | None = None


class Verifier(ABC):
    reads_evidence: bool
    calibration: Calibration
    window_words: int

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        """Long evidence is read in windows. The one that counts is the surest among those most about the claim."""
        windows: list[list[list[str]]] = [
            windows_of(evidence, self.window_words) if self.reads_evidence else [[]] for _, evidence in cases
        ]
        read = iter(self._read([(case[0], each) for case, some in zip(cases, windows, strict=True) for each in some]))
        return [_strongest(case[0], [next(read) for _ in some]) for case, some in zip(cases, windows, strict=True)]

    def decisive(self, claims: Sequence[str], predictions: Sequence[Prediction]) -> list[str | None]:
        """For each prediction, the sentence that by itself leans furthest the same way."""
        tried = [
            most_relevant(claim, prediction.window, WORDS_TRIED_AS_DECISIVE)
            for claim, prediction in zip(claims, predictions, strict=True)
        ]
        cases = [(claim, [one]) for claim, some in zip(claims, tried, strict=True) if len(some) > 1 for one in some]
        alone = {(claim, one[0]): read.probability for (claim, one), read in zip(cases, self._read(cases), strict=True)}
        chosen = []
        for claim, prediction, some in zip(claims, predictions, tried, strict=True):
            side = 1 if prediction.probability > 0.5 else -1
            force = {one: side * (alone.get((claim, one), 0.5) - 0.5) * _weight(claim, [one]) for one in some}
            chosen.append(max(force, key=force.__getitem__, default=None))
        return chosen

    @abstractmethod
    def _read(self, cases: Sequence[Case]) -> list[Prediction]:
        """A prediction for each case, whose evidence fits one window."""


class ModelVerifier(Verifier):
    """An NLI checkpoint, or a model from `train_verifier`."""

    window_words = 250

    def __init__(self, scorer: NLIScorer, calibration: Calibration | None = None) -> None:
        self.scorer = scorer
        self._calibration = calibration or shipped_calibration(scorer.name)

    @cached_property
    def _settings(self) -> dict:
        """What `train_verifier` recorded. The default has none, and needs no loading while its scores are cached."""
        if self.scorer.name == DEFAULT_NLI:
            return {}
        import evigenerate.verification.modeling_verifier  # noqa: F401 (registers the class)

        return self.scorer.config.to_dict()

    @cached_property
    def reads_evidence(self) -> bool:  # type: ignore[override]
        return self._settings.get("reads_evidence", True)

    @cached_property
    def calibration(self) -> Calibration:  # type: ignore[override]
        return self._calibration or Calibration(**self._settings.get("calibration") or {})

    def _read(self, cases: Sequence[Case]) -> list[Prediction]:
        pairs = [(" ".join(map(readable, window)), readable(claim)) for claim, window in cases]
        scores = self.scorer.score(pairs, "Verifying claims")
        return [Prediction(self._probability(case, score), case[1]) for case, score in zip(cases, scores, strict=True)]

    def _probability(self, case: Case, score: NLIScore) -> float:
        leaning = (score.entailment - score.contradiction) / 2
        unrelated = self.reads_evidence and not overlap(*case)
        return self.calibration.apply(0.5 + leaning * (WEIGHT_OF_UNRELATED if unrelated else 1))


class ClaimVerdict(Structured):
    verdict: Annotated[Literal["TRUE", "FALSE", "UNKNOWN"], BeforeValidator(lambda word: str(word).strip().upper())]
    confidence: FiniteFloat | None = None
    sentence: int | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Models too small for JSON may give the three values and nothing else. Prose is never searched for a word."""
        if bare := _BARE_VERDICT.fullmatch(text):
            return cls.model_validate(bare.groupdict())
        return super().parse(text)


class LLMVerifier(Verifier):
    """The LLM's own verdict. Its confidence is its own word, and is not calibrated."""

    window_words = 1000
    calibration = Calibration(threshold=0.8)

    def __init__(self, llm: LLM, reads_evidence: bool = True) -> None:
        self.llm, self.reads_evidence = llm, reads_evidence

    def _read(self, cases: Sequence[Case]) -> list[Prediction]:
        replies = self.llm.chat(
            [self._prompt(*case) for case in cases],
            max_tokens=TOKENS_FOR_A_VERDICT,
            schema=ClaimVerdict,
            label="Verifying claims",
        )
        return [
            self._prediction(ClaimVerdict.parse(reply.text), window) if reply.ok else Prediction(error=reply.reason)
            for (_, window), reply in zip(cases, replies, strict=True)
        ]

    def _prompt(self, claim: str, window: Sequence[str]) -> str:
        form = (
            'Reply with a JSON object alone. Its "verdict" is TRUE or FALSE, or UNKNOWN if you cannot tell. Its '
            '"confidence" is how sure you are, from 50 to 100. Its "sentence" is'
        )
        if not self.reads_evidence:
            return f'Claim: "{readable(claim)}"\nIs it true? {form} null.'
        evidence = "".join(f"[{number}] {readable(text)}\n" for number, text in enumerate(window, start=1))
        return (
            f'Evidence:\n{evidence}\nClaim: "{readable(claim)}"\n'
            f"By the evidence, is it true? {form} the number of the one that decides it."
        )

    def _prediction(self, answer: ClaimVerdict, window: Sequence[str]) -> Prediction:
        if answer.verdict == "UNKNOWN":
            return Prediction(window=window)
        stated = self.calibration.threshold if answer.confidence is None else answer.confidence
        confidence = min(max(stated / 100 if stated > 1 else stated, 0.501), 1.0)
        named = [window[answer.sentence - 1]] if answer.sentence and 0 < answer.sentence <= len(window) else window
        return Prediction(confidence if answer.verdict == "TRUE" else 1 - confidence, named)

    def decisive(self, claims: Sequence[str], predictions: Sequence[Prediction]) -> list[str | None]:
        """The sentence that the LLM named, or else the one most about the claim."""
        return [
            next(iter(most_relevant(claim, prediction.window, 0)), None)
            for claim, prediction in zip(claims, predictions, strict=True)
        ]


def open_verifier(name: str | None, llm: LLM, labels: Mapping[str, str] | None = None) -> Verifier:
    """`llm`, `llm-alone`, or a checkpoint's name or folder."""
    if name in (WITH_EVIDENCE, ALONE):
        return LLMVerifier(llm, reads_evidence=name == WITH_EVIDENCE)
    return ModelVerifier(NLIScorer(name or DEFAULT_NLI, labels))


def _weight(claim: str, window: Sequence[str]) -> float:
    return 0.5 + overlap(claim, window)


def _strongest(claim: str, predictions: list[Prediction]) -> Prediction:
    if failed := [prediction for prediction in predictions if prediction.error]:
        return failed[0]
    return max(
        predictions, key=lambda each: abs(each.probability - 0.5) * _weight(claim, each.window), default=Prediction()
    )
