"""Sentences in a form that patterns can read: lower-case words, with `@0`, `@1` for whoever is meant.

"Her brother's tall" becomes `@0 's brother@1 is tall`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ficclaim_core.text.cast import Mention
from ficclaim_core.text.lexicon import ANY_DIGIT, ANY_TEN, UNITS, spelled_value, words
from ficclaim_core.text.tagging import Token

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story

NUMBER = (
    rf"(?:\d{{1,3}}|(?:{ANY_DIGIT})-and-(?:{ANY_TEN})|(?:{ANY_TEN})(?:[- ](?:{ANY_DIGIT}))?"
    rf"|{'|'.join(reversed(UNITS))})(?!\w)"
)
YEAR = r"(?:1\d|2[0-4])\d\d(?!\w)"
WHO = r"(?<!\S)[^\s@]*+@(?P<who>\d+)"
_NO_PREPOSITION = "".join(rf"(?<!\b{word} )" for word in "of with to for in at from about like".split())
SUBJECT = rf"(?<!\S)(?=[^\s@]*+@){_NO_PREPOSITION}{WHO}(?: , who)?"
IS = r"(?:was|is|am|are|were|had been|has been|have been)(?: (?:now|only|just|then|still|already|also|once|barely))*"

# After one of these words, the rest of a sentence may be a wish, a guess, a comparison or a lie.
_UNSURE = re.compile(
    r"\b(?:if|unless|would|could|might|should|perhaps|maybe|wish\w*|dream\w*|imagin\w+|pretend\w*|suppos\w+|thought|"
    r"think\w*|believ\w+|fear\w*|seem\w*|rumou?r\w*|lied|claim\w*|disguis\w+|as "
    r"though|whether|will|expect\w*|hope\w*)\b"
)
_DENIALS = words("not no never neither nor without")
_POSSESSIVES = words("his my your")
_OWNED_TAGS = ("JJ", "NN", "CD", "VBN", "VBG")
_FULL_FORMS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "n't": "not"}


class StoryFact(NamedTuple):
    sentence: int
    owner: str
    """An entity of the cast, or a thing: `the van`, `Mara's ring`."""
    attribute: str
    value: str
    is_spoken: bool
    confidence: float
    """That the fact is about `owner`."""
    is_thing: bool = False
    """Whether the owner is a thing that has no name."""


def is_character(story: "Story", mention: Mention) -> bool:
    """Whoever is mentioned and has no name, as the narrator may not, is one."""
    entity = story.cast.entities.get(mention.entity)
    return entity is None or entity.is_character


def number_value(text: str) -> int:
    return int(text) if text.isdigit() else spelled_value(text)


@dataclass
class Outline:
    index: int
    sentence: str
    words: list[str] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)
    """For each word. That of a name spans the whole name."""
    spoken: list[bool] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    """Who each `@n` is."""

    @classmethod
    def of(
        cls, index: int, sentence: str, tokens: Sequence[Token], spoken: Sequence[bool], mentions: Sequence[Mention]
    ) -> "Outline":
        outline, starting, position = cls(index, sentence), {mention.first: mention for mention in mentions}, 0
        while position < len(tokens):
            token, mention = tokens[position], starting.get(position)
            last = mention.last if mention else position + 1
            next_tag = tokens[last].tag if last < len(tokens) else ""
            new = [_full_form(token, next_tag)]
            if mention:
                noun = "" if mention.is_name or mention.is_pronoun else new[0]
                new = [f"{noun}@{len(outline.mentions)}"]
                outline.mentions.append(mention)
                if token.lemma in _POSSESSIVES or (token.lemma == "her" and next_tag.startswith(_OWNED_TAGS)):
                    new.append("'s")
            outline.words += new
            outline.tokens += [token._replace(end=tokens[last - 1].end)] * len(new)
            outline.spoken += [spoken[position]] * len(new)
            position = last
        return outline

    @cached_property
    def text(self) -> str:
        return " ".join(self.words)

    def word_at(self, offset: int) -> int:
        return self.text.count(" ", 0, offset)

    def who(self, match: re.Match[str], group: str = "who") -> Mention:
        return self.mentions[int(match[group])]

    def mention_of(self, word: int) -> Mention | None:
        number = self.words[word].partition("@")[2] if self.words[word] != "@" else ""
        return self.mentions[int(number)] if number else None

    def is_spoken(self, match: re.Match[str]) -> bool:
        return self.spoken[self.word_at(match.start())]

    def written(self, first: int, last: int) -> str:
        """The story's own spelling of words `first` up to `last`."""
        return self.sentence[self.tokens[first].start : self.tokens[last - 1].end]

    def asserts(self, word: int) -> bool:
        """Whether the sentence states what it says at this word, and does not ask, deny or suppose it."""
        ending = next((later for later in self.words[word:] if later in '.!?"'), "")
        is_denied = not _DENIALS.isdisjoint(self.words[max(0, word - 3) : word])
        return ending != "?" and not is_denied and not _UNSURE.search(" ".join(self.words[:word]))

    def fact(self, word: int, owner: Mention, attribute: str, value: str, confidence: float = 1.0) -> StoryFact:
        return StoryFact(self.index, owner.entity, attribute, value, self.spoken[word], owner.confidence * confidence)


def _full_form(token: Token, next_tag: str) -> str:
    word = token.text.lower().replace("’", "'")
    if word == "'s" and token.tag == "VBZ":
        return "is"
    if word == "'d":
        return "would" if next_tag in ("VB", "VBP") else "had"
    return _FULL_FORMS.get(word, word)
