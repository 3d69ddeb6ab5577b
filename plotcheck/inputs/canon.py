"""The author's notes or an edited bible, as sentences that an engine reads ahead of the manuscript."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import read_document
from ficclaim_core.storage.files import read_text
from ficclaim_core.text.document import Document, Paragraph, Sentence
from ficclaim_core.text.sentences import Bounds
from plotcheck.bible import files as bible_files

CHAPTER = "Canon"
_LINE = re.compile(r"\S[^\r\n]*")
_MARKER = re.compile(r"(?:[-*+•–]|\d+[.)]|#+)\s+(?=\S)")
_SHORTEST_WRAPPED_LINE = 55


@dataclass(frozen=True)
class Canon:
    document: Document
    sentences: list[Sentence]


def read_canon(path: Path) -> Canon:
    name, suffix = str(path), path.suffix.lower()
    if suffix == ".json":
        return canon_from_text("\n".join(f"- {fact}" for fact in bible_files.json_facts(read_text(path), name)), name)
    # A reader would take a list of notes for front matter, and its Markdown for emphasis.
    return canon_from_text(read_text(path) if suffix in (".md", ".txt") else read_document(path).text, name)


def canon_from_text(text: str, name: str) -> Canon:
    is_bible = bible_files.is_markdown_bible(text)
    notes = bible_files.markdown_facts(text, name) if is_bible else _notes(text)
    document = Document(text, name, paragraphs=tuple(Paragraph(*note) for note in notes))
    if not document.sentences:
        raise FicClaimError(f"{name}: holds no facts. Write one a line, such as: Mara's eyes are green.")
    return Canon(document, [replace(one, span=replace(one.span, chapter=CHAPTER)) for one in document.sentences])


def _notes(text: str) -> Iterator[Bounds]:
    """Notes are often bare lines with no full stop. Headings stay, since they say who "she" is."""
    note, runs_on = None, False
    for line in _LINE.finditer(text):
        marker = _MARKER.match(line[0])
        if note and runs_on and not marker and text[note[1] : line.start()].strip(" \t") in ("\n", "\r\n", "\r"):
            note = (note[0], line.end())
        else:
            if note:
                yield note
            note = (line.start() + (marker.end() if marker else 0), line.end())
        runs_on = len(line[0]) >= _SHORTEST_WRAPPED_LINE
    if note:
        yield note
