"""Formats and projects that are not read. Each is refused by name, with the way to export from it."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers.archive import encrypted


class Unsupported(NamedTuple):
    description: str
    export: str = "Export it from that program as .docx or .txt."

    def error(self, name: str) -> FicClaimError:
        return FicClaimError(f"{name}: this is {self.description}, which cannot be read. {self.export}")


def _pandoc(description: str, suffix: str) -> Unsupported:
    return Unsupported(description, f"Convert it first: pandoc book{suffix} -o book.docx")


_OLD_WORD = Unsupported("an old Word file (.doc)", "In Word, choose File > Save As, and save it as .docx.")
_LATEX = _pandoc("LaTeX", ".tex")
_ORG = _pandoc("Org markup", ".org")
_NOVELWRITER = Unsupported(
    "a novelWriter project", "In novelWriter, choose Tools > Build Manuscript, as .odt or .docx."
)
_MANUSKRIPT = Unsupported("a Manuskript project", "In Manuskript, choose File > Compile, as Markdown or .docx.")
_ULYSSES = Unsupported("a Ulysses library", "In Ulysses, select the group and export it as DOCX.")
_XML = Unsupported("XML", "Export the story from the program that wrote it, as .docx or .txt.")

# The name or suffix of a file that makes its whole folder a project, whose other files are not the book.
_PROJECT_FILES = {
    ".nwx": _NOVELWRITER,
    ".msk": _MANUSKRIPT,
    "manuskript": _MANUSKRIPT,
    ".ulgroup": _ULYSSES,
    "binder.scrivproj": Unsupported("a Scrivener 1 project", "Open it in a newer Scrivener, which updates it."),
    **dict.fromkeys(
        (".yw5", ".yw6", ".yw7"), Unsupported("a yWriter project", "In yWriter, export the project as RTF.")
    ),
    ".novx": Unsupported("a novelibre project", "In novelibre, export the final manuscript as .odt."),
}
_SUFFIXES = {
    **{suffix: program for suffix, program in _PROJECT_FILES.items() if suffix.startswith(".")},
    ".doc": _OLD_WORD,
    ".pages": Unsupported("a Pages file", "In Pages, export it with File > Export To > Word."),
    ".gdoc": Unsupported("a link to a Google document", "In Google Docs, choose File > Download > Microsoft Word."),
    ".scriv": Unsupported("not a whole Scrivener project", "Give the .scriv folder, or a zipped backup of it."),
    ".scrivx": Unsupported("only the binder of a Scrivener project", "Give the .scriv folder, or a zipped backup."),
    ".nwd": _NOVELWRITER,
    **dict.fromkeys((".ulysses", ".ulyz"), _ULYSSES),
    **dict.fromkeys((".tex", ".ltx", ".latex"), _LATEX),
    ".org": _ORG,
    ".rst": _pandoc("reStructuredText", ".rst"),
    ".typ": _pandoc("Typst", ".typ"),
    ".fb2": _pandoc("a FictionBook", ".fb2"),
    **dict.fromkeys((".adoc", ".asciidoc"), Unsupported("AsciiDoc", "Convert it to HTML first: asciidoctor book.adoc")),
    **dict.fromkeys((".mobi", ".azw", ".azw3"), Unsupported("a Kindle book", "Give the EPUB that it was made from.")),
    ".fdx": Unsupported("a Final Draft script", "In Final Draft, export it as Rich Text or plain text."),
    ".fodt": Unsupported("a flat OpenDocument file", "In LibreOffice, save it as .odt."),
    ".abw": Unsupported("an AbiWord file"),
    ".bibisco2": Unsupported("a bibisco project"),
    ".celtx": Unsupported("a Celtx script"),
    ".fadein": Unsupported("a Fade In script"),
    ".highland": Unsupported("a Highland script"),
    ".lyx": Unsupported("a LyX document"),
    ".mellel": Unsupported("a Mellel document"),
    ".story": Unsupported("a Storyist project"),
    ".vellum": Unsupported("a Vellum book"),
    ".wpd": Unsupported("a WordPerfect file"),
    ".wps": Unsupported("a Works file"),
}
BUNDLES = (".scriv", ".pages", ".ulysses", ".vellum", ".mellel")
"""The suffixes of folders that a Mac shows as one file."""
_MARKUP = {
    rb"(?m)^\\(?:documentclass[\[{]|begin\{document\}|chapter\*?\{)": _LATEX,
    rb"\A%%~name:": _NOVELWRITER,
    rb"(?i)\A#\+title:": _ORG,
    rb"\A\s*<\?xml ": _XML,
    rb'\A\s*(?:\[\s*)?\{\s*"\w+"\s*:': _XML._replace(description="JSON"),
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*")


def by_suffix(path: PurePath) -> Unsupported | None:
    """What `path` is, if its suffix names a format that holds prose and is not read."""
    return _SUFFIXES.get(path.suffix.lower())


def project_of(path: PurePath) -> Unsupported | None:
    """The project that the file at `path` is the index of, if it is one that is not read."""
    return _PROJECT_FILES.get(path.name.lower()) or _PROJECT_FILES.get(path.suffix.lower())


def refuse_by_suffix(name: str) -> None:
    if found := by_suffix(PurePath(name)):
        raise found.error(name)


def refuse_project(files: Iterable[str], name: str) -> None:
    if found := next(filter(None, (project_of(PurePath(file)) for file in files)), None):
        raise found.error(name)


def refuse_markup(opening: bytes, name: str) -> None:
    """Markup that is read as plain text would have its comments taken for story."""
    if found := next((kind for pattern, kind in _MARKUP.items() if re.search(pattern, opening)), None):
        raise found.error(name)


def refuse_binary(data: bytes, name: str) -> None:
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise encrypted(name)
        raise (by_suffix(PurePath(name)) or _OLD_WORD).error(name)
    if _IMAGE.match(data):
        raise FicClaimError(f"{name}: this is a picture, not text. Run it through text recognition (OCR) first.")


def unknown_format(name: str) -> FicClaimError:
    return FicClaimError(
        f"{name}: {PurePath(name).suffix} is not a format that can be read. Export the story as .docx or, "
        "if this is plain text or Markdown, rename it to end in .txt or .md."
    )
