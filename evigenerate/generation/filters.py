"""Stage 2: generated evidence is cut down to what matters."""

import re
from collections.abc import Sequence
from copy import deepcopy

from evigenerate.generation.evidence import PRIMARY, SECONDARY, Evidence, EvidenceGenerator, ask, with_user_text
from evigenerate.generation.prompts import Prompt
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Conversation

LAST_PARAGRAPH, PRIMARY_SUMMARY, SECONDARY_SUMMARY = "last-paragraph", "primary-summary", "secondary-summary"
FILTERS = (LAST_PARAGRAPH, PRIMARY_SUMMARY, SECONDARY_SUMMARY, "none")
DEFAULT_FILTER = PRIMARY_SUMMARY
TOKENS_FOR_A_SUMMARY = 200

_PLAIN_FACTS = "in up to 100 words. State plain facts, name their subjects, and do not mention or repeat any claim."
_SUMMARISE_CONVERSATION = f"Summarise the facts that came out above {_PLAIN_FACTS}"
_SUMMARISE_TEXT = f"Summarise the text above {_PLAIN_FACTS}"


def suits(name: str, prompt: Prompt) -> bool:
    """A dialogue with no closing statement has no last paragraph to speak of."""
    return name != LAST_PARAGRAPH or not prompt.witness or bool(prompt.closing)


def check_filter(name: str, prompt: Prompt | None = None) -> None:
    if name not in FILTERS:
        raise FicClaimError(f"There is no filter {name!r}. Use {', '.join(FILTERS)}.")
    if prompt and not suits(name, prompt):
        raise FicClaimError(f"{prompt.name} is a dialogue with no last paragraph. Use the filter {PRIMARY_SUMMARY}.")


def filter_evidence(
    name: str, generated: Sequence[Evidence], llm: LLM, secondary_llm: LLM | None = None, sample: int = 0
) -> list[Evidence]:
    """Copies of `generated`, each with its `text` filtered."""
    check_filter(name)
    filtered = deepcopy(list(generated))
    usable = [evidence for evidence in filtered if not evidence.error]
    if name == LAST_PARAGRAPH:
        texts = [re.split(r"\n\s*\n", evidence.text.strip())[-1] for evidence in usable]
    elif name in (PRIMARY_SUMMARY, SECONDARY_SUMMARY):
        writer, speaker = (llm, PRIMARY) if name == PRIMARY_SUMMARY else (secondary_llm or llm, SECONDARY)
        requests = [(evidence, _summary_request(evidence, speaker)) for evidence in usable]
        texts = ask(writer, speaker, requests, TOKENS_FOR_A_SUMMARY, "Summarising evidence", sample)
    else:
        return filtered
    for evidence, text in zip(usable, texts, strict=True):
        evidence.text = text
    return filtered


class EvidenceWriter:
    """Stages 1 and 2 together."""

    def __init__(self, generator: EvidenceGenerator, filter: str = DEFAULT_FILTER) -> None:
        check_filter(filter, generator.prompt)
        self.generator, self.filter = generator, filter

    def write(
        self, claims: Sequence[str], passages: Sequence[Sequence[str]] | None = None, sample: int = 0
    ) -> list[Evidence]:
        generated = self.generator.generate(claims, passages, sample)
        return filter_evidence(self.filter, generated, self.generator.llm, self.generator.secondary_llm, sample)


def _summary_request(evidence: Evidence, speaker: str) -> Conversation:
    if speaker == PRIMARY and evidence.conversation:
        return with_user_text(evidence.conversation, _SUMMARISE_CONVERSATION)
    return f"<text>\n{evidence.text}\n</text>\n\n{_SUMMARISE_TEXT}"
