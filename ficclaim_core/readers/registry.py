"""Which format a file is in, by its name and by its first bytes. The two must agree."""

import re
from pathlib import PurePath

from ficclaim_core.errors import FicClaimError

FORMATS = {
    ".txt": "txt",
    ".text": "txt",
    ".md": "md",
    ".markdown": "md",
    ".fountain": "fountain",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".rtf": "rtf",
    ".docx": "docx",
    ".odt": "odt",
    ".epub": "epub",
    ".pdf": "pdf",
}
_DESCRIPTIONS = {
    "txt": "plain text",
    "html": "a web page",
    "rtf": "a Rich Text file",
    "docx": "a Word document",
    "odt": "an OpenDocument text",
    "epub": "an EPUB",
    "pdf": "a PDF",
}
_OTHER_PROGRAMS = {
    ".doc": "an old Word file",
    ".wpd": "a WordPerfect file",
    ".wps": "a Works file",
    ".pages": "a Pages file",
    ".scriv": "a Scrivener project",
    ".scrivx": "a Scrivener project",
    ".fdx": "a Final Draft script",
    ".fodt": "a flat OpenDocument file",
    ".gdoc": "a link to a Google document",
    ".mobi": "a Kindle book",
    ".azw": "a Kindle book",
    ".azw3": "a Kindle book",
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*")
_LEAD = rb"(?:\xef\xbb\xbf)?\s*"
_SIGNATURES = {
    "pdf": re.compile(_LEAD + rb"%PDF-\d"),
    "rtf": re.compile(_LEAD + rb"\{\\rtf"),
    "html": re.compile(_LEAD + rb"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.IGNORECASE),
}


def format_of(data: bytes, name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    named, found = FORMATS.get(suffix), _sniff(data, name, suffix)
    if suffix in _OTHER_PROGRAMS and found in ("txt", "html"):
        raise _not_read(name, _OTHER_PROGRAMS[suffix])
    if named is None or named == found:
        return found
    if (found == "txt" and named in ("md", "fountain", "html")) or (named == "pdf" and b"%PDF-" in data[:1024]):
        return named
    if found == "txt" and b"\0" in data[:4096] and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise FicClaimError(f"{name}: the file is damaged, or is not {_DESCRIPTIONS[named]}. Save or export it again.")
    raise FicClaimError(f"{name}: this is {_DESCRIPTIONS[found]}, not a {suffix} file. Rename it to end in .{found}.")


def _not_read(name: str, description: str) -> FicClaimError:
    return FicClaimError(f"{name}: this is {description}, which cannot be read. Save or export it as .docx or .txt.")


def _sniff(data: bytes, name: str, suffix: str) -> str:
    if data.startswith(_OLD_OFFICE):
        from ficclaim_core.readers.archive import encrypted

        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted(name)
        raise _not_read(name, "an old Word file (.doc)")
    if _IMAGE.match(data):
        raise FicClaimError(f"{name}: this is a picture, not text. Run it through text recognition (OCR) first.")
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _sniff_package(data, name, suffix)
    return next((kind for kind, signature in _SIGNATURES.items() if signature.match(data[:1024])), "txt")


def _sniff_package(data: bytes, name: str, suffix: str) -> str:
    from ficclaim_core.readers.archive import Archive
    from ficclaim_core.readers.formats.docx import main_part

    package = Archive(data, name)
    media_type = package.read("mimetype") if "mimetype" in package else b""
    if b"opendocument.text" in media_type or (not media_type and "content.xml" in package):
        return "odt"
    if b"epub" in media_type or "META-INF/container.xml" in package:
        return "epub"
    if (part := main_part(package)) and not part.startswith(("xl/", "ppt/")):
        return "docx"
    if suffix in _OTHER_PROGRAMS:
        raise _not_read(name, _OTHER_PROGRAMS[suffix])
    raise FicClaimError(
        f"{name}: this is a zip archive with no manuscript format inside. Unpack it, or export the story as .docx."
    )
