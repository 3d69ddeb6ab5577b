"""The settings of a check, and the checker that they stand for. The command and the joined pipeline both use them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evigenerate.checker import ClaimChecker
from evigenerate.correction.correctors import Corrector, open_corrector
from evigenerate.generation.evidence import DEFAULT_TURNS, EvidenceGenerator
from evigenerate.generation.filters import DEFAULT_FILTER, EvidenceWriter
from evigenerate.generation.prompts import DEFAULT_STRATEGY, RECALL, find_prompt
from evigenerate.verification.recall import RecallVerifier
from evigenerate.verification.retrieval import FOR_AN_LLM, Retriever
from evigenerate.verification.verdicts import Calibration, shipped_calibration
from evigenerate.verification.verifiers import LLMVerifier, ModelVerifier, Verifier, open_verifier
from ficclaim_core.llm import LLM, open_llm
from ficclaim_core.llm.local import LocalLLM
from ficclaim_core.models.nli import DEFAULT_NLI

DEFAULT_LLM = "ibm-granite/granite-3.3-2b-instruct"
SAMPLES_THAT_MUST_AGREE = 3


def as_llm(llm: LLM | str | None) -> LLM | None:
    return open_llm(llm) if isinstance(llm, str) else llm


@dataclass(frozen=True, kw_only=True)
class CheckerConfig:
    """How claims are checked.

    Args:
        llm: Writes the evidence. With none, `sources` alone decide, or else the default model's memory does.
        secondary_llm: Answers in a dialogue, and writes a secondary summary. By default it is `llm`.
        strategy: The evidence prompt's name. By default it is cross-examination.
        filter: How generated evidence is shortened. By default it is a primary summary.
        prompts: Files or folders of your own prompts.
        turns: The most questions in a dialogue.
        samples: How many times evidence is generated. All must agree. By default it is 3.
        sources: Documents to check the claims against.
        verifier: A checkpoint's name or folder, `llm` or `llm-alone`.
        labels: What the checkpoint's labels mean, if their names do not say.
        corrector: A model's or an adapter's name or folder, `llm`, `llm-alone` or `none`.
        binary: Never answer UNCERTAIN.
    """

    llm: LLM | str | None = None
    secondary_llm: LLM | str | None = None
    strategy: str | None = None
    filter: str | None = None
    prompts: Sequence[Path | str] = ()
    turns: int = DEFAULT_TURNS
    samples: int | None = None
    sources: Sequence[Path | str] | Path | str = ()
    verifier: Verifier | str | None = None
    labels: Mapping[str, str] | None = None
    corrector: Corrector | str | None = None
    binary: bool = False

    def writer(self, llm: LLM) -> EvidenceWriter:
        prompt = find_prompt(self.strategy or DEFAULT_STRATEGY, self.prompts)
        generator = EvidenceGenerator(prompt, llm, as_llm(self.secondary_llm), self.turns)
        return EvidenceWriter(generator, self.filter or DEFAULT_FILTER)

    def build(self) -> ClaimChecker:
        """No model loads until a claim needs it."""
        llm = as_llm(self.llm) or open_llm(DEFAULT_LLM)
        verifier, corrector = self.verifier, self.corrector
        verifier = verifier if isinstance(verifier, Verifier) else open_verifier(verifier, llm, self.labels)
        corrector = corrector if isinstance(corrector, Corrector) else open_corrector(corrector, llm)
        samples = SAMPLES_THAT_MUST_AGREE if self.samples is None else self.samples
        checker = ClaimChecker(verifier, corrector, self.writer(llm), samples=samples, binary=self.binary)
        llm_judges = isinstance(verifier, LLMVerifier)
        if self.sources:
            paths = [self.sources] if isinstance(self.sources, str | Path) else self.sources
            checker.retriever = Retriever.read(paths, FOR_AN_LLM if llm_judges else None)
        elif self._asks_for_nothing(verifier) and isinstance(llm, LocalLLM):
            checker.recall_verifier = RecallVerifier(llm, shipped_calibration(DEFAULT_LLM) or Calibration())
            checker.writer, checker.samples = EvidenceWriter(EvidenceGenerator(RECALL, llm), "none"), 1
        if not verifier.reads_evidence:
            checker.samples = 1
        needs_evidence = verifier.reads_evidence or (corrector is not None and corrector.reads_evidence)
        # An LLM that judges by the passages gains nothing from first writing about them.
        sources_suffice = self.sources and (self.llm is None or (llm_judges and self.strategy is None))
        if not needs_evidence or sources_suffice:
            checker.writer = None
        return checker

    def _asks_for_nothing(self, verifier: Verifier) -> bool:
        """Whoever names a part of the paper's method gets that method."""
        is_default = isinstance(verifier, ModelVerifier) and verifier.scorer.name == DEFAULT_NLI
        return is_default and not any((self.llm, self.secondary_llm, self.strategy, self.filter, self.samples))
