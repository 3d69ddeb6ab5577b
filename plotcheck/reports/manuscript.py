"""The manuscript as a page shows it: blocks of paragraphs, cut wherever a quote starts or ends."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from ficclaim_core.text.document import Document, Span
from ficclaim_core.text.sentences import Bounds
from plotcheck.findings import Skipped
from plotcheck.reports.places import Locator
from plotcheck.reports.typesetting import TypesetText

PARAGRAPHS_IN_BLOCK = 20
CHARACTERS_IN_LINE = 70


class Mark(NamedTuple):
    start: int
    end: int
    role: str
    """`quotes`, `clash` or `skipped`."""
    value: str = ""
    """The quote's key, or why the text was skipped."""


class Piece(NamedTuple):
    text: str
    italic: bool
    bold: bool
    marks: dict[str, str]
    """The values of the marks that cover it, by their role."""


class PageQuote(NamedTuple):
    key: str
    pieces: list[Piece]
    place: str
    position: float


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
    """A chapter's title, or the name of the file that a block opens."""
    paragraphs: list[PageParagraph] = field(default_factory=list)
    lines: int = 0
    """A guess at its height, which the browser uses until it is in view."""


class PageText:
    def __init__(self, documents: Sequence[Document], canon: Sequence[Document] = ()) -> None:
        self.locator = Locator(documents, canon)
        documents = [*canon, *documents]
        self._texts = {document.file: TypesetText(document) for document in documents}
        starts = [0, *accumulate(len(document.text) for document in documents)]
        self._starts = {document.file: start for document, start in zip(documents, starts, strict=False)}
        self._length = starts[-1]
        self._marks: dict[str | None, list[Mark]] = defaultdict(list)

    def quote(self, span: Span, key: str = "", clashing: Sequence[Bounds] = ()) -> PageQuote:
        """`span` for a card. With a `key`, it is marked in the manuscript too."""
        marks = [Mark(span.start + start, span.start + end, "clash", key) for start, end in clashing]
        if key:
            self._marks[span.file] += [Mark(span.start, span.end, "quotes", key), *marks]
        pieces = pieces_of(self._texts[span.file], span.start, span.end, marks)
        return PageQuote(key, pieces, self.locator.place(span), self._position(span.file, span.start))

    def mark_skipped(self, skipped: Skipped) -> None:
        self._marks[skipped.span.file].append(Mark(skipped.span.start, skipped.span.end, "skipped", skipped.reason))

    def lay_out(self) -> tuple[list[Stretch], list[Stretch]]:
        """The blocks, and the chapters."""
        blocks: list[Stretch] = []
        chapters: list[Stretch] = []
        for file, text in self._texts.items():
            titles, name = {each.start: each.title for each in text.document.headings}, self.locator.file_names[file]
            for index, ((start, end), paragraph) in enumerate(self._paragraphs(text, range(len(text.paragraphs)))):
                here = self._position(file, start)
                opens_chapter = index == 0 or start in titles
                if opens_chapter or len(blocks[-1].paragraphs) == PARAGRAPHS_IN_BLOCK:
                    blocks.append(
                        Stretch(f"block-{len(blocks)}", here, here, name * (not index and len(self._texts) > 1))
                    )
                if opens_chapter:
                    chapters.append(Stretch(blocks[-1].anchor, here, here, titles.get(start) or name))
                blocks[-1].paragraphs.append(paragraph)
                blocks[-1].lines += 2 + (end - start) // CHARACTERS_IN_LINE
                blocks[-1].end = chapters[-1].end = self._position(file, end)
        return blocks, chapters

    def around(self, span: Span, reach: int) -> list[PageParagraph]:
        """The paragraphs within `reach` characters of `span`."""
        text = self._texts[span.file]
        return [each for _, each in self._paragraphs(text, text.overlapping(span.start - reach, span.end + reach))]

    def _position(self, file: str | None, offset: int) -> float:
        return round(100 * (self._starts[file] + offset) / self._length, 3)

    def _paragraphs(self, text: TypesetText, numbers: range) -> Iterator[tuple[Bounds, PageParagraph]]:
        document, marks = text.document, defaultdict(list)
        for mark in self._marks[document.file]:
            for index in text.overlapping(mark.start, mark.end):
                marks[index].append(mark)
        headings = {heading.start for heading in document.headings}
        left_out = [range(part.start, part.end) for part in document.left_out if part.start is not None and part.end]
        checked = {paragraph.start for paragraph in document.paragraphs or ()}
        for index in numbers:
            start, end = text.paragraphs[index]
            is_unread = start not in checked and any(start in part for part in left_out)
            pieces = pieces_of(text, start, end, marks[index])
            if any(piece.text.strip() for piece in pieces):
                yield (start, end), PageParagraph(pieces, start in headings, is_unread)


def pieces_of(text: TypesetText, start: int, end: int, marks: Sequence[Mark]) -> list[Piece]:
    pieces = []
    for run in text.runs(start, end, [cut for mark in marks for cut in (mark.start, mark.end)]):
        values = defaultdict(list)
        for mark in marks:
            if mark.start <= run.start < mark.end:
                values[mark.role].append(mark.value)
        pieces.append(Piece(run.text, run.italic, run.bold, {role: " ".join(each) for role, each in values.items()}))
    return pieces
