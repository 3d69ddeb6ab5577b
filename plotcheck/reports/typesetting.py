"""A document as its reader sees it: in paragraphs, with its italics, and without its format's marks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from ficclaim_core.text.document import Document
from ficclaim_core.text.sentences import Bounds, split_paragraphs
from ficclaim_core.text.wording import Markup
from plotcheck.reports.places import is_plain_text

_EMPHASIS = re.compile(r"\*+|_+")


class StyledRun(NamedTuple):
    start: int
    end: int
    text: str
    italic: bool
    bold: bool


class TypesetText:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._has_marks = is_plain_text(document)

    @cached_property
    def paragraphs(self) -> list[Bounds]:
        """What was checked, with the headings, the scene breaks and any other words between."""
        document = self.document
        known = {(paragraph.start, paragraph.end) for paragraph in document.paragraphs or ()}
        known |= {(heading.start, heading.end) for heading in document.headings}
        ordered = sorted(known | set(document.scene_breaks))
        length = len(document.text)
        between = [
            (gap + start, gap + end)
            for (_, gap), (following, _) in pairwise([(0, 0), *ordered, (length, length)])
            if any(map(str.isalnum, document.text[gap:following]))
            for start, end in split_paragraphs(document.text[gap:following])
        ]
        return sorted([*ordered, *between])

    def overlapping(self, start: int, end: int) -> range:
        """The numbers of the paragraphs that hold some of the text from `start` to `end`."""
        return _overlapping(self.paragraphs, start, end)

    def runs(self, start: int, end: int, cuts: Iterable[int] = (), keep_markup: bool = False) -> Iterator[StyledRun]:
        """The text from `start` to `end`, in runs that are each of one style and lie across none of `cuts`.

        Marks of emphasis always give way to the style. With `keep_markup`, the format's other marks stay.
        """
        text, around = self.document.text, self.overlapping(start, end)
        # Italics may open in an earlier sentence of the paragraph.
        low, high = (self.paragraphs[around[0]][0], self.paragraphs[around[-1]][1]) if around else (start, end)
        markup = [self.document.markup[index] for index in _overlapping(self.document.markup, low, high)]
        marks, italics, bolds = _emphasis(text, low, high, markup) if self._has_marks else ([], [], [])
        italics += [self.document.italics[index] for index in _overlapping(self.document.italics, start, end)]
        hidden = sorted(marks if keep_markup else [*markup, *marks])
        bounds = [*((mark.start, mark.end) for mark in hidden), *italics, *bolds]
        edges = {*cuts, *(edge for each in bounds for edge in each)}
        for left, right in pairwise(sorted({start, end, *(edge for edge in edges if start < edge < end)})):
            mark = next((hidden[index] for index in _overlapping(hidden, left, right)), None)
            if shown := text[left:right] if mark is None else mark.reads * (mark.start == left):
                italic, bold = (any(begin <= left < stop for begin, stop in each) for each in (italics, bolds))
                yield StyledRun(left, right, shown, italic, bold)


def _overlapping(ordered: Sequence[Bounds] | Sequence[Markup], start: int, end: int) -> range:
    return range(bisect_right(ordered, start, key=itemgetter(1)), bisect_left(ordered, end, key=itemgetter(0)))


def _emphasis(text: str, start: int, end: int, markup: list[Markup]) -> tuple[list[Markup], list[Bounds], list[Bounds]]:
    """The asterisks and underscores that pair up, and what they put in italics and in bold."""
    marks, italics, bolds = [], [], []
    opened: list[Bounds] = []
    for match in _EMPHASIS.finditer(text, start, end):
        left, right = match.span()
        if _overlapping(markup, left, right):
            continue
        before, after = text[left - 1] if left > start else " ", text[right] if right < end else " "
        closes = not before.isspace() and not after.isalnum()
        while closes and left < right and opened and text[opened[-1][0]] == text[left]:
            begin, stop = opened.pop()
            size = min(stop - begin, right - left)
            marks += [Markup(stop - size, stop), Markup(left, left + size)]
            italics += [(stop, left)] * (size % 2)
            bolds += [(stop, left)] * (size > 1)
            opened += [(begin, stop - size)] * (stop - size > begin)
            left += size
        if left == match.start() and not after.isspace() and not before.isalnum():
            opened.append((left, right))
    return marks, italics, bolds
