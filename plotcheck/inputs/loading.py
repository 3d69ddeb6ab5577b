"""From the names that the user gave to manuscripts. One bad file does not stop the others."""

import logging
import re
import string
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.progress import progress
from ficclaim_core.readers import NoStoryError, document_from_bytes, read_document
from ficclaim_core.readers.limits import read_within_limit
from ficclaim_core.readers.registry import WORD, format_of
from plotcheck.inputs.folders import BookFiles, list_book
from plotcheck.inputs.manuscript import Manuscript, ManuscriptFile
from plotcheck.reports.word.comments import own_comments
from plotcheck.reports.word.package import Package

logger = logging.getLogger(__name__)

STDIN = Path("-")
STDIN_NAME = "<stdin>"


@dataclass
class Inputs:
    stories: list[Manuscript] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    """Every file that was taken for a manuscript or a part of its project, read or not."""
    unread: dict[str, str] = field(default_factory=dict)
    """The files that could not be read, each with its one-line reason."""


def read_inputs(paths: Sequence[Path], not_chapters: Sequence[Path] = ()) -> Inputs:
    """Read a manuscript from each path.

    Args:
        paths: Files, folders of chapters, Scrivener or Longform projects, or `STDIN`.
        not_chapters: Files that may lie in a book's folder without being part of the book.
    """
    inputs = Inputs()
    for path in progress(list(dict.fromkeys(paths)), "Reading"):
        try:
            book = BookFiles([path]) if path == STDIN else list_book(path, not_chapters)
        except FicClaimError as error:
            inputs.unread[str(path)] = str(error)
            continue
        sources, storyless = [], {}
        inputs.paths += [*book.chapters, *book.project_files]
        for file in book.chapters:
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
            passed_over = [*book.passed_over, *((file, "no story in it") for file in storyless)]
            name = STDIN_NAME if path == STDIN else str(path)
            inputs.stories.append(Manuscript(name, _title(path, name), tuple(sources), tuple(passed_over)))
    return inputs


def _title(path: Path, name: str) -> str:
    """`the-long-road` as `The Long Road`. A name with capitals is already as its author wants it."""
    is_index = path.name.lower() == "index.md" and path.is_file()
    folder = path.resolve().parent if is_index else path.resolve() if path.is_dir() else None
    name = folder.name.removesuffix(".scriv") if folder else Path(name).stem
    return string.capwords(re.sub("[-_]", " ", name)) if name.islower() else name


def _read_source(path: Path) -> ManuscriptFile:
    if path != STDIN and (path.is_dir() or path.suffix.lower() == ".scrivx"):
        return ManuscriptFile(read_document(path))
    name, data = (STDIN_NAME, _read_stdin()) if path == STDIN else (str(path), read_within_limit(path))
    document = document_from_bytes(data, name)
    if format_of(data, name) is not WORD:
        return ManuscriptFile(document)
    resolved = frozenset(comment.finding_id for comment in own_comments(Package(data, name)) if comment.is_resolved)
    return ManuscriptFile(document, data, resolved)


def _read_stdin() -> bytes:
    if sys.stdin.isatty():
        logger.info("Reading the story from the keyboard. End it with Ctrl-D (on Windows, Ctrl-Z and Enter).")
    return sys.stdin.buffer.read()
