"""A .docx as a zip of parts. Only the parts that are asked for are parsed: the rest are copied byte for byte."""

import io
import posixpath
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO

from lxml import etree

from ficclaim_core.readers import archive
from ficclaim_core.readers.archive import Element
from ficclaim_core.readers.formats.docx import links_part, main_part

# Word drops a zip's comment when it saves, so a copy that still has this one holds none of the writer's work.
UNTOUCHED = b"written by plotcheck"
_CONTENT_TYPES = "[Content_Types].xml"
_RELATIONSHIPS = "http://schemas.openxmlformats.org/package/2006/relationships"


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._reader = archive.Archive(data, name)
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._names = {member.replace("\\", "/").lower(): member for member in self._zip.namelist()}
        self._parsed: dict[str, Element] = {}
        self.main = main_part(self._reader) or "word/document.xml"

    def xml(self, part: str) -> Element:
        """A part's root. Changes to it are saved."""
        if part.lower() not in self._parsed:
            self._parsed[part.lower()] = self._reader.xml(part)
        return self._parsed[part.lower()]

    def put(self, part: str, root: Element) -> None:
        self._names.setdefault(part.lower(), part)
        self._parsed[part.lower()] = root

    def related(self, kind: str) -> Element | None:
        """The part of this kind that belongs to the main text, such as `comments`."""
        for link in self._links():
            part = archive.resolve(self.main, link.get("Target", ""))
            if link.get("Type", "").endswith(f"/{kind}") and part.lower() in self._names:
                return self.xml(part)
        return None

    def add(self, relationship: str, root: Element) -> Element:
        """Give the main text a new part, named after the end of its relationship's type."""
        kind = posixpath.basename(relationship)
        name = posixpath.join(posixpath.dirname(self.main), f"{kind}.xml")
        self.put(name, root)

        types = self.xml(_CONTENT_TYPES)
        types[:] = [entry for entry in types if entry.get("PartName") != f"/{name}"]
        content_type = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
        etree.SubElement(types, sibling_tag(types, "Override"), PartName=f"/{name}", ContentType=content_type)

        links = self._links()
        links[:] = [link for link in links if link.get("Type") != relationship]
        taken = {link.get("Id") for link in links}
        free = next(f"rId{number}" for number in range(1, len(taken) + 2) if f"rId{number}" not in taken)
        etree.SubElement(links, sibling_tag(links, "Relationship"), Id=free, Type=relationship, Target=f"{kind}.xml")
        return root

    def drop(self, kind: str) -> None:
        """Remove the main text's part of this kind, if it has one."""
        links, types = self._links(), self.xml(_CONTENT_TYPES)
        for link in [link for link in links if link.get("Type", "").endswith(f"/{kind}")]:
            part = archive.resolve(self.main, link.get("Target", "")).lower()
            links.remove(link)
            types[:] = [entry for entry in types if entry.get("PartName", "").lower() != f"/{part}"]
            for name in (part, links_part(part)):
                self._names.pop(name, None)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as copy:
            copy.comment = UNTOUCHED
            for part, member in self._names.items():
                with copy.open(member, "w") as target:
                    if part in self._parsed:
                        self._parsed[part].getroottree().write(target, encoding="UTF-8", standalone=True)
                    else:
                        self._copy(member, target)
        return buffer.getvalue()

    def _copy(self, member: str, target: IO[bytes]) -> None:
        try:
            with self._zip.open(member) as source:
                shutil.copyfileobj(source, target)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise archive.damaged(self.name, f"its part {member!r} cannot be unpacked") from None

    def _links(self) -> Element:
        part = links_part(self.main)
        if part.lower() not in self._names:
            self.put(part, etree.Element(f"{{{_RELATIONSHIPS}}}Relationships", nsmap={None: _RELATIONSHIPS}))
        return self.xml(part)


def is_untouched_copy(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as file:
            return file.comment == UNTOUCHED
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def sibling_tag(element: Element, name: str) -> str:
    """`name` in the namespace of `element`, which differs between strict and ordinary documents."""
    return f"{{{etree.QName(element).namespace}}}{name}"
