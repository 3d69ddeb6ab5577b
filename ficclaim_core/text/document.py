"""A text with its structure: the first step of file → document → candidates → findings → report."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ficclaim_core.text.sentences import LINE_END, sentences_of_paragraph, split_paragraphs
from ficclaim_core.text.wording import Markup, Wording, plain

__all__ = ["Document", "Heading", "LeftOut", "Paragraph", "Sentence", "Span", "plain"]


@dataclass(frozen=True)
class Span:
    """A quote and its place. Offsets count code points, `text[start:end] == quote`, and lines count from 1."""

    file: str | None
    start: int
    end: int
    quote: str
    line: int
    chapter: str | None
    page: int | None = None
    """The sheet of a PDF on which the quote starts, counted from 1."""


@dataclass(frozen=True)
class Sentence:
    span: Span
    paragraph: int
    speaker: str | None = None
    """Who speaks the whole sentence, where the format says so, as a screenplay does."""
    scene: int = 0
    """Counts from 0 in each file, and goes up at every heading and scene break."""
    unmarked: str | None = field(default=None, repr=False)
    """The quote without its format's markup, where it has any."""

    @cached_property
    def text(self) -> str:
        """What models read: one line in NFC with straight quotes, the same from every file format."""
        return plain(self.span.quote) if self.unmarked is None else self.unmarked


@dataclass(frozen=True)
class Heading:
    start: int
    end: int
    title: str


@dataclass(frozen=True, slots=True)
class Paragraph:
    start: int
    end: int
    speaker: str | None = None


@dataclass(frozen=True)
class LeftOut:
    """Words of the file that are not checked. They have offsets only if they are in the document's text."""

    reason: str
    """What they are, as a label to group by: "footnotes", "front matter"."""
    words: int
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Document:
    text: str
    file: str | None = None
    headings: tuple[Heading, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    scene_breaks: tuple[tuple[int, int], ...] = ()
    page_starts: tuple[int, ...] = ()
    markup: tuple[Markup, ...] = ()
    paragraphs: tuple[Paragraph, ...] | None = None
    """The paragraphs to check. Without them, all but the headings are checked."""
    italics: tuple[tuple[int, int], ...] = ()
    """In order, for a format that keeps them apart from its text."""

    def span(self, start: int, end: int) -> Span:
        chapter = bisect_right(self.headings, start, key=lambda heading: heading.start)
        title = self.headings[chapter - 1].title if chapter else None
        line, page = bisect_right(self._line_starts, start), bisect_right(self.page_starts, start)
        return Span(self.file, start, end, self.text[start:end], line, title, page or None)

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The sentences to check, in order. Paragraphs are numbered from 0, without gaps."""
        scene_starts = sorted([heading.start for heading in self.headings] + [start for start, _ in self.scene_breaks])
        sentences: list[Sentence] = []
        scene, last_break = -1, None
        for number, paragraph in enumerate(self._checked_paragraphs()):
            if (latest_break := bisect_right(scene_starts, paragraph.start)) != last_break:
                scene, last_break = scene + 1, latest_break
            sentences += (
                Sentence(self.span(*bounds), number, paragraph.speaker, scene, self._unmarked(*bounds))
                for bounds in sentences_of_paragraph(self.text, paragraph.start, paragraph.end, self.markup)
            )
        return sentences

    def _checked_paragraphs(self) -> Iterator[Paragraph]:
        if self.paragraphs is not None:
            return iter(self.paragraphs)
        heading_starts = {heading.start for heading in self.headings}
        return (Paragraph(*bounds) for bounds in split_paragraphs(self.text) if bounds[0] not in heading_starts)

    def _unmarked(self, start: int, end: int) -> str | None:
        first = bisect_left(self.markup, start, key=lambda mark: mark.start)
        if first == len(self.markup) or self.markup[first].start >= end:
            return None
        wording = unicodedata.normalize("NFC", " ".join(Wording(self.text, start, end, self.markup).text.split()))
        return None if wording == plain(self.text[start:end]) else wording

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(LINE_END, self.text))]
