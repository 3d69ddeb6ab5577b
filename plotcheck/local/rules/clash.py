"""What the rules read, and what they find."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from plotcheck.local.outline import outline_story
from plotcheck.local.statements import Statement, read_statements
from plotcheck.local.story import Story


class Clash(NamedTuple):
    earlier: int
    later: int
    kind: str
    explanation: str
    mend: tuple[str, str] | None = None
    """A word of the later sentence, and the word that would agree with the earlier one."""


class Reading:
    def __init__(self, story: Story) -> None:
        self.story = story
        self.outlines = outline_story(story)
        self._statements = [statement for outline in self.outlines for statement in read_statements(outline)]
        self._matches: dict[re.Pattern[str], list[int]] = {}

    def narrated(self, *attributes: str) -> list[list[Statement]]:
        """The narrator's statements, grouped by person and attribute. Characters may lie, so speech is left out."""
        groups = defaultdict(list)
        for statement in self._statements:
            if statement.attribute in attributes and not statement.is_spoken:
                groups[statement.entity, statement.attribute].append(statement)
        return list(groups.values())

    def says(self, pattern: re.Pattern[str], first: int, last: int, about: str | None = None) -> bool:
        """Whether a sentence from `first` to `last`, both included, matches.

        A book holds every word somewhere, so `about` counts only those that mention someone, or follow one that does.
        """
        if pattern not in self._matches:
            self._matches[pattern] = [outline.index for outline in self.outlines if pattern.search(outline.text)]
        matches = self._matches[pattern]
        return any(
            about is None or about in self.story.entities(index) | self.story.entities(max(0, index - 1))
            for index in matches[bisect_left(matches, first) : bisect_left(matches, last + 1)]
        )


def possessive(name: str) -> str:
    return f"{name[0].upper()}{name[1:]}'s"
