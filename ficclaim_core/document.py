"""A text with its structure: the first step of file → document → candidates → findings → report."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from ficclaim_core.sentences import LINE_END, sentences_of_paragraph, split_paragraphs

_PLAIN_QUOTES = str.maketrans("“”„‘’", '"""\'\'')


@dataclass(frozen=True)
class Span:
    """A quote and its place. Offsets count code points, `text[start:end] == quote`, and lines count from 1."""

    file: str | None
    start: int
    end: int
    quote: str
    line: int
    chapter: str | None


@dataclass(frozen=True)
class Sentence:
    span: Span
    paragraph: int
    speaker: str | None = None
    """Who speaks the whole sentence, where the format says so, as a screenplay does."""

    @cached_property
    def text(self) -> str:
        """What models read: one line with straight quotes, the same from every file format."""
        return plain(self.span.quote)


@dataclass(frozen=True)
class Heading:
    start: int
    end: int
    title: str


@dataclass(frozen=True)
class Document:
    text: str
    file: str | None = None
    headings: tuple[Heading, ...] = ()

    def span(self, start: int, end: int) -> Span:
        chapter = bisect_right(self.headings, start, key=lambda heading: heading.start)
        title = self.headings[chapter - 1].title if chapter else None
        return Span(self.file, start, end, self.text[start:end], bisect_right(self._line_starts, start), title)

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The sentences to check, in order. Headings are not among them."""
        heading_starts = {heading.start for heading in self.headings}
        return [
            Sentence(self.span(*bounds), number)
            for number, paragraph in enumerate(split_paragraphs(self.text))
            if paragraph[0] not in heading_starts
            for bounds in sentences_of_paragraph(self.text, *paragraph)
        ]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(LINE_END, self.text))]


def plain(text: str) -> str:
    """`text` on one line, with straight quotes and without invisible joiners."""
    return " ".join(re.sub("[\u00ad\u200b\u2060\ufeff]", "", text).translate(_PLAIN_QUOTES).split())
