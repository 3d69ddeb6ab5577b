"""Joins a PDF's lines, deciding for each hyphen at a line's end whether the author or the typesetter put it there."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

_HEAD = re.compile(r"([^\W\d_]{1,40})-$")
_TAIL = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ENDINGS = frozenset("able ally ful fully ing ingly ings ish less ment ness ted".split())


class LineJoiner:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def ending(self, line: str, following: str) -> str:
        """`line` as it reads before `following`, with the space that parts them, if any."""
        if line.endswith("\xad"):
            return line[:-1]
        if parts := _broken_word(line, following):
            return line if self._keeps_hyphen(*parts) else line[:-1]
        touches_dash = re.search(r"\S[-—–]$", line[-2:]) or re.match(r"—\S", following)
        return line if touches_dash else line + " "

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        if tail[0].isupper() and not head.isupper():
            return True
        is_name = head.istitle()
        head, tail = head.lower(), tail.lower()
        if (head, tail) in self._compounds:
            return True
        if head + tail in self._words:
            return False
        if not self._typesetter_hyphenates and len(self._breaks) >= 10:
            return True
        if is_name or min(len(head), len(tail)) < 3 or tail in _ENDINGS or self._is_word(head + tail):
            return False
        return self._is_word(head) and (self._is_word(tail) or self._is_word(tail.removesuffix("ed")))

    def _is_word(self, word: str) -> bool:
        from textblob.en import spelling

        return word in self._words or word in spelling

    @cached_property
    def _breaks(self) -> list[tuple[str, str]]:
        return [parts for pair in pairwise(self._lines) if (parts := _broken_word(*pair))]

    @cached_property
    def _typesetter_hyphenates(self) -> bool:
        return sum((head + tail).lower() in self._words for head, tail in self._breaks) > 0.2 * len(self._breaks)

    @cached_property
    def _vocabulary(self) -> set[str]:
        """The words that the document spells out whole, so not the halves at a break."""
        vocabulary: set[str] = set()
        for before, line in pairwise(["", *self._lines]):
            words = _WORD.findall(line.lower())
            vocabulary.update(words[before.endswith("-") : len(words) - line.endswith("-")])
        return vocabulary

    @cached_property
    def _words(self) -> set[str]:
        return {part for word in self._vocabulary for part in word.split("-")}

    @cached_property
    def _compounds(self) -> set[tuple[str, str]]:
        return {pair for word in self._vocabulary for pair in pairwise(word.split("-"))}


def _broken_word(line: str, following: str) -> tuple[str, str] | None:
    head, tail = _HEAD.search(line[-41:]), _TAIL.match(following)
    return (head[1], tail[0]) if head and tail else None
