"""The defaults, and the checker that a set of names stands for. The command and the joined pipeline both use it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from evigenerate.checker import Checker
from evigenerate.correction.correctors import Corrector, open_corrector
from evigenerate.generation.evidence import DEFAULT_TURNS, EvidenceGenerator
from evigenerate.generation.filters import DEFAULT_FILTER, EvidenceWriter
from evigenerate.generation.prompts import DEFAULT_STRATEGY, find_prompt
from evigenerate.verification.sources import Sources
from evigenerate.verification.verifiers import Verifier, open_verifier
from ficclaim_core.llm import LLM, open_llm

DEFAULT_LLM = "HuggingFaceTB/SmolLM2-360M-Instruct"
SMALL_LLM_WARNING = (
    f"No --llm was named, so the small local {DEFAULT_LLM} writes the evidence. It often invents facts: do not trust "
    "its verdicts, however confident. Name a large model with --llm, or give --source or --evidence-field."
)


def as_llm(llm: LLM | str | None) -> LLM | None:
    return open_llm(llm) if isinstance(llm, str) else llm


def build_checker(
    *,
    llm: LLM | str | None = None,
    secondary_llm: LLM | str | None = None,
    strategy: str = DEFAULT_STRATEGY,
    filter: str = DEFAULT_FILTER,
    prompts: Sequence[Path | str] = (),
    turns: int = DEFAULT_TURNS,
    samples: int = 1,
    sources: Sequence[Path | str] | Path | str = (),
    verifier: Verifier | str | None = None,
    labels: Mapping[str, str] | None = None,
    corrector: Corrector | str | None = None,
    binary: bool = False,
) -> Checker:
    """With `sources` and no `llm`, nothing is generated: the passages alone decide."""
    primary = as_llm(llm) or open_llm(DEFAULT_LLM)
    generator = EvidenceGenerator(find_prompt(strategy, prompts), primary, as_llm(secondary_llm), turns)
    writer = EvidenceWriter(generator, filter)
    if not isinstance(verifier, Verifier):
        verifier = open_verifier(verifier, primary, labels)
    corrects = corrector if isinstance(corrector, Corrector) else open_corrector(corrector, primary)
    needs_evidence = verifier.reads_evidence or (corrects is not None and corrects.reads_evidence)
    generates = needs_evidence and (llm is not None or not sources)
    found = Sources.read([sources] if isinstance(sources, str | Path) else sources) if sources else None
    return Checker(verifier, corrects, writer if generates else None, found, samples, binary)
