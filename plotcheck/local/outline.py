"""Sentences in a form that patterns can read: lower-case words, with `@0`, `@1` for whoever is meant."""

import re
from dataclasses import dataclass
from functools import cached_property

from ficclaim_core.text.lexicon import TENS, UNITS, spelled_value
from plotcheck.local.story import Story

NUMBER = rf"(?:\d{{1,3}}|(?:{'|'.join(TENS)})(?:[- ](?:{'|'.join(UNITS[1:10])}))?|{'|'.join(reversed(UNITS))})"
WHO = r"@(?P<who>\d+)"

# With one of these words, a sentence may be a wish, a guess, a comparison or a lie rather than a fact.
_UNSURE = re.compile(
    r"\b(?:if|unless|would|could|might|should|perhaps|maybe|wish\w*|dream\w*|imagin\w+|pretend\w*|suppos\w+|thought|"
    r"believ\w+|fear\w*|seem\w*|rumou?r\w*|lied|claim\w*|disguis\w+|as though|whether)\b|\?"
)
_POSSESSIVES = frozenset(("his", "my"))
_OWNED_TAGS = ("JJ", "NN", "CD", "VBN", "VBG")


def number_value(text: str) -> int:
    return int(text) if text.isdigit() else spelled_value(text)


@dataclass
class Outline:
    index: int
    words: list[str]
    spoken: list[bool]
    people: list[str | None]
    """Who each `@n` is, or None for a pronoun that could mean someone else."""

    @cached_property
    def text(self) -> str:
        return " ".join(self.words)

    @cached_property
    def is_unsure(self) -> bool:
        return bool(_UNSURE.search(self.text))

    def who(self, match: re.Match[str], group: str = "who") -> str | None:
        return self.people[int(match[group])]

    def is_spoken(self, match: re.Match[str]) -> bool:
        return self.spoken[self.text.count(" ", 0, match.start())]


def outline_story(story: Story) -> list[Outline]:
    return [_outline(story, index) for index in range(len(story))]


def _outline(story: Story, index: int) -> Outline:
    tokens, outline = story.tokens[index], Outline(index, [], [], [])
    mentions = {m.first: m for m in story.cast.mentions[index] if m.is_pronoun or m.is_name}
    position = 0
    while position < len(tokens):
        token, mention = tokens[position], mentions.get(position)
        words = [token.text.lower()]
        if mention is not None:
            words = [f"@{len(outline.people)}"]
            outline.people.append(mention.entity if mention.confidence >= 0.75 else None)
            next_tag = tokens[position + 1].tag if position + 1 < len(tokens) else ""
            if token.lemma in _POSSESSIVES or (token.lemma == "her" and next_tag.startswith(_OWNED_TAGS)):
                words.append("'s")
        outline.words += words
        outline.spoken += [story.spoken[index][position]] * len(words)
        position = position + 1 if mention is None else mention.last
    return outline
