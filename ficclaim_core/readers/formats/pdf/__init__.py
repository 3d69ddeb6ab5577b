"""PDFs with a text layer. A PDF has no paragraphs, so they are rebuilt from gaps, indents and short lines."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, zip_longest

from ficclaim_core.readers import draft
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.readers.formats.pdf.hyphens import LineJoiner
from ficclaim_core.readers.formats.pdf.lines import SMALL_TYPE, Line, pages_of
from ficclaim_core.readers.formats.pdf.margins import footnotes, running_heads
from ficclaim_core.text.lines import (
    LONGEST_HEADING,
    is_chapter_line,
    is_dateline,
    is_prose,
    is_scene_break,
    is_title,
    numbered,
)

_CLOSED = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)[.!?…:—][\"'”’)\s]*$")


def read_pdf(data: bytes, name: str) -> Draft:
    pages, scanned = pages_of(data, name)
    writer = DraftWriter(name)
    size = Counter(round(line.size, 1) for page in pages for line in page for _ in line.text[::10]).most_common(1)[0][0]
    pitch = _pitch(pages, size)
    pages = _without(pages, running_heads(pages, size, pitch), draft.RUNNING_HEADS, writer)
    notes = [line for page in pages for line in footnotes(page, size, pitch)]
    pages = _without(pages, notes, draft.FOOTNOTES, writer)

    lines = [line for page in pages for line in page]
    layout, joiner = _Layout(lines, size, pitch), LineJoiner([line.text for line in lines])
    page_starts: list[int] = []
    for line, following in zip_longest(lines, lines[1:]):
        page_starts += [writer.length] * (line.page + 1 - len(page_starts))
        if following is None or layout.parts(line, following):
            writer.add(line.text)
            is_large = line.size * SMALL_TYPE > size and len(line.text) <= LONGEST_HEADING
            writer.end_paragraph(heading=is_large and not is_prose(line.text))
        else:
            writer.add(joiner.ending(line.text, following.text))
    writer.omit_named("pages that are only pictures", [str(page) for page in scanned])
    result = writer.finish()
    result.page_starts = page_starts
    return result


def _without(pages: list[list[Line]], lines: list[Line], reason: str, writer: DraftWriter) -> list[list[Line]]:
    writer.omit(reason, " ".join(line.text for line in lines))
    dropped = {id(line) for line in lines}
    return [[line for line in page if id(line) not in dropped] for page in pages]


def _commonest(values: Iterable[float], default: float) -> float:
    counts = Counter(round(value) for value in values)
    return max(counts, key=lambda value: (counts[value], -value), default=default)


def _pitch(pages: list[list[Line]], size: float) -> float:
    """The step from line to line inside a paragraph, taken where a sentence clearly runs on."""
    steps = [
        (line.baseline - following.baseline, following.text[:1].islower())
        for page in pages
        for line, following in pairwise(page)
        if 0.8 * size < line.baseline - following.baseline < 3.5 * size
    ]
    least = min([1.4 * size, *(step for step, _ in steps)])
    return _commonest((step for step, runs_on in steps if runs_on), least)


class _Layout:
    def __init__(self, lines: list[Line], size: float, pitch: float) -> None:
        self._size, self._pitch = size, pitch
        # Facing pages may have different margins.
        sides = [[line for line in lines if line.page % 2 == side] or lines for side in (0, 1)]
        self._left = [self._margin(side) for side in sides]
        widths = sorted(line.right - self._left[line.page % 2] for line in lines)
        self._width = widths[int(0.95 * len(widths))] if widths else 0
        first_lines = (a for a, b in pairwise(lines) if b.text[0].islower() and self._indent(b) < 0.5 * size)
        self._usual_indent = _commonest((x for x in map(self._indent, first_lines) if x > 0.5 * size), math.inf)
        neighbours = [(a, b) for a, b in pairwise(lines) if a.page == b.page and _CLOSED.search(a.text[-12:])]
        marked = sum(self._has_gap(*pair) or self._is_indented(*pair) for pair in neighbours)
        short = sum(self._room(*pair) > 0.2 * self._width for pair in neighbours)
        self._marks_paragraphs = marked > 0.5 * short

    def parts(self, line: Line, following: Line) -> bool:
        """Whether a paragraph ends between the two lines."""
        if is_scene_break(line.text) or is_scene_break(following.text):
            return True
        if min(line.size, following.size) < SMALL_TYPE * max(line.size, following.size):
            return not following.text[0].islower() or max(line.size, following.size) * SMALL_TYPE > self._size
        same_column = line.page == following.page and following.baseline < line.baseline
        if same_column and self._has_gap(line, following):
            return True
        is_closed, room = bool(_CLOSED.search(line.text[-12:])), self._room(line, following)
        if line.size * SMALL_TYPE > self._size:
            return not same_column
        if following.text[0].islower() and not is_closed:
            return False
        if self._is_indented(line, following) and (is_closed or room > 0):
            return True
        if self._is_centred(line) or (room > self._size and (is_chapter_line(line.text) or is_dateline(line.text))):
            return True
        if self._indent(following) > 0.5 * self._size and (number := numbered(line.text)) and is_title(number.title):
            return True  # A heading that fills its line leaves no room to show what it is.
        if same_column and self._marks_paragraphs:
            return room > 0.4 * self._width
        return room > (0.5 * self._size if is_closed else 0.4 * self._width)

    def _margin(self, side: list[Line]) -> float:
        run_on = [line.left for line in side if line.text[:1].islower()]
        return _commonest(run_on, min((line.left for line in side), default=0))

    def _indent(self, line: Line) -> float:
        return line.left - self._left[line.page % 2]

    def _has_gap(self, line: Line, following: Line) -> bool:
        return line.baseline - following.baseline > 1.15 * self._pitch * max(1, line.size / self._size) + 0.5

    def _is_indented(self, line: Line, following: Line) -> bool:
        """Whether `following` starts a paragraph by its indent, and is not just the next line of an inset."""
        step = self._indent(following) - self._indent(line)
        if step > 0.5 * self._size or abs(self._indent(following) - self._usual_indent) < 1:
            return True
        return self._indent(following) > 0.5 * self._size and step > -1 and self._room(line, following) > 0

    def _is_centred(self, line: Line) -> bool:
        indent, length = self._indent(line), line.right - line.left
        return indent > 0.15 * self._width and abs(2 * indent + length - self._width) < 2 * self._size

    def _room(self, line: Line, following: Line) -> float:
        """What would have been left of `line` with the next word on it."""
        letter = (following.right - following.left) / max(1, len(following.text))
        word = (len(re.split(r"\s", following.text, maxsplit=1)[0]) + 1) * letter * 1.15
        return self._left[line.page % 2] + self._width - line.right - word
