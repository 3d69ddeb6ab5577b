"""Files in, documents out."""

from pathlib import Path

from ficclaim_core.document import Document
from ficclaim_core.errors import FicClaimError
from ficclaim_core.files import decode_text, read_bytes


def document_from_text(text: str, file: str | None = None) -> Document:
    return Document(text, file)


def read_document(path: Path) -> Document:
    text = decode_text(read_bytes(path), str(path))
    if not text.strip():
        raise FicClaimError(f"{path}: the file is empty. Give a file with a story in it.")
    return document_from_text(text, str(path))
