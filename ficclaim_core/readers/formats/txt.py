"""Plain text. Offsets refer to the decoded file."""

import re

from ficclaim_core.readers.draft import COMMENTS, FOOTNOTES, Draft, blocks_between
from ficclaim_core.readers.limits import checked_text
from ficclaim_core.readers.marked import MarkedText, trimmed
from ficclaim_core.storage.files import decode_text

_NOTE_MARK = re.compile(r"\[(?:[a-z]{1,2}|\d{1,3})\]")


def decode_within_limits(data: bytes, name: str) -> str:
    return checked_text(name, decode_text(data, name))


def plain_draft(text: str) -> Draft:
    return Draft(text, blocks_between(text, 0, len(text)))


def read_txt(data: bytes, name: str) -> Draft:
    text = decode_within_limits(data, name)
    return _without_notes(text) if _NOTE_MARK.search(text) else plain_draft(text)


def _without_notes(text: str) -> Draft:
    """Google Docs marks a comment "[a]" and a footnote "[1]", and ends the file with a line for each."""
    marked = MarkedText(text)
    first_places = {mark[0]: mark.start() for mark in reversed(list(_NOTE_MARK.finditer(text)))}
    notes = set()
    for start, line in reversed(list(marked.lines())):
        if (mark := _NOTE_MARK.match(line)) and first_places[mark[0]] < start and mark[0] not in notes:
            notes.add(mark[0])
            marked.hide(*trimmed(start, line), reason=FOOTNOTES if mark[0][1].isdigit() else COMMENTS)
        elif line.strip():
            break
    for mark in _NOTE_MARK.finditer(text):
        if mark[0] in notes:
            marked.hide(*mark.span())
    marked.mask()
    return marked.draft(blocks_between(marked.masked, 0, len(text)))
