"""The manuscript as the page shows it: blocks of paragraphs, cut wherever a finding starts or ends."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import PurePath
from typing import NamedTuple

from ficclaim_core.text.document import Document, Span
from ficclaim_core.text.sentences import Bounds
from plotcheck.findings import Skipped
from plotcheck.reports.paragraphs import paragraph_bounds

PARAGRAPHS_IN_BLOCK = 20
CHARACTERS_IN_LINE = 70


class Mark(NamedTuple):
    start: int
    end: int
    role: str
    """`passage`, `evidence`, `clash` or `skipped`."""
    value: str
    """The finding's number, or why the text was skipped."""


class Piece(NamedTuple):
    text: str
    attributes: dict[str, str]


class PageParagraph(NamedTuple):
    pieces: list[Piece]
    is_heading: bool
    is_unread: bool


@dataclass
class Stretch:
    """A block or a chapter. It starts and ends at a percentage of the whole."""

    anchor: str
    start: float
    end: float
    title: str = ""
    file: str | None = None
    paragraphs: list[PageParagraph] = field(default_factory=list)
    lines: int = 0
    """A guess at its height, which the browser uses until it is in view."""


class PageText:
    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents
        starts = [0, *accumulate(len(document.text) for document in documents)]
        self._starts = {document.file: start for document, start in zip(documents, starts, strict=False)}
        self._length = starts[-1]
        self._marks: dict[str | None, list[Mark]] = defaultdict(list)

    def position(self, file: str | None, offset: int) -> float:
        return round(100 * (self._starts[file] + offset) / self._length, 3)

    def mark(self, span: Span, role: str, finding: int, clashing: list[Bounds]) -> str:
        """Mark a quote in place, and return the id of the element in which it will start."""
        self._marks[span.file].append(Mark(span.start, span.end, role, str(finding)))
        self._marks[span.file] += [Mark(span.start + start, span.start + end, "clash", "") for start, end in clashing]
        return self._anchor(span.file, span.end - len(span.quote.lstrip()))

    def mark_skipped(self, skipped: Skipped) -> None:
        self._marks[skipped.span.file].append(Mark(skipped.span.start, skipped.span.end, "skipped", skipped.reason))

    def lay_out(self) -> tuple[list[Stretch], list[Stretch]]:
        """The blocks, and the chapters."""
        blocks: list[Stretch] = []
        chapters: list[Stretch] = []
        for document in self.documents:
            titles = {heading.start: heading.title for heading in document.headings}
            for index, ((start, end), paragraph) in enumerate(self._paragraphs(document)):
                here = self.position(document.file, start)
                opens_chapter = index == 0 or start in titles
                if opens_chapter or len(blocks[-1].paragraphs) == PARAGRAPHS_IN_BLOCK:
                    file = document.file if index == 0 and len(self.documents) > 1 else None
                    blocks.append(Stretch(f"block-{len(blocks)}", here, here, file=file))
                if opens_chapter:
                    title = titles.get(start) or PurePath(document.file or "").name
                    chapters.append(Stretch(blocks[-1].anchor, here, here, title))
                blocks[-1].paragraphs.append(paragraph)
                blocks[-1].lines += 2 + (end - start) // CHARACTERS_IN_LINE
                blocks[-1].end = chapters[-1].end = self.position(document.file, end)
        return blocks, chapters

    def _anchor(self, file: str | None, offset: int) -> str:
        return f"at-{self._starts[file] + offset}"

    def _paragraphs(self, document: Document) -> Iterator[tuple[Bounds, PageParagraph]]:
        bounds = paragraph_bounds(document)
        starts, ends = [start for start, _ in bounds], [end for _, end in bounds]
        marks = defaultdict(list)
        for mark in self._marks[document.file]:
            for index in range(bisect_right(ends, mark.start), bisect_left(starts, mark.end)):
                marks[index].append(mark)
        headings = {heading.start for heading in document.headings}
        left_out = [range(part.start, part.end) for part in document.left_out if part.start is not None and part.end]
        checked = {paragraph.start for paragraph in document.paragraphs or ()}
        for index, (start, end) in enumerate(bounds):
            is_unread = start not in checked and any(start in part for part in left_out)
            pieces = list(self._pieces(document, start, end, marks[index]))
            yield (start, end), PageParagraph(pieces, start in headings, is_unread)

    def _pieces(self, document: Document, start: int, end: int, marks: list[Mark]) -> Iterator[Piece]:
        cuts = {start, end, *(cut for mark in marks for cut in (mark.start, mark.end) if start < cut < end)}
        for left, right in pairwise(sorted(cuts)):
            roles = defaultdict(list)
            for mark in marks:
                if mark.start <= left < mark.end:
                    roles[mark.role].append(mark.value)
            attributes = {f"data-{role}": " ".join(roles[role]) for role in ("passage", "evidence") if role in roles}
            if roles:
                attributes |= {"id": self._anchor(document.file, left), "class": " ".join(roles)}
            if "skipped" in roles:
                attributes["title"] = f"Not checked: {roles['skipped'][0]}"
            yield Piece(document.text[left:right], attributes)
