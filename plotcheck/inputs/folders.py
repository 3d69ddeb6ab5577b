"""A folder as one book: which of its files are chapters, and in what order."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import SUFFIXES
from ficclaim_core.text.lines import numbered
from plotcheck.bible.files import is_markdown_bible
from plotcheck.reports.destinations import same_file
from plotcheck.reports.html import SIGNATURE

# These hold prose, so the writer must hear that they cannot be read.
_UNREADABLE_MANUSCRIPTS = (".doc", ".pages", ".wpd", ".fdx", ".mobi")
_OPENINGS, _CLOSINGS = ("preface", "prologue"), ("epilogue", "afterword")
_DIVISIONS = ("chapter", "chap", "ch", "part", "book", "volume", "vol", "act", "scene")
_WORD = re.compile(r"\d+|[^\W\d_]+")


def list_book(folder: Path, not_chapters: Sequence[Path]) -> tuple[list[Path], list[tuple[Path, str]]]:
    """The chapters in natural order, and the files that are passed over, each with the reason."""
    chapters, passed_over = [], []
    for path in sorted(_files(folder), key=lambda path: _natural_key(path.relative_to(folder))):
        if reason := _why_no_chapter(path, not_chapters):
            passed_over.append((path, reason))
        else:
            chapters.append(path)
    if not chapters:
        raise FicClaimError(f"{folder}: no manuscript is in this folder. Give one that holds .docx or .txt files.")
    return chapters, passed_over


def _files(folder: Path) -> Iterator[Path]:
    """Hidden files, and the lock files of an open Word, are nobody's chapters."""

    def stop(error: OSError) -> None:
        raise FicClaimError(f"{error.filename}: cannot be read ({error.strerror}). Give a folder that you can open.")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=stop, followlinks=True):
        is_new = (real := Path(parent).resolve()) not in visited
        visited.add(real)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith((".", "__MACOSX")))
        yield from (Path(parent, name) for name in names if is_new and not name.startswith((".", "~$")))


def _why_no_chapter(path: Path, not_chapters: Sequence[Path]) -> str | None:
    if any(same_file(path, other) for other in not_chapters):
        return "named by an option"
    if path.suffix.lower() not in (*SUFFIXES, *_UNREADABLE_MANUSCRIPTS):
        return "not a manuscript format"
    if path.suffix.lower() in (".html", ".htm", ".md", ".markdown") and path.is_file() and os.access(path, os.R_OK):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = file.read(300)
        if SIGNATURE in head or is_markdown_bible(head):
            return "written by plotcheck"
    return None


def _natural_key(path: Path) -> tuple[object, ...]:
    return [_name_key(name) for name in (*path.parent.parts, path.stem)], str(path)


def _name_key(name: str) -> list[tuple[int, int, str]]:
    """`ch2` before `ch10`, `Chapter Nine` before `Chapter Ten`, `V` before `IX`, and a prologue before them all."""
    words = _WORD.findall(name.casefold())
    key: list[tuple[int, int, str]] = []
    for index, word in enumerate(words):
        before = words[index - 1] if index else None
        number, previous = numbered(word.upper()), numbered((before or "").upper())
        if word.isdecimal():
            key.append((1, int(word), ""))
        elif number and previous and number.style == previous.style == "words" and previous.value >= 20:
            key[-1] = (1, previous.value + number.value, "")
        elif number and number.value < 100 and (number.style == "words" or before is None or before in _DIVISIONS):
            key.append((1, number.value, ""))
        elif word not in _DIVISIONS[:3] or index + 1 == len(words):
            key.append((0 if word in _OPENINGS else 3 if word in _CLOSINGS else 2, 0, word))
    return key
