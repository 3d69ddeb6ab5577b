"""Stage 3: how likely a claim is to be true, given its evidence."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, FiniteFloat

from evigenerate.text import leans_back, most_relevant, overlap, readable, stems, windows_of
from evigenerate.verification.facts import allows_a_number_in, topic_stems
from evigenerate.verification.verdicts import Calibration, shipped_calibration
from ficclaim_core.llm import LLM
from ficclaim_core.llm.structured import Structured
from ficclaim_core.models.nli import DEFAULT_NLI, NLIScore, NLIScorer

WITH_EVIDENCE, ALONE = "llm", "llm-alone"
# NLI calls any two unrelated statements a contradiction, so evidence that shares no word keeps only its leaning.
WEIGHT_OF_UNRELATED = 0.01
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
    conflict: Sequence[str] = ()
    """Two sentences of the evidence, of which one supports the claim and the other refutes it."""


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

    def review(self, claims: Sequence[str], predictions: Sequence[Prediction]) -> list[Prediction]:
        """The predictions, less those that cannot be trusted where the evidence was retrieved and not chosen."""
        return list(predictions)

    def decisive(self, claims: Sequence[str], predictions: Sequence[Prediction]) -> list[list[str]]:
        """For each prediction, the sentences that it needs. Each is left out in turn, the least relevant first."""
        kept = [list(prediction.window) for prediction in predictions]
        untried = [
            sorted(some, key=lambda text: -overlap(claim, [text])) for claim, some in zip(claims, kept, strict=True)
        ]
        while left_out := {n: queue.pop() for n, queue in enumerate(untried) if queue and len(set(kept[n])) > 1}:
            trials = {n: [text for text in kept[n] if text != gone] for n, gone in left_out.items()}
            for n, trial in zip(trials, self._read([(claims[n], some) for n, some in trials.items()]), strict=True):
                before = predictions[n].probability
                if self._side(trial.probability) == self._side(before) and (trial.probability > 0.5) == (before > 0.5):
                    kept[n] = trials[n]
        return kept

    def _side(self, probability: float) -> int:
        """1 if the claim is surely true, -1 if it is surely false, and otherwise 0."""
        return (probability >= self.calibration.threshold) - (1 - probability >= self.calibration.threshold)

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

    def review(self, claims: Sequence[str], predictions: Sequence[Prediction]) -> list[Prediction]:
        """NLI takes one side where the evidence has both, and refutes by other matters and by numbers that fit."""
        reviewed = list(predictions)
        sure = [n for n, each in enumerate(predictions) if each.window and self._side(each.probability)]
        conflicts = self._conflicts([(claims[n], predictions[n].window) for n in sure])
        for n, conflict in zip(sure, conflicts, strict=True):
            if conflict:
                reviewed[n] = Prediction(conflict=conflict)
        refuted = [n for n in sure if reviewed[n].probability < 0.5]
        cases = [(claims[n], _about(claims[n], predictions[n].window)) for n in refuted]
        for n, case, again in zip(refuted, cases, self._read(cases), strict=True):
            holds = self._side(again.probability) < 0 and not allows_a_number_in(*case)
            reviewed[n] = again if holds else Prediction()
        return reviewed

    def _conflicts(self, cases: Sequence[Case]) -> list[Sequence[str]]:
        """For each case, two sentences that contradict each other, and alone support and refute the claim."""
        related = [(claim, _about(claim, window)) for claim, window in cases]
        alone = self._sides([(claim, text) for claim, some in related if len(some) > 1 for text in some])
        pairs = [
            [
                (yes, no)
                for yes, no in product(some, some)
                if (alone.get((claim, yes)), alone.get((claim, no))) == (1, -1)
            ]
            for claim, some in related
        ]
        between = self._sides([order for some in pairs for pair in some for order in (pair, pair[::-1])])
        return [next((pair for pair in some if -1 in (between[pair], between[pair[::-1]])), ()) for some in pairs]

    def _sides(self, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], int]:
        read = self._read([(claim, [sentence]) for claim, sentence in pairs])
        return {pair: self._side(each.probability) for pair, each in zip(pairs, read, strict=True)}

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
            f"By the evidence, is it true? {form} the number of the one that decides it. "
            "Evidence that says both things gives UNKNOWN."
        )

    def _prediction(self, answer: ClaimVerdict, window: Sequence[str]) -> Prediction:
        if answer.verdict == "UNKNOWN":
            return Prediction(window=window)
        stated = self.calibration.threshold if answer.confidence is None else answer.confidence
        confidence = min(max(stated / 100 if stated > 1 else stated, 0.501), 1.0)
        named = [window[answer.sentence - 1]] if answer.sentence and 0 < answer.sentence <= len(window) else window
        return Prediction(confidence if answer.verdict == "TRUE" else 1 - confidence, named)

    def decisive(self, claims: Sequence[str], predictions: Sequence[Prediction]) -> list[list[str]]:
        """The sentence that the LLM named, or else the one most about the claim."""
        return [most_relevant(claim, each.window, 0) for claim, each in zip(claims, predictions, strict=True)]


def open_verifier(name: str | None, llm: LLM, labels: Mapping[str, str] | None = None) -> Verifier:
    """`llm`, `llm-alone`, or a checkpoint's name or folder."""
    if name in (WITH_EVIDENCE, ALONE):
        return LLMVerifier(llm, reads_evidence=name == WITH_EVIDENCE)
    return ModelVerifier(NLIScorer(name or DEFAULT_NLI, labels))


def _about(claim: str, window: Sequence[str]) -> list[str]:
    """The sentences that mention what the claim is about, or whose pronoun follows one that does."""
    topic, related, is_about = topic_stems(claim), [], False
    for sentence in window:
        if is_about := bool(topic & stems(sentence)) or (is_about and leans_back(sentence)):
            related.append(sentence)
    return related


def _weight(claim: str, window: Sequence[str]) -> float:
    return 0.5 + overlap(claim, window)


def _strongest(claim: str, predictions: list[Prediction]) -> Prediction:
    if failed := [prediction for prediction in predictions if prediction.error]:
        return failed[0]
    return max(
        predictions, key=lambda each: abs(each.probability - 0.5) * _weight(claim, each.window), default=Prediction()
    )
