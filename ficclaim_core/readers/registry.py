"""The formats that are read, and which of them a file is in. Its name and its first bytes must agree."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import unsupported
from ficclaim_core.readers.archive import Archive
from ficclaim_core.readers.draft import Draft
from ficclaim_core.readers.formats import docx, epub, fountain, html, markdown, odt, rtf, scrivener, txt


@dataclass(frozen=True)
class Format:
    """A file format and its reader. To add one, write its module in `formats/` and list it in `FORMATS`."""

    description: str
    suffixes: tuple[str, ...]
    """In lower case. A format without any is told by its content alone."""
    read: Callable[[bytes, str], Draft]
    signature: bytes | None = None
    """A pattern for the first bytes of every such file."""
    in_archive: Callable[[Archive], bool] | None = None
    """Whether a zip archive is in this format."""
    marks: bytes | None = None
    """For a format that any text is valid in: a pattern that gives it away when the file has no suffix."""


def _read_pdf(data: bytes, name: str) -> Draft:
    from ficclaim_core.readers.formats.pdf import read_pdf

    return read_pdf(data, name)


TEXT = Format("plain text", (".txt", ".text"), txt.read_txt)
WORD = Format("a Word document", (".docx",), docx.read_docx, in_archive=docx.is_docx)
PDF = Format("a PDF", (".pdf",), _read_pdf, signature=rb"%PDF-\d")
FORMATS = (
    TEXT,
    Format("a web page", (".html", ".htm", ".xhtml"), html.read_html, signature=html.SIGNATURE, marks=html.MARKS),
    Format("a Fountain script", (".fountain",), fountain.read_fountain, marks=fountain.MARKS),
    Format("Markdown", (".md", ".markdown"), markdown.read_markdown, marks=markdown.MARKS),
    Format("a Rich Text file", (".rtf",), rtf.read_rtf, signature=rb"\{\\rtf"),
    Format("an OpenDocument text", (".odt",), odt.read_odt, in_archive=odt.is_odt),
    Format("an EPUB", (".epub",), epub.read_epub, in_archive=epub.is_epub),
    WORD,
    PDF,
    Format("a Scrivener backup", (), scrivener.read_backup, in_archive=scrivener.is_backup),
    Format("a zipped web page", (), html.read_zipped_page, in_archive=html.is_zipped_page),
)
BY_SUFFIX = {suffix: one for one in FORMATS for suffix in one.suffixes}

_LEAD = rb"(?:\xef\xbb\xbf)?\s*"
# What follows the stop in "Ch. 1" or "novel.v2" names no format.
_FORMAT_SUFFIX = re.compile(r"\.(?!v\d)[a-z][a-z0-9]{0,11}")
_LOOK_AHEAD = 100_000


def format_of(data: bytes, name: str) -> Format:
    """The format of the file called `name` that holds `data`. Raises `FicClaimError` for one that is not read."""
    suffix = PurePath(name).suffix.lower()
    named, found = BY_SUFFIX.get(suffix), _by_content(data, name)
    if found is TEXT:
        unsupported.refuse_by_suffix(name)
        # Without its NULs and its byte order mark, UTF-16 matches the same patterns.
        opening = data[:_LOOK_AHEAD].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").replace(b"\r", b"\n")
        if named in (None, TEXT):
            unsupported.refuse_markup(opening, name)
        if named is None and _FORMAT_SUFFIX.fullmatch(suffix):
            raise unsupported.unknown_format(name)
        if named is None:
            return next((one for one in FORMATS if one.marks and re.search(one.marks, opening)), TEXT)
        if named.marks or (named is PDF and b"%PDF-" in data[:1024]):
            return named
    if named is None or named is found:
        return found
    if found is TEXT and b"\0" in data[:4096] and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise FicClaimError(f"{name}: the file is damaged, or is not {named.description}. Save or export it again.")
    ending = found.suffixes[0] if found.suffixes else ".zip"
    raise FicClaimError(f"{name}: this is {found.description}, not a {suffix} file. Rename it to end in {ending}.")


def _by_content(data: bytes, name: str) -> Format:
    unsupported.refuse_binary(data, name)
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return next((one for one in FORMATS if one.signature and re.match(_LEAD + one.signature, data[:1024])), TEXT)
    archive = Archive(data, name)
    if found := next((one for one in FORMATS if one.in_archive and one.in_archive(archive)), None):
        return found
    unsupported.refuse_by_suffix(name)
    unsupported.refuse_project(archive.parts, name)
    raise FicClaimError(
        f"{name}: this is a zip archive with no manuscript format inside. Unpack it, or export the story as .docx."
    )
