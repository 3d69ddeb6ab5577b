"""Where a quote is, in words for someone who has the book open."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from ficclaim_core.text.document import Document, Span

_PLAIN_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".fountain")


def is_plain_text(document: Document) -> bool:
    """Whether the writer sees the same lines and marks as were read, which is not so in a word processor."""
    return PurePath(document.file or "").suffix.lower() in _PLAIN_SUFFIXES


class Locator:
    def __init__(self, documents: Sequence[Document], canon: Sequence[Document] = ()) -> None:
        self._documents = {document.file: document for document in (*canon, *documents)}
        self._only_file = [document.file for document in documents if len(documents) == 1]
        self.file_names = _short_names(list(self._documents))

    def place(self, span: Span, with_file: bool = True) -> str:
        """The file, unless it is the whole book, then the chapter, and the page, line or paragraph."""
        file = self.file_names[span.file] if with_file and span.file not in self._only_file else None
        return ", ".join(filter(None, (file, span.chapter, self._spot(span))))

    def _spot(self, span: Span) -> str:
        document = self._documents[span.file]
        if span.page:
            return f"page {span.page}"
        if is_plain_text(document) or not document.paragraphs:
            return f"line {span.line}"
        chapter = bisect_right(document.headings, span.start, key=lambda heading: heading.start)
        opening = document.headings[chapter - 1].end if chapter else 0
        before = bisect_left(document.paragraphs, opening, key=lambda paragraph: paragraph.start)
        reached = bisect_right(document.paragraphs, span.start, key=lambda paragraph: paragraph.start)
        return f"paragraph {max(1, reached - before)}"


def _short_names(files: list[str | None]) -> dict[str | None, str]:
    """Each file's name, after as many of its folders as tell it from the others."""
    parts = {file: PurePath(file or "text").parts for file in files}
    names: dict[str | None, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        counts = Counter(each[-depth:] for each in parts.values())
        unique = {file: each[-depth:] for file, each in parts.items() if counts[each[-depth:]] == 1}
        names = {file: "/".join(each) for file, each in unique.items()} | names
    return {file: names.get(file, str(file)) for file in files}
