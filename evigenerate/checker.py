"""The stages joined: find or generate evidence, verify the claim, and correct it if it is refuted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

from evigenerate.correction.correctors import Corrector
from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN, Claim
from evigenerate.generation.filters import EvidenceWriter
from evigenerate.text import sentences_of
from evigenerate.verification.facts import split_facts
from evigenerate.verification.recall import RecallVerifier
from evigenerate.verification.retrieval import Retriever
from evigenerate.verification.verdicts import agreement, decide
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
    """The estimated chance that its leaning is right, from 0.5 to 1. Sources and given evidence are trusted."""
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
class _ClaimState:
    result: ClaimResult
    statements: dict[str, EvidenceStatement]
    """The evidence that is shown, by the text that models read."""
    facts: dict[str, list[str]]
    """Each fact of the claim, with the given or retrieved evidence for it."""
    samples: list[list[str]] = field(default_factory=list)
    """The sentences of each sample of generated evidence."""


@dataclass
class ClaimChecker:
    """Checks claims. `CheckerConfig.build` makes one from names.

    Args:
        verifier: Judges a claim by its evidence.
        corrector: Rewrites refuted claims.
        writer: Generates evidence for the claims that bring none.
        retriever: Finds passages for each fact of a claim.
        samples: How many times evidence is generated.
        binary: Never answer UNCERTAIN.
        explain: Whether to find the decisive sentences, which takes further readings.
        recall_verifier: Judges the claims whose evidence is generated, in place of `verifier`.
    """

    verifier: Verifier
    corrector: Corrector | None = None
    writer: EvidenceWriter | None = None
    retriever: Retriever | None = None
    samples: int = 1
    binary: bool = False
    explain: bool = True
    recall_verifier: RecallVerifier | None = None

    def __post_init__(self) -> None:
        if self.samples < 1:
            raise FicClaimError(f"The number of samples is {self.samples}. Give a number above 0.")

    def check(self, claims: Sequence[Claim]) -> list[ClaimResult]:
        """A result for each claim, in order."""
        states = []
        for claim in claims:
            given = {text: EvidenceStatement(text, GIVEN) for text in claim.evidence or ()}
            states.append(_ClaimState(ClaimResult(claim.id, claim.text), given, {claim.text: list(given)}))
        if self.retriever and states:
            self._retrieve(self.retriever, states)
        if self.writer:
            bare = [state for state, claim in zip(states, claims, strict=True) if claim.evidence is None]
            if self.recall_verifier and not self.binary:
                # What the model does not know gets no invented evidence, and with none it is UNCERTAIN.
                bare = list(compress(bare, self.recall_verifier.can_judge([state.result.claim for state in bare])))
            self._generate(self.writer, bare)
        for verifier, generated in ((self.verifier, False), (self.recall_verifier or self.verifier, True)):
            if group := [state for state in states if bool(state.samples) == generated and not state.result.error]:
                self._verify(verifier, group)
                self._correct(verifier, group)
        for state in states:
            state.result.evidence = list(state.statements.values())
        return [state.result for state in states]

    def _retrieve(self, retriever: Retriever, states: list[_ClaimState]) -> None:
        for state in states:
            state.facts = {fact: list(state.statements) for fact in split_facts(state.result.claim)}
        found = iter(retriever.find([fact for state in states for fact in state.facts]))
        for state in states:
            indices = {fact: next(found) for fact in state.facts}
            for fact, some in indices.items():
                state.facts[fact] += [retriever.passages[index].text for index in some]
            for index in sorted(set().union(*indices.values())):
                span, text = retriever.passages[index]
                state.statements.setdefault(text, EvidenceStatement(span.quote, SOURCE, span))

    def _generate(self, writer: EvidenceWriter, states: list[_ClaimState]) -> None:
        claims, passages = [state.result.claim for state in states], [list(state.statements) for state in states]
        for sample in range(self.samples):
            for state, evidence in zip(states, writer.write(claims, passages, sample), strict=True):
                state.result.strategy = evidence.strategy
                state.result.transcripts.append(evidence.transcript)
                state.result.error = state.result.error or evidence.error
                state.samples.append(sentences_of(evidence.text))

    def _verify(self, verifier: Verifier, states: list[_ClaimState]) -> None:
        cases = [
            (fact, known + sample)
            for state in states
            for sample in state.samples or [[]]
            for fact, known in state.facts.items()
        ]
        predicted = verifier.predict(cases)
        if self.retriever and not self.binary:
            predicted = verifier.review([fact for fact, _ in cases], predicted)
        remaining, grounds = iter(predicted), []
        for state in states:
            by_sample = [{fact: next(remaining) for fact in state.facts} for _ in state.samples or [[]]]
            grounds += [(state, *ground) for ground in self._decide(verifier, state, by_sample).items()]
        if self.explain:
            quotes = verifier.decisive([fact for _, fact, _ in grounds], [prediction for *_, prediction in grounds])
            for (state, *_), some in zip(grounds, quotes, strict=True):
                for text in some:
                    state.statements[text].decisive = True

    def _decide(
        self, verifier: Verifier, state: _ClaimState, by_sample: list[dict[str, Prediction]]
    ) -> dict[str, Prediction]:
        """Give the verdict, and return the facts that it rests on. A claim is as likely as its weakest fact."""
        result, predictions = state.result, [each for sample in by_sample for each in sample.values()]
        result.error = next((prediction.error for prediction in predictions if prediction.error), None)
        if result.error:
            return {}
        probabilities = [min(prediction.probability for prediction in sample.values()) for sample in by_sample]
        bar = self.retriever.config.support_bar if self.retriever else 0.5
        result.verdict, confidence = decide(probabilities, None if self.binary else verifier.calibration.threshold, bar)
        if state.samples and verifier.reads_evidence:
            confidence = min(confidence, agreement(probabilities))
        result.confidence = round(confidence, 4)
        best = probabilities.index(max(probabilities) if result.verdict == SUPPORTS else min(probabilities))
        for sample in state.samples if result.verdict == UNCERTAIN else state.samples[best : best + 1]:
            for text in sample:
                state.statements.setdefault(text, EvidenceStatement(text, GENERATED))
        if result.verdict == UNCERTAIN:
            for text in (text for prediction in predictions for text in prediction.conflict):
                state.statements[text].decisive = True
            return {}
        facts = by_sample[best].items()
        return {
            fact: each for fact, each in facts if result.verdict == SUPPORTS or each.probability == min(probabilities)
        }

    def _correct(self, verifier: Verifier, states: list[_ClaimState]) -> None:
        for state in states:
            if state.result.verdict == SUPPORTS:
                state.result.correction = state.result.claim
        if self.corrector:
            refuted = [state for state in states if state.result.verdict == REFUTES]
            refuted = [state for state in refuted if state.statements or not self.corrector.reads_evidence]
            cases = [(state.result.claim, list(state.statements)) for state in refuted]
            for state, correction in zip(refuted, self.corrector.correct(cases, verifier), strict=True):
                state.result.correction = correction
