"""Prompts: instructions from the files in `prompts/`, and the manuscript as numbered sentences."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from string import Template

from ficclaim_core.llm import Message
from ficclaim_core.text.document import Sentence, plain

GAP = "[…]"
_CLOSING_TAG = re.compile(r"<(?=\s*/?\s*(?:manuscript|preceding|notes|suspicions)\s*>)", re.IGNORECASE)
_REMINDER = "Reply with the JSON alone."


@cache
def instructions(name: str, **values: str) -> str:
    return Template(_read(name)).substitute(errors=_read("errors"), finding=_read("finding"), **values)


def conversation(name: str, *parts: str) -> list[Message]:
    """Our words are the system's and the author's are the user's, so that a model can tell which to obey.

    The system's message never varies within a stage, so a provider's cache can hold it.
    """
    material = "\n\n".join([*filter(None, parts), _REMINDER])
    return [{"role": "system", "content": instructions(name)}, {"role": "user", "content": material}]


def fenced(tag: str, text: str) -> str:
    """`text` between tags that nothing in it can close."""
    return f"<{tag}>\n{_CLOSING_TAG.sub('‹', text)}\n</{tag}>" if text else ""


def numbered(sentences: Sequence[Sentence], shown: Sequence[int], first_number: int = 1) -> str:
    """The `shown` sentences, counted. It holds no file name or offset, so moving the text changes nothing."""
    pieces = []
    for place, index in enumerate(shown):
        previous = shown[place - 1] if place else None
        if previous is not None and previous != index - 1:
            pieces.append(f"\n{GAP}\n")
        before = None if previous is None else sentences[previous]
        pieces.append(labelled(sentences[index], before, first_number + place))
    return re.sub(r"\n\s+", "\n", "".join(pieces)).strip()


def labelled(sentence: Sentence, previous: Sentence | None, number: int) -> str:
    """One sentence with its number, after whatever parts it from the one before."""
    span, opening = sentence.span, " "
    is_new_file = previous is not None and (previous.span.file != span.file or previous.span.start >= span.start)
    if previous is None or is_new_file or previous.paragraph != sentence.paragraph:
        opening = "\n(The next file begins.)\n" if is_new_file else "\n"
    if span.chapter and (previous is None or is_new_file or previous.span.chapter != span.chapter):
        opening = f"{opening.rstrip()}\n# {plain(span.chapter)[:80]}\n"
    speaker = f"{plain(sentence.speaker)}: " if sentence.speaker else ""
    return f"{opening}[{number}] {speaker}{sentence.text}"


def _read(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.txt").read_text("utf-8").strip()
