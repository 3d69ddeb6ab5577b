"""From the names that the user gave to stories. One bad file does not stop the others."""

import re
import string
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import NoStoryError, document_from_bytes
from ficclaim_core.readers.limits import check_file_size
from ficclaim_core.readers.registry import format_of
from ficclaim_core.storage.files import read_bytes
from ficclaim_core.terminal import progress, say
from plotcheck.inputs.folders import list_book
from plotcheck.inputs.manuscript import Manuscript, ManuscriptFile
from plotcheck.reports.word.comments import own_comments
from plotcheck.reports.word.package import Package

STDIN = Path("-")
STDIN_NAME = "<stdin>"


@dataclass
class Inputs:
    stories: list[Manuscript] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    """Every file that was taken for a manuscript, read or not."""
    unread: dict[str, str] = field(default_factory=dict)
    """The files that could not be read, each with its one-line reason."""


def read_inputs(paths: Sequence[Path], not_chapters: Sequence[Path] = ()) -> Inputs:
    """A story for each path. `not_chapters` may lie in a book's folder without being part of the book."""
    inputs = Inputs()
    for path in progress(list(dict.fromkeys(paths)), "Reading"):
        try:
            files, passed_over = list_book(path, not_chapters) if path != STDIN and path.is_dir() else ([path], [])
        except FicClaimError as error:
            inputs.unread[str(path)] = str(error)
            continue
        sources, storyless = [], {}
        for file in files:
            inputs.paths.append(file)
            try:
                sources.append(_read_source(file))
            except FicClaimError as error:
                if isinstance(error, NoStoryError) and file != path:
                    storyless[file] = str(error)
                else:
                    inputs.unread[str(file)] = str(error)
        if not sources:
            inputs.unread |= {str(file): reason for file, reason in storyless.items()}
        else:
            passed_over += [(file, "no story in it") for file in storyless]
            name = STDIN_NAME if path == STDIN else str(path)
            title = _title(path.resolve().name if path.is_dir() else Path(name).stem)
            inputs.stories.append(Manuscript(name, title, tuple(sources), tuple(passed_over)))
    return inputs


def _title(name: str) -> str:
    """`the-long-road` as `The Long Road`. A name with capitals is already as its author wants it."""
    return string.capwords(re.sub("[-_]", " ", name)) if name.islower() else name


def _read_source(path: Path) -> ManuscriptFile:
    if path != STDIN and path.is_file():
        check_file_size(str(path), path.stat().st_size)
    name, data = (STDIN_NAME, _read_stdin()) if path == STDIN else (str(path), read_bytes(path))
    document = document_from_bytes(data, name)
    if format_of(data, name) != "docx":
        return ManuscriptFile(document)
    resolved = frozenset(comment.finding_id for comment in own_comments(Package(data, name)) if comment.is_resolved)
    return ManuscriptFile(document, data, resolved)


def _read_stdin() -> bytes:
    if sys.stdin.isatty():
        say("Reading the story from the keyboard. End it with Ctrl-D (on Windows, Ctrl-Z and Enter).")
    return sys.stdin.buffer.read()
