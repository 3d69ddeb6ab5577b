"""Turns away what an LLM offers as a negation but is none."""

import re
from collections.abc import Sequence
from enum import StrEnum

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Problem, Reply
from ficclaim_core.text.tagging import tag_sentence

LEAST_SHARED_WORDS = 0.5
_CLOSED = re.compile(r"[.!?…:—-][\"'”’)*_ ]*$")
_CHAT = re.compile(r"(?i)\b(?:negat(?:e|ed|ion)|sentence|as an ai|i apologi[sz]e)\b")
_ASIDE = re.compile(r"[.!?:]+[\"')*_]*\s+(?=\S)|[(\[]")


class Rejection(StrEnum):
    DECLINED = "no negation"
    UNCHANGED = "unchanged"
    CUT_OFF = "cut off"
    OFF_TOPIC = "off topic"
    FAILED = "refused or empty"


def require_answers(replies: Sequence[Reply]) -> None:
    """Going on without a reply that the server failed to give would make the rows depend on the network."""
    if lost := [reply for reply in replies if reply.problem is Problem.UNAVAILABLE]:
        raise FicClaimError(f"{len(lost)} requests failed: {lost[0].reason}. Run the same command again to go on.")


def fault_of(sentence: str, negation: str) -> Rejection | None:
    """Why `negation` cannot stand for the opposite of `sentence`, as far as its form shows."""
    old, new = _lemmas(sentence), _lemmas(negation)
    if old == new:
        return Rejection.UNCHANGED
    shared = len(set(old) & set(new))
    chats = _CHAT.search(negation) and not _CHAT.search(sentence)
    if (
        not new
        or chats
        or len(new) > 1.5 * len(old) + 5
        or shared < LEAST_SHARED_WORDS * min(len(set(old)), len(set(new)))
    ):
        return Rejection.OFF_TOPIC
    if (_CLOSED.search(sentence) and not _CLOSED.search(negation)) or len(new) < 0.6 * len(old) - 1:
        return Rejection.CUT_OFF
    return Rejection.OFF_TOPIC if _asides(negation) > _asides(sentence) else None


def _asides(text: str) -> int:
    """A greeting before a sentence, or a remark after it, adds one of these marks."""
    return len(_ASIDE.findall(text))


def _lemmas(sentence: str) -> list[str]:
    return [token.lemma for token in tag_sentence(sentence) if any(map(str.isalnum, token.text))]
