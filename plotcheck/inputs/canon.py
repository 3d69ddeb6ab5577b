"""The author's notes or an edited bible, as sentences that an engine reads ahead of the manuscript."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import read_document
from ficclaim_core.readers.draft import FRONT_MATTER, PROPERTIES, Draft
from ficclaim_core.readers.formats.markdown import markdown_draft
from ficclaim_core.storage.files import read_text
from ficclaim_core.text.cast import Identities
from ficclaim_core.text.document import Document, Paragraph, Sentence
from ficclaim_core.text.sentences import Bounds
from ficclaim_core.text.story import Story
from plotcheck.bible import files as bible_files

CHAPTER = "Canon"
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_MARKER = re.compile(r"(?:[-*+•–]|\d+[.)]|#+)\s+(?=\S)")
_SHORTEST_WRAPPED_LINE = 55
_BROKEN_OFF = re.compile(
    r"(?:[,;—]|\b(?:an?|and|as|at|but|by|called|for|from|his|into|is|named|of|or|than|the|their|to|was|with"
    r"|Mrs?\.|Ms\.|Dr\.|St\.))\s*$"
)
_INNER_STOP = re.compile(r"[a-z]{3}[.!?] +\S")


@dataclass(frozen=True)
class Canon:
    document: Document
    sentences: Story
    """With the merges and splits of names that a bible asks for."""


def is_canon(sentence: Sentence) -> bool:
    return sentence.span.chapter == CHAPTER


def read_canon(path: Path) -> Canon:
    name, suffix = str(path), path.suffix.lower()
    if suffix == ".json":
        facts, identities = bible_files.read_json_bible(read_text(path), name)
        return _canon(_notes_document("\n".join(f"- {fact}" for fact in facts), name), identities)
    # A reader would take a list of notes for front matter, and run its lines together.
    is_text = suffix in (".md", ".markdown", ".txt")
    text = read_text(path) if is_text else read_document(path).text
    if bible_files.WORD_INSTRUCTIONS in text:
        raise FicClaimError(f"{name}: a bible in Word is for reading. Give one that --bible wrote as .md or .json.")
    return canon_from_text(text, name)


def canon_from_text(text: str, name: str) -> Canon:
    """The facts in `text`: a bible in Markdown, or notes with one fact a line. `name` is the file that spans carry."""
    if not bible_files.is_markdown_bible(text):
        return _canon(_notes_document(text, name), Identities())
    facts, identities = bible_files.read_markdown_bible(text, name)
    return _canon(Document(text, name, paragraphs=tuple(Paragraph(*fact) for fact in facts)), identities)


def _canon(document: Document, identities: Identities) -> Canon:
    if not (document.sentences or identities.merges or identities.splits):
        raise FicClaimError(f"{document.file}: holds no facts. Write one a line, such as: Mara's eyes are green.")
    sentences = (replace(one, span=replace(one.span, chapter=CHAPTER)) for one in document.sentences)
    return Canon(document, Story(sentences, identities))


def _notes_document(text: str, name: str) -> Document:
    """Markdown's comments and links are marks, as in a manuscript. Its properties stay, since they state facts."""
    draft = markdown_draft(text) if name.lower().endswith((".md", ".markdown")) else Draft(text, [])
    facts = {part.start for part in draft.omitted if part.reason in (FRONT_MATTER, PROPERTIES)}
    shown = list(text)
    for part in draft.omitted:
        if part.start not in facts:
            shown[part.start : part.end] = " " * len(text[part.start : part.end])
    visible = "".join(shown)
    notes = (Paragraph(*note) for note in _notes(visible) if re.search(r"\w", visible[slice(*note)]))
    markup = tuple(mark for mark in draft.markup if mark.start not in facts)
    return Document(text, name, markup=markup, paragraphs=tuple(notes))


def _notes(text: str) -> Iterator[Bounds]:
    """Notes are often bare lines with no full stop. Headings stay, since they say who "she" is."""
    note = None
    for line in _LINE.finditer(text):
        marker = _MARKER.match(line[0])
        is_next_line = note and text[note[1] : line.start()].strip(" \t") in ("\n", "\r\n", "\r")
        if note and is_next_line and not marker and _runs_on(text[note[0] : note[1]], line[0]):
            note = (note[0], line.end())
        else:
            if note:
                yield note
            note = (line.start() + (marker.end() if marker else 0), line.end())
    if note:
        yield note


def _runs_on(note: str, line: str) -> bool:
    """Whether `line` is the rest of a wrapped note. A long line alone is no sign of that."""
    *earlier, last = note[-1000:].splitlines()
    if len(last) < _SHORTEST_WRAPPED_LINE:
        return False
    is_paragraph = bool(earlier or _INNER_STOP.search(last))
    return is_paragraph or bool(_BROKEN_OFF.search(last)) or (line[0].islower() and not last[0].islower())
