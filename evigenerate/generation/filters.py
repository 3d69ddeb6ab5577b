"""Stage 2: generated evidence is cut down to what matters."""

import re
from collections.abc import Sequence
from copy import deepcopy
from itertools import filterfalse, takewhile

from evigenerate.generation.evidence import PRIMARY, SECONDARY, Evidence, EvidenceGenerator, ask, with_user_text
from evigenerate.generation.prompts import Prompt
from evigenerate.text import content_words, readable
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Conversation
from ficclaim_core.text.sentences import split_sentences

LAST_PARAGRAPH, PRIMARY_SUMMARY, SECONDARY_SUMMARY = "last-paragraph", "primary-summary", "secondary-summary"
FILTERS = (LAST_PARAGRAPH, PRIMARY_SUMMARY, SECONDARY_SUMMARY, "none")
DEFAULT_FILTER = PRIMARY_SUMMARY
TOKENS_FOR_A_SUMMARY = 200

_NUMBERING = re.compile(r"^\W*\d{1,2}[.)] ")
_LABEL = re.compile(r"[\W\d]*(?:(?P<claim>claim|statement)|entit(?:y|ies)|hints?|facts?|answer|summary)[\s\d*]*:", re.I)
_BARE_VERDICT = re.compile(r"\W*(?:(?:the|this|that) (?:claim|statement) is )?(?:true|false|(?:in)?correct)\W*", re.I)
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
    """Copies of `generated`, each with its `text` filtered, and with no echo of the prompt left in it.

    Args:
        name: One of `FILTERS`.
        generated: From an `EvidenceGenerator`.
        llm: Writes a primary summary.
        secondary_llm: Writes a secondary summary. By default it is `llm`.
        sample: 0 is greedy, and any other number a seed.
    """
    check_filter(name)
    filtered = deepcopy(list(generated))
    usable = [evidence for evidence in filtered if not evidence.error]
    if name == LAST_PARAGRAPH:
        texts = [re.split(r"\n\s*\n", _without_echoes(evidence.text, evidence))[-1] for evidence in usable]
    elif name in (PRIMARY_SUMMARY, SECONDARY_SUMMARY):
        writer, speaker = (llm, PRIMARY) if name == PRIMARY_SUMMARY else (secondary_llm or llm, SECONDARY)
        requests = [(evidence, _summary_request(evidence, speaker)) for evidence in usable]
        texts = ask(writer, speaker, requests, TOKENS_FOR_A_SUMMARY, "Summarising evidence", sample)
    else:
        texts = [evidence.text for evidence in usable]
    for evidence, text in zip(usable, texts, strict=True):
        evidence.text = _without_echoes(text, evidence)
    return filtered


class EvidenceWriter:
    """Stages 1 and 2 together: what `generator` writes goes through `filter`, one of `FILTERS`."""

    def __init__(self, generator: EvidenceGenerator, filter: str = DEFAULT_FILTER) -> None:
        check_filter(filter, generator.prompt)
        self.generator, self.filter = generator, filter

    def write(
        self, claims: Sequence[str], passages: Sequence[Sequence[str]] | None = None, sample: int = 0
    ) -> list[Evidence]:
        generated = self.generator.generate(claims, passages, sample)
        return filter_evidence(self.filter, generated, self.generator.llm, self.generator.secondary_llm, sample)


def _without_echoes(text: str, evidence: Evidence) -> str:
    """A verifier would take the claim, said back to it, for support. A bare verdict states no fact."""
    opening = [each["content"] for each in takewhile(lambda each: each["role"] != "assistant", evidence.conversation)]
    prompt = _bare_words(
        " ".join([evidence.claim, *evidence.hints, *opening, _SUMMARISE_CONVERSATION, _SUMMARISE_TEXT])
    )

    def is_echo(sentence: str) -> bool:
        if _BARE_VERDICT.fullmatch(sentence):
            return True
        label = _LABEL.match(sentence)
        if label and (label["claim"] or content_words(sentence[label.end() :]) <= content_words(evidence.claim)):
            return True
        quotes = map(_bare_words, re.findall('"([^"]+)"', readable(sentence)))
        return _bare_words(_NUMBERING.sub("", sentence)) in prompt or _bare_words(evidence.claim) in quotes

    lines = []
    for line in text.splitlines():
        sentences = [line[start:end] for start, end in split_sentences(line)]
        kept = list(filterfalse(is_echo, sentences))
        if kept or not sentences:
            lines.append(line if kept == sentences else " ".join(kept))
    return "\n".join(lines).strip()


def _bare_words(text: str) -> str:
    return "".join(f" {word}" for word in re.findall(r"\w+", readable(text).lower())) + " "


def _summary_request(evidence: Evidence, speaker: str) -> Conversation:
    if speaker == PRIMARY and evidence.conversation:
        return with_user_text(evidence.conversation, _SUMMARISE_CONVERSATION)
    return f"<text>\n{evidence.text}\n</text>\n\n{_SUMMARISE_TEXT}"
