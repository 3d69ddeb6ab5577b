"""Where reports go, settled before the check begins: in which format, and never over the writer's own work."""

import os
from collections.abc import Sequence
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import SUFFIXES
from ficclaim_core.storage.files import read_bytes, read_text
from plotcheck.bible import files as bible_files
from plotcheck.reports.word.comments import own_comments
from plotcheck.reports.word.package import Package

FORMATS = ("text", "jsonl", "html", "docx", "csv", "extracted")
_FORMAT_OF_SUFFIX = {".txt": "text", ".jsonl": "jsonl", ".html": "html", ".htm": "html", ".docx": "docx", ".csv": "csv"}


def choose_format(given: str | None, output: Path | None) -> str:
    if output is None:
        if given == "docx":
            raise FicClaimError("A Word document cannot be printed. Add --output marked.docx.")
        return given or "text"
    if given is None and output.suffix.lower() not in _FORMAT_OF_SUFFIX:
        endings = ", ".join(_FORMAT_OF_SUFFIX)
        raise FicClaimError(f"{output}: its ending names no format. End it in one of {endings}, or add --format.")
    return given or _FORMAT_OF_SUFFIX[output.suffix.lower()]


def same_file(one: Path, other: Path) -> bool:
    """Whether two names mean one file, through links or a file system that ignores case."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def refuse_unsafe_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    for index, output in enumerate(outputs):
        if output.is_dir():
            raise FicClaimError(f"{output}: this is a folder. Give the name of a file to write.")
        if output.exists() and not output.is_file():
            raise FicClaimError(f"{output}: this is a device or a pipe, not a file. To print, leave out --output.")
        if any(same_file(output, path) for path in inputs):
            raise FicClaimError(f"{output}: this is one of the inputs, and would be overwritten. Give another name.")
        if any(same_file(output, path) for path in outputs[:index]):
            raise FicClaimError(f"{output}: two outputs would be written to this file. Give each its own name.")
        if output.is_file() and _holds_edits(output):
            raise FicClaimError(
                f"{output}: you have edited it since plotcheck wrote it. Give another name, or delete it."
            )
        folder = next(parent for parent in output.resolve().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise FicClaimError(f"{output}: cannot be written in {folder}. Choose a folder that you can write to.")


def refuse_output_as_chapter(output: Path, sources: Sequence[Path]) -> None:
    """For the formats that plotcheck cannot tell from the writer's own files."""
    for folder in sources:
        if folder.is_dir() and output.suffix.lower() in SUFFIXES and folder.resolve() in output.resolve().parents:
            raise FicClaimError(f"{output}: the next check would read it as a chapter of {folder}. Write it elsewhere.")


def _holds_edits(path: Path) -> bool:
    """Writers go on working in a marked copy and in a bible, and then run the same command again."""
    try:
        if path.suffix.lower() in bible_files.SUFFIXES:
            return bible_files.is_edited_bible(read_text(path))
        package = Package(read_bytes(path), str(path))
        return not package.is_untouched and bool(own_comments(package))
    except FicClaimError:
        return False
