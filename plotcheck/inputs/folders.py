"""A folder as one book: which of its files are chapters, and in what order."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import SUFFIXES, unsupported
from ficclaim_core.readers.draft import some_of
from ficclaim_core.readers.formats import scrivener
from ficclaim_core.storage.files import same_file
from ficclaim_core.text.lines import numbered
from plotcheck.bible.files import is_markdown_bible
from plotcheck.inputs.longform import scenes_of
from plotcheck.reports.html import SIGNATURE

_ABOUT_THE_FOLDER = re.compile(r"(?i)read ?me|licen[cs]e|copying|changelog|contributing|code.of.conduct|to.?do")
_LATEX_SETTINGS = re.compile(r"(?i).*(?:template|preamble|header|macros|style).*\.(?:la)?tex")
_IN_ICLOUD = re.compile(r"\.(.+)\.icloud")
_OPENINGS, _CLOSINGS = ("preface", "prologue"), ("epilogue", "afterword")
_DIVISIONS = ("chapter", "chap", "ch", "part", "book", "volume", "vol", "act", "scene")
_WORD = re.compile(r"\d+|[^\W\d_]+")


@dataclass
class BookFiles:
    chapters: list[Path]
    """What to read, in order. A Scrivener project is one entry."""
    passed_over: list[tuple[Path, str]] = field(default_factory=list)
    """Files that are no part of the book, each with the reason."""
    project_files: list[Path] = field(default_factory=list)
    """The other files that the book is read from, which no output may replace."""


def list_book(path: Path, not_chapters: Sequence[Path]) -> BookFiles:
    """The files of the book at `path`: a file, a folder of chapters, or a writing program's project."""
    if binder := scrivener.binder_of(path):
        bundle = [binder.parent] if binder.resolve().parent.suffix.lower() == ".scriv" else []
        return BookFiles([path], project_files=[*bundle, *scrivener.project_files(binder)])
    if not path.is_dir():
        scenes = scenes_of(path)
        return _longform(path, scenes, list(_files(path.parent))) if scenes else BookFiles([path])
    files = sorted(_files(path), key=lambda file: _natural_key(file.relative_to(path)))
    unsupported.refuse_project([file.name for file in files if file.parent == path], str(path))
    if path.suffix.lower() in unsupported.BUNDLES:
        unsupported.refuse_by_suffix(str(path))
    indexes = {file: scenes for file in files if (scenes := scenes_of(file))}
    if len(own := [index for index in indexes if index.parent == path]) == 1:
        return _longform(own[0], indexes[own[0]], files)

    reasons = {file: _why_no_chapter(file, not_chapters) for file in files}
    chapters = [file for file, reason in reasons.items() if reason is None]
    passed_over = [(file, reason) for file, reason in reasons.items() if reason]
    if projects := [*indexes, *(file for file in files if _is_project(file))]:
        book = list_book(_only_project(path, projects, chapters), not_chapters)
        book.passed_over = [*{**dict(passed_over), **dict(book.passed_over)}.items()]
        return book
    if not chapters:
        raise FicClaimError(f"{path}: no manuscript is in this folder. Give one that holds .docx or .txt files.")
    if all(map(unsupported.by_suffix, chapters)):
        unsupported.refuse_by_suffix(str(chapters[0]))
    return BookFiles(chapters, passed_over)


def _longform(index: Path, scenes: list[Path], files: list[Path]) -> BookFiles:
    def folded(path: Path) -> str:
        return unicodedata.normalize("NFC", str(path)).casefold()

    # A vault that comes from a Mac or from Windows may spell a name in two ways.
    on_disk = {folded(file): file for file in files}
    scenes = [scene if scene.exists() else on_disk.get(folded(scene), scene) for scene in scenes]
    listed = {index, *scenes}
    others = [(file, "not a scene of the Longform project") for file in files if file not in listed]
    return BookFiles(scenes, others, [index])


def _is_project(path: Path) -> bool:
    return path.suffix.lower() in (".scriv", ".scrivx") or unsupported.project_of(path) is not None


def _only_project(folder: Path, projects: list[Path], chapters: list[Path]) -> Path:
    """Texts beside a project may be its notes, its exports or the book itself. Only the writer knows which."""
    project = projects[0]
    root = project if project.is_dir() else project.parent
    if len(projects) == 1 and all(chapter == root or root in chapter.parents for chapter in chapters):
        return project.parent if unsupported.project_of(project) else project
    names = some_of([str(one.relative_to(folder)) for one in projects])
    raise FicClaimError(
        f"{folder}: it holds a writing program's project ({names}) among other texts, so the book is not clear. "
        "Give the project, or the chapters, by name."
    )


def _files(folder: Path) -> Iterator[Path]:
    """Hidden files, and the lock files of an open Word, are nobody's chapters. A program's bundle is one file."""

    def stop(error: OSError) -> None:
        raise FicClaimError(f"{error.filename}: cannot be read ({error.strerror}). Give a folder that you can open.")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=stop, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        bundles = [name for name in folders if name.lower().endswith(unsupported.BUNDLES)]
        folders[:] = sorted(name for name in folders if name not in bundles and not name.startswith((".", "__MACOSX")))
        # A chapter that is only in iCloud leaves a hidden stub. It is listed, so that it is missed aloud.
        names = [stub[1] if (stub := _IN_ICLOUD.fullmatch(name)) else name for name in (*names, *bundles)]
        yield from (Path(parent, name) for name in dict.fromkeys(names) if not name.startswith((".", "~$")))


def _why_no_chapter(path: Path, not_chapters: Sequence[Path]) -> str | None:
    """A format that holds prose counts as a chapter even if it cannot be read, so that the writer hears of it."""
    if any(same_file(path, other) for other in not_chapters):
        return "named by an option"
    holds_prose = path.suffix.lower() in SUFFIXES or unsupported.by_suffix(path)
    if not holds_prose or _LATEX_SETTINGS.fullmatch(path.name):
        return "not a manuscript format"
    if _ABOUT_THE_FOLDER.fullmatch(path.stem) and (path.stem.isupper() or path.stem.lower() == "readme"):
        return "about the folder"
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
