"""The settings of a check, and the checker that they stand for. The command and the joined pipeline both use them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evigenerate.checker import ClaimChecker
from evigenerate.correction.correctors import Corrector, open_corrector
from evigenerate.generation.evidence import DEFAULT_TURNS, EvidenceGenerator
from evigenerate.generation.filters import DEFAULT_FILTER, EvidenceWriter
from evigenerate.generation.prompts import DEFAULT_STRATEGY, find_prompt
from evigenerate.verification.retrieval import Retriever
from evigenerate.verification.verifiers import Verifier, open_verifier
from ficclaim_core.llm import LLM, open_llm

DEFAULT_LLM = "HuggingFaceTB/SmolLM2-360M-Instruct"
SMALL_LLM_WARNING = (
    f"No --llm was named, so the small local {DEFAULT_LLM} writes the evidence. It often invents facts: do not trust "
    "its verdicts, however confident. Name a large model with --llm, or give --source or --evidence-field."
)


def as_llm(llm: LLM | str | None) -> LLM | None:
    return open_llm(llm) if isinstance(llm, str) else llm


@dataclass(frozen=True, kw_only=True)
class CheckerConfig:
    """How claims are checked.

    Args:
        llm: Writes the evidence. With `sources` and no `llm`, nothing is generated.
        secondary_llm: Answers in a dialogue, and writes a secondary summary. By default it is `llm`.
        strategy: The evidence prompt's name.
        filter: How generated evidence is shortened.
        prompts: Files or folders of your own prompts.
        turns: The most questions in a dialogue.
        samples: How many times evidence is generated.
        sources: Documents to check the claims against.
        verifier: A checkpoint's name or folder, `llm` or `llm-alone`.
        labels: What the checkpoint's labels mean, if their names do not say.
        corrector: A model's or an adapter's name or folder, `llm`, `llm-alone` or `none`.
        binary: Never answer UNCERTAIN.
    """

    llm: LLM | str | None = None
    secondary_llm: LLM | str | None = None
    strategy: str = DEFAULT_STRATEGY
    filter: str = DEFAULT_FILTER
    prompts: Sequence[Path | str] = ()
    turns: int = DEFAULT_TURNS
    samples: int = 1
    sources: Sequence[Path | str] | Path | str = ()
    verifier: Verifier | str | None = None
    labels: Mapping[str, str] | None = None
    corrector: Corrector | str | None = None
    binary: bool = False

    def build(self) -> ClaimChecker:
        """No model loads until a claim needs it."""
        llm = as_llm(self.llm) or open_llm(DEFAULT_LLM)
        generator = EvidenceGenerator(
            find_prompt(self.strategy, self.prompts), llm, as_llm(self.secondary_llm), self.turns
        )
        writer = EvidenceWriter(generator, self.filter)
        verifier = (
            self.verifier if isinstance(self.verifier, Verifier) else open_verifier(self.verifier, llm, self.labels)
        )
        corrector = self.corrector if isinstance(self.corrector, Corrector) else open_corrector(self.corrector, llm)
        needs_evidence = verifier.reads_evidence or (corrector is not None and corrector.reads_evidence)
        generates = needs_evidence and (self.llm is not None or not self.sources)
        sources = [self.sources] if isinstance(self.sources, str | Path) else self.sources
        retriever = Retriever.read(sources) if sources else None
        return ClaimChecker(verifier, corrector, writer if generates else None, retriever, self.samples, self.binary)
