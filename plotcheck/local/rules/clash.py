"""What the rules read, and what they find."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from ficclaim_core.text.facts import StoryFact
from ficclaim_core.text.story import Story

SURE = 0.7
"""The least confidence in a fact's owner on which a rule acts."""


class Clash(NamedTuple):
    earlier: int
    later: int
    kind: str
    explanation: str
    mend: tuple[str, str] | None = None
    """A word of the later sentence, and the word that would agree with the earlier one."""


class Reading:
    def __init__(self, story: Story) -> None:
        self.story, self.outlines = story, story.outlines
        self._matches: dict[re.Pattern[str], list[int]] = {}

    def narrated(self, *attributes: str) -> list[list[StoryFact]]:
        """The facts about named people, by person and attribute. Characters may lie, so speech is left out."""
        groups, entities = defaultdict(list), self.story.cast.entities
        for fact in self.story.facts:
            is_named = fact.owner in entities or fact.owner == self.story.narrators[fact.sentence]
            if fact.attribute in attributes and is_named and not fact.is_spoken and fact.confidence >= SURE:
                groups[fact.owner, fact.attribute].append(fact)
        return list(groups.values())

    def matching(self, pattern: re.Pattern[str], first: int, last: int) -> list[int]:
        """The sentences from `first` to `last`, both included, whose outline matches."""
        if pattern not in self._matches:
            self._matches[pattern] = [outline.index for outline in self.outlines if pattern.search(outline.text)]
        matches = self._matches[pattern]
        return matches[bisect_left(matches, first) : bisect_left(matches, last + 1)]

    def says(self, pattern: re.Pattern[str], first: int, last: int, about: str | None = None) -> bool:
        """Whether a sentence from `first` to `last`, both included, matches.

        A book holds every word somewhere, so `about` counts only those that mention someone, or follow one that does.
        """
        mentions = self.story.cast.mentions
        return any(
            about is None or any(mention.entity == about for mention in mentions[index] + mentions[max(0, index - 1)])
            for index in self.matching(pattern, first, last)
        )


def capitalised(name: str) -> str:
    return name[0].upper() + name[1:]
