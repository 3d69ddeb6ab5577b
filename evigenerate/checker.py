"""The stages joined: find or generate evidence, verify the claim, and correct it if it is refuted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evigenerate.correction.correctors import Corrector
from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN, Claim
from evigenerate.generation.filters import EvidenceWriter
from evigenerate.text import sentences_of
from evigenerate.verification.retrieval import Retriever
from evigenerate.verification.verdicts import decide
from evigenerate.verification.verifiers import Prediction, Verifier
from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.document import Span

GENERATED, GIVEN, SOURCE = "generated", "given", "source"


@dataclass
class EvidenceStatement:
    """One sentence of evidence. Only one from a source has a span, and then its text is the exact quote."""

    text: str
    origin: str
    span: Span | None = None
    decisive: bool = False


@dataclass
class ClaimResult:
    id: Any
    claim: str
    verdict: str | None = None
    confidence: float | None = None
    """How likely the side that the verifier leans to is, if the evidence is true: from 0.5 to 1."""
    evidence: list[EvidenceStatement] = field(default_factory=list)
    correction: str | None = None
    """The claim itself if it is supported, and a re-verified rewrite, if there is one, if it is refuted."""
    strategy: str | None = None
    """The prompt that generated evidence, if one did."""
    transcripts: list[list[dict[str, Any]]] = field(default_factory=list)
    """One for each sample of generated evidence."""
    error: str | None = None
    """Why there is no verdict."""


@dataclass
class _Work:
    result: ClaimResult
    samples: list[list[str]] = field(default_factory=list)
    """The sentences of each sample of generated evidence."""

    def readings(self) -> list[list[str]]:
        known = [statement.text for statement in self.result.evidence]
        return [known + sample for sample in self.samples or [[]]]


@dataclass
class ClaimChecker:
    """Claims that bring evidence are judged by it. For the others, `writer` generates some."""

    verifier: Verifier
    corrector: Corrector | None = None
    writer: EvidenceWriter | None = None
    sources: Retriever | None = None
    samples: int = 1
    binary: bool = False
    explain: bool = True
    """Whether to find the decisive sentence, which costs a reading of each sentence alone."""

    def __post_init__(self) -> None:
        if self.samples < 1:
            raise FicClaimError(f"The number of samples is {self.samples}. Give a number above 0.")

    def check(self, claims: Sequence[Claim]) -> list[ClaimResult]:
        works = [_Work(ClaimResult(claim.id, claim.text)) for claim in claims]
        for work, claim in zip(works, claims, strict=True):
            work.result.evidence += [EvidenceStatement(text, GIVEN) for text in claim.evidence or ()]
        if self.sources and claims:
            for work, found in zip(works, self.sources.find([claim.text for claim in claims]), strict=True):
                work.result.evidence += [EvidenceStatement(each.span.quote, SOURCE, each.span) for each in found]
        if self.writer:
            self._generate(self.writer, [w for w, claim in zip(works, claims, strict=True) if claim.evidence is None])
        self._verify([work for work in works if not work.result.error])
        results = [work.result for work in works]
        self._correct(results)
        return results

    def _generate(self, writer: EvidenceWriter, works: list[_Work]) -> None:
        passages = [[statement.text for statement in work.result.evidence] for work in works]
        for sample in range(self.samples):
            written = writer.write([work.result.claim for work in works], passages, sample)
            for work, evidence in zip(works, written, strict=True):
                work.result.strategy = evidence.strategy
                work.result.transcripts.append(evidence.transcript)
                work.result.error = work.result.error or evidence.error
                work.samples.append(sentences_of(evidence.text))

    def _verify(self, works: list[_Work]) -> None:
        predicted = iter(
            self.verifier.predict([(work.result.claim, each) for work in works for each in work.readings()])
        )
        decided = []
        for work in works:
            prediction = self._settle(work, [next(predicted) for _ in work.readings()])
            if prediction and self.explain:
                decided.append((work.result, prediction))
        sentences = self.verifier.decisive(
            [result.claim for result, _ in decided], [prediction for _, prediction in decided]
        )
        for (result, _), sentence in zip(decided, sentences, strict=True):
            if statement := next((each for each in result.evidence if each.text == sentence), None):
                statement.decisive = True

    def _settle(self, work: _Work, predictions: list[Prediction]) -> Prediction | None:
        """Give the verdict, and return the prediction that speaks most for it, whose sample is the one shown."""
        result, probabilities = work.result, [prediction.probability for prediction in predictions]
        result.error = next((prediction.error for prediction in predictions if prediction.error), None)
        if result.error:
            return None
        result.verdict, confidence = decide(probabilities, self.verifier.calibration.threshold, self.binary)
        result.confidence = round(confidence, 4)
        best = probabilities.index(max(probabilities) if result.verdict == SUPPORTS else min(probabilities))
        shown = work.samples if result.verdict == UNCERTAIN else work.samples[best : best + 1]
        result.evidence += [
            EvidenceStatement(text, GENERATED) for text in dict.fromkeys(t for each in shown for t in each)
        ]
        return None if result.verdict == UNCERTAIN else predictions[best]

    def _correct(self, results: list[ClaimResult]) -> None:
        for result in results:
            if result.verdict == SUPPORTS:
                result.correction = result.claim
        if self.corrector:
            refuted = [result for result in results if result.verdict == REFUTES]
            refuted = [result for result in refuted if result.evidence or not self.corrector.reads_evidence]
            cases = [(result.claim, [statement.text for statement in result.evidence]) for result in refuted]
            for result, correction in zip(refuted, self.corrector.correct(cases, self.verifier), strict=True):
                result.correction = correction
