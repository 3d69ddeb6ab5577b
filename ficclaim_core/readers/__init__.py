"""Files in, documents out. Each format has a module that makes a `Draft`, and `structure` finishes them all alike."""

from importlib import import_module
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import limits
from ficclaim_core.readers.draft import Draft
from ficclaim_core.readers.formats.txt import plain_draft
from ficclaim_core.readers.language import check_english
from ficclaim_core.readers.registry import FORMATS, format_of
from ficclaim_core.readers.structure import build_document
from ficclaim_core.storage.files import read_bytes
from ficclaim_core.text.document import Document

__all__ = ["SUFFIXES", "NoStoryError", "document_from_bytes", "document_from_text", "read_document"]

SUFFIXES = tuple(FORMATS)
"""The file name endings that are read, in lower case."""


class NoStoryError(FicClaimError):
    """The file was read, and holds only headings or matter that is left out, as a book's title page does."""


def read_document(path: Path) -> Document:
    if path.is_file():
        limits.check_file_size(str(path), path.stat().st_size)
    return document_from_bytes(read_bytes(path), str(path))


def document_from_bytes(data: bytes, name: str) -> Document:
    """The document in `data`. Where `name` has no known suffix, as on standard input, the bytes tell the format."""
    limits.check_file_size(name, len(data))
    empty = FicClaimError(f"{name}: the file is empty. Give a file with a story in it.")
    if not data:
        raise empty
    kind = format_of(data, name)
    kind = kind.replace("md", "markdown")
    draft = getattr(import_module(f"{__name__}.formats.{kind}"), f"read_{kind}")(data, name)
    document = _finish(draft, name)
    if not document.paragraphs:
        if found := [*(["headings"] if document.headings else []), *(one.reason for one in document.left_out)]:
            listed = ", ".join(dict.fromkeys(found))
            raise NoStoryError(f"{name}: it has no story to check, only {listed}. Give a file with a story in it.")
        raise empty
    return document


def document_from_text(text: str, file: str | None = None) -> Document:
    """The document of a plain text."""
    limits.check_length(file or "the text", limits.count_words(text), len(text))
    return _finish(plain_draft(text), file)


def _finish(draft: Draft, file: str | None) -> Document:
    check_english(draft.text, file or "the text")
    return build_document(draft, file)
