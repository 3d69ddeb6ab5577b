"""For formats that are plain text with marks in it, whose offsets refer to the decoded file."""

import re
from collections.abc import Iterator

from ficclaim_core.readers.draft import Block, Draft
from ficclaim_core.readers.limits import count_words
from ficclaim_core.text.document import LeftOut
from ficclaim_core.text.wording import Markup


class MarkedText:
    """Collects a text's markup. `masked` is the text with what `mask` has hidden turned to spaces."""

    def __init__(self, text: str) -> None:
        self.text = self.masked = text
        self._markup: list[Markup] = []
        self._left_out: list[LeftOut] = []
        self._masks: list[tuple[int, int]] = []

    def hide(self, start: int, end: int, reads: str = "", reason: str | None = None) -> None:
        self._markup.append(Markup(start, end, reads))
        self._masks.append((start, end))
        if reason and (words := count_words(self.masked[start:end])):
            self._left_out.append(LeftOut(reason, words, start, end))

    def hide_between(self, opener: str, closer: str, reason: str) -> None:
        """Hides every closed pair. An opener that is never closed stays text."""
        start = self.masked.find(opener)
        while start >= 0 and (end := self.masked.find(closer, start + len(opener))) >= 0:
            self.hide(start, end + len(closer), reason=reason)
            start = self.masked.find(opener, end + len(closer))
        self.mask()

    def hide_matches(self, pattern: re.Pattern[str], reason: str) -> None:
        for match in pattern.finditer(self.masked):
            self.hide(*match.span(), reason=reason)
        self.mask()

    def mask(self) -> None:
        parts, done = [], 0
        for start, end in sorted(self._masks):
            if end > done:
                parts += [self.masked[done:start], " " * (end - max(start, done))]
                done = end
        self.masked, self._masks = "".join(parts) + self.masked[done:], []

    def lines(self) -> Iterator[tuple[int, str]]:
        """Where each line of `masked` starts, and the line without its end."""
        for match in re.finditer(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)", self.masked):
            yield match.start(), match[1]

    def draft(self, blocks: list[Block], *, guess_headings: bool = True) -> Draft:
        outermost: list[Markup] = []
        for mark in sorted(self._markup, key=lambda mark: (mark.start, -mark.end)):
            if mark.end > mark.start and (not outermost or mark.start >= outermost[-1].end):
                outermost.append(mark)
        left_out = sorted(self._left_out, key=lambda one: one.start or 0)
        return Draft(self.text, blocks, left_out, outermost, guess_headings=guess_headings)


def trimmed(start: int, line: str) -> tuple[int, int]:
    """The bounds of `line`, which begins at `start`, without the white space around it."""
    return start + len(line) - len(line.lstrip()), start + len(line.rstrip())
