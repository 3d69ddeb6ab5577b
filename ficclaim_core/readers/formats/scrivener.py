"""Scrivener 2 and 3 projects, as a folder or a zipped backup: the draft alone, in the binder's order."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePath, PurePosixPath

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import draft, limits
from ficclaim_core.readers.archive import Archive, Element, damaged, parse_xml
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.readers.formats.rtf import read_rtf
from ficclaim_core.text.lines import LONGEST_HEADING

# Scrivener keeps its own marks in the RTF as ordinary characters.
_NOTE = re.compile(r"(?s)\{\\Scrv_(annot|fn)((?:(?!\{\\Scrv_\1).)*?)\\end_Scrv_\1\}")
_MARK = re.compile(r"<!?\$[A-Za-z][^<>\n]{0,200}>|\{\\Scrv_ps=|\\end_Scrv_ps\}|\{\$SCRImageLink[^{}]{0,1000}\}|\ufffc")
_HEADING_MARK = "<$Scr_H::"
_SIDE_FILES = {"synopses": "synopsis.txt", "document notes": "notes.rtf", draft.COMMENTS: ".comments"}
_GONE = "\0"


def binder_of(path: Path) -> Path | None:
    """The `.scrivx` file of the project that `path` names, if it names one."""
    if not path.is_dir():
        return path if path.suffix.lower() == ".scrivx" and path.is_file() else None
    binders = _binders([file.name for file in path.glob("*")])
    return path / _one_binder(binders, path.resolve().name, str(path)) if binders else None


def project_files(binder: Path) -> list[Path]:
    """The binder, and the files that hold its documents."""
    return [binder, *(path for path in (binder.parent / "Files").rglob("*") if path.is_file())]


def read_project(binder: Path, name: str) -> Draft:
    files = {path.relative_to(binder.parent).as_posix().lower(): path for path in project_files(binder)}
    root = parse_xml(limits.read_within_limit(binder), name, binder.name)
    return _Project(name, [*files], lambda part: limits.read_within_limit(files[part])).read(root)


def is_backup(archive: Archive) -> bool:
    return bool(_binders(archive.parts))


def read_backup(data: bytes, name: str) -> Draft:
    archive = Archive(data, name)
    binders = _binders(archive.parts)
    folders = {PurePosixPath(binder).parent for binder in binders}
    binder = _one_binder(binders, folders.pop().name if len(folders) == 1 else "", name)
    folder = binder[: binder.rfind("/") + 1]
    files = [part.removeprefix(folder) for part in archive.parts if part.startswith(folder)]
    return _Project(name, files, lambda part: archive.read(folder + part)).read(archive.xml(binder))


def _binders(files: Sequence[str]) -> list[str]:
    return sorted(file for file in files if file.lower().endswith(".scrivx") and PurePath(file).name[0] != ".")


def _one_binder(binders: list[str], folder: str, name: str) -> str:
    """A sync conflict leaves a second binder beside the one that is named after the project."""
    own = [binder for binder in binders if PurePath(binder).stem.lower() == PurePath(folder).stem.lower()] or binders
    if len(own) > 1:
        raise FicClaimError(
            f"{name}: it holds several Scrivener binders ({draft.some_of(own)}). Give one .scrivx file."
        )
    return own[0]


def _title(item: Element) -> str:
    return " ".join((item.findtext("Title") or "").split()) or "Untitled"


def _items(parent: Element, above: tuple[str, ...] = ()) -> Iterator[tuple[Element, str]]:
    """Every item under `parent`, with its place in the binder. Namesakes, such as "Scene", are numbered."""
    children = parent.findall("Children/BinderItem")
    counts, seen = Counter(map(_title, children)), Counter[str]()
    for child in children:
        title = _title(child)
        seen[title] += 1
        place = (*above, title if counts[title] == 1 else f"{title} {seen[title]}")
        yield child, " / ".join(place)[-LONGEST_HEADING:]
        yield from _items(child, place)


class _Project:
    def __init__(self, name: str, files: list[str], read: Callable[[str], bytes]) -> None:
        """`files` are in lower case, and relative to the project's folder."""
        self._name, self._files, self._read = name, set(files), read
        self._writer = DraftWriter(name)

    def read(self, root: Element) -> Draft:
        manuscript = root.find("Binder/BinderItem[@Type='DraftFolder']")
        if manuscript is None:
            raise damaged(self._name, "its binder has no draft folder")
        if any(file.endswith(".icloud") for file in self._files):
            raise FicClaimError(f"{self._name}: part of it is still in iCloud. Download the project, and try again.")
        items = list(_items(manuscript))
        # Scrivener for the Mac marks what is included, and leaves the mark off the rest.
        marks = [item.findtext("MetaData/IncludeInCompile") for item, _ in items]
        unmarked = "No" if "Yes" in marks else "Yes"
        excluded = []
        for (item, place), mark in zip([(manuscript, _title(manuscript)), *items], ["Yes", *marks], strict=True):
            if (file := self._text_file(item)) and (mark or unmarked) == "Yes":
                self._write(file, place)
            elif file:
                excluded.append(place)
        others = [item for item in root.findall("Binder/BinderItem") if item is not manuscript]
        outside = [_title(item) for item in others if any(map(self._text_file, item.iter("BinderItem")))]
        self._writer.omit_named("documents not included in compile", excluded)
        self._writer.omit_named("documents outside the draft", outside)
        kinds = [kind for kind, ending in _SIDE_FILES.items() if any(file.endswith(ending) for file in self._files)]
        self._writer.omit_named("the inspector's text", kinds)
        return self._writer.finish()

    def _text_file(self, item: Element) -> str | None:
        """A folder may have text too, and a document that nobody has typed in has no file."""
        files = (f"files/data/{item.get('UUID')}/content.rtf".lower(), f"files/docs/{item.get('ID')}.rtf")
        return next((file for file in files if file in self._files), None)

    def _write(self, file: str, place: str) -> None:
        data, name = self._read(file), f"{self._name}, {place}"
        if not data.lstrip().startswith(b"{\\rtf"):
            raise damaged(name, "its text is not Rich Text, or has not finished syncing")
        rich = read_rtf(data, name)
        for part in rich.omitted:
            self._writer.omit_words(part.reason, part.words)
        # Marks are blanked in place, since a note may span paragraphs.
        text = _MARK.sub(lambda mark: _GONE * len(mark[0]), _NOTE.sub(self._blank_note, rich.text))
        self._writer.label(place)
        edges = [edge for run in rich.italics for edge in run]
        for block in rich.blocks:
            start = self._writer.length
            first, last = bisect_right(edges, block.start), bisect_left(edges, block.end)
            for index, run in enumerate(pairwise([block.start, *edges[first:last], block.end]), start=first):
                self._writer.add(text[slice(*run)].replace(_GONE, ""), italic=index % 2 == 1)
            if text[block.end : block.end + 1] == _GONE:
                continue  # The paragraph's end is inside a note.
            is_heading = block.heading or _HEADING_MARK in rich.text[block.start : block.end].rsplit("<!$", 1)[0]
            self._writer.end_paragraph(heading=is_heading, left_out=block.left_out)
            if block.ends_cell:
                self._writer.end_cell(start)

    def _blank_note(self, note: re.Match[str]) -> str:
        self._writer.omit(
            draft.COMMENTS if note[1] == "annot" else draft.FOOTNOTES, note[2].split("\\text=")[-1].lstrip("=")
        )
        return _GONE * len(note[0])
