"""Files in, documents out. A module of `formats` makes a `Draft`, and `structure` finishes them all alike."""

import os
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import limits, unsupported
from ficclaim_core.readers.draft import Draft
from ficclaim_core.readers.formats import scrivener
from ficclaim_core.readers.formats.txt import plain_draft
from ficclaim_core.readers.language import check_english
from ficclaim_core.readers.registry import BY_SUFFIX, TEXT, format_of
from ficclaim_core.readers.structure import build_document
from ficclaim_core.text.document import Document

__all__ = ["SUFFIXES", "NoStoryError", "document_from_bytes", "document_from_text", "read_document"]

SUFFIXES = tuple(BY_SUFFIX)
"""The file name endings that are read, in lower case."""


class NoStoryError(FicClaimError):
    """The file was read, and holds nothing, or only headings or matter that is left out, as a title page does."""


def read_document(path: str | os.PathLike[str]) -> Document:
    """Read a manuscript. Raises `FicClaimError`, with the cause and the remedy, for one that cannot be read.

    Args:
        path: A file in one of the formats, or a Scrivener project's folder or its `.scrivx`.
    """
    path = Path(path)
    if binder := scrivener.binder_of(path):
        return _story_of(scrivener.read_project(binder, str(path)), str(path))
    if path.suffix.lower() in unsupported.BUNDLES and path.is_dir():
        unsupported.refuse_by_suffix(str(path))
    return document_from_bytes(limits.read_within_limit(path), str(path))


def document_from_bytes(data: bytes, name: str) -> Document:
    """Read a manuscript that is already in memory.

    Args:
        data: The whole file.
        name: Its name, for spans and messages. Without a suffix, as on standard input, `data` tells the format.
    """
    limits.check_file_size(name, len(data))
    if data:
        return _story_of(format_of(data, name).read(data, name), name)
    # An empty text is a placeholder. An empty Word file or PDF is one that failed to save or to sync.
    named = BY_SUFFIX.get(Path(name).suffix.lower())
    raise _empty(name, NoStoryError if named and (named is TEXT or named.marks) else FicClaimError)


def document_from_text(text: str, file: str | None = None) -> Document:
    """Read a plain text.

    Args:
        text: The story. Offsets refer to it.
        file: The name that its spans carry.
    """
    return _finish(plain_draft(limits.checked_text(file or "the text", text)), file)


def _story_of(draft: Draft, name: str) -> Document:
    document = _finish(draft, name)
    if document.paragraphs:
        return document
    if found := [*(["headings"] if document.headings else []), *(one.reason for one in document.left_out)]:
        listed = ", ".join(dict.fromkeys(found))
        raise NoStoryError(f"{name}: it has no story to check, only {listed}. Give a file with a story in it.")
    raise _empty(name, NoStoryError)


def _empty(name: str, kind: type[FicClaimError]) -> FicClaimError:
    return kind(f"{name}: the file is empty. Give a file with a story in it.")


def _finish(draft: Draft, file: str | None) -> Document:
    check_english(draft.text, file or "the text")
    return build_document(draft, file)
