"""From suspect pairs of sentences to findings: one for each contradiction, however many pairs it upsets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from plotcheck.findings import Finding
from plotcheck.local.story import ATTRIBUTE_WORDS, Story

MOST_EVIDENCE = 3
# A second pair adds its sentence to a finding only when it is at least this share as sure as the first.
SUPPORTING_SHARE = 0.4

_SUBJECTS = {
    "appearance": ("how someone looks", ("colour", "build", "hair", "clothes", "age")),
    "name": ("what someone or something is called", ()),
    "kinship": ("how people are related, or who someone is", ("family", "marriage", "work")),
    "number": ("a number or an age", ()),
    "time": ("when something happens, or how long it takes", ("weekday", "season", "daytime", "weather")),
    "place": ("where something is or happens", ("whereabouts", "room", "land")),
    "object": ("what an object is like, or what became of it", ("material", "colour", "weapon", "travel", "drink")),
    "presence": ("who is alive or present", ()),
    "knowledge": ("what someone knows or can do", ()),
    "event": ("what happened", ("weapon", "travel")),
    "other": ("a fact of the story", ()),
}
_TIME_ATTRIBUTES = ("weekday", "season", "daytime", "weather", "duration")


class Suspicion(NamedTuple):
    confidence: float
    earlier: int
    later: int
    kind: str
    explanation: str | None = None
    mend: tuple[str, str] | None = None
    """A word of the later sentence, and the word that would agree with the earlier one."""


def to_findings(story: Story, suspicions: Iterable[Suspicion]) -> list[Finding]:
    """In reading order. The surest pair leads a finding, and pairs that share a sentence with it support it."""
    leaders: dict[int, list[Suspicion]] = defaultdict(list)
    evidence: dict[Suspicion, list[int]] = {}
    for one in sorted(suspicions, key=lambda one: (-one.confidence, one.later, one.earlier)):
        leader = next((other for other in leaders[one.later] + leaders[one.earlier] if _is_same(one, other)), None)
        if leader is None:
            evidence[one] = [one.earlier]
            leaders[one.earlier].append(one)
            leaders[one.later].append(one)
        elif one.confidence >= SUPPORTING_SHARE * leader.confidence:
            evidence[leader] += [i for i in (one.earlier, one.later) if i not in (leader.later, *evidence[leader])]
    return [
        Finding(
            one.kind,
            round(one.confidence, 3),
            one.explanation or _explain(story, one),
            _suggest(story, one),
            story.sentences[one.later].span,
            tuple(story.sentences[index].span for index in evidence[one][:MOST_EVIDENCE]),
        )
        for one in sorted(evidence, key=lambda one: (one.later, one.earlier))
    ]


def likely_kind(guess: str, earlier: set[str], later: set[str]) -> str:
    """The judge's guess at the kind, mended where the two sentences' words show its usual confusions."""

    def speak_of(words: set[str], *attributes: str) -> bool:
        return any(words & ATTRIBUTE_WORDS[attribute] for attribute in attributes)

    is_about_family = speak_of(earlier, "family", "marriage") and speak_of(later - earlier, "family", "marriage")
    if is_about_family and guess != "name":
        return "kinship"
    if guess == "appearance" and not speak_of(both := earlier | later, "hair", "face", "limb", "clothes"):
        return "object" if speak_of(both, "material") or not speak_of(both, "build", "age") else guess
    has_both = speak_of(earlier, *_TIME_ATTRIBUTES) and speak_of(later, *_TIME_ATTRIBUTES)
    return "other" if guess == "time" and not has_both else guess


def _is_same(one: Suspicion, leader: Suspicion) -> bool:
    """One sentence may set up several facts, so sharing only the evidence takes a shared kind too."""
    if one.explanation and leader.explanation:
        return one.explanation == leader.explanation
    return leader.later == one.later or one.kind == leader.kind


def _explain(story: Story, one: Suspicion) -> str:
    subject, attributes = _SUBJECTS[one.kind]
    sides = [story.content_words(index) for index in (one.earlier, one.later)]
    for attribute in attributes:
        earlier, later = (words & ATTRIBUTE_WORDS[attribute] for words in sides)
        if len(earlier - later) == len(later - earlier) == 1:
            subject += f": compare “{min(earlier - later)}” with “{min(later - earlier)}”"
            break
    return f"These sentences seem to disagree about {subject}."


def _suggest(story: Story, one: Suspicion) -> str | None:
    if one.mend is None:
        return None
    wrong, right = one.mend
    quote = story.sentences[one.later].span.quote
    matches = list(re.finditer(rf"\b{re.escape(wrong)}\b", quote, re.IGNORECASE))
    if len(matches) != 1:
        return None
    right = right[0].upper() + right[1:] if matches[0][0][0].isupper() else right
    return quote[: matches[0].start()] + right + quote[matches[0].end() :]
