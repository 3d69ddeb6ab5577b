"""Zip packages and the XML inside them, opened within limits and without entities or fetches."""

import io
import posixpath
import zipfile
import zlib
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import limits

Element: TypeAlias = etree._Element

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


def damaged(name: str, detail: str) -> FicClaimError:
    return FicClaimError(f"{name}: the file is damaged ({detail}). Save or export it again, or use a backup.")


def encrypted(name: str) -> FicClaimError:
    return FicClaimError(f"{name}: the file is encrypted. Save a copy without a password or DRM, and check that.")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, name: str) -> str | None:
    """An attribute in whichever namespace, since the editions of a format differ in theirs."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def resolve(base: str, reference: str) -> str:
    """The part that `reference` names, seen from the part `base`."""
    target = unquote(reference.partition("#")[0])
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), target)).lstrip("/")


class Archive:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._unpacked = 0
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS:
            raise damaged(name, "its zip archive is cut short or corrupt") from None
        self._parts = {info.filename.replace("\\", "/").lower(): info for info in self._zip.infolist()}

    @property
    def parts(self) -> list[str]:
        """The names of its files, in lower case, without the copies that a Mac adds."""
        return [part for part in self._parts if not part.endswith("/") and not part.startswith("__macosx/")]

    @property
    def media_type(self) -> bytes:
        return self.read("mimetype") if "mimetype" in self else b""

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._parts

    def read(self, part: str) -> bytes:
        if part not in self:
            raise damaged(self.name, f"its part {part!r} is missing")
        info = self._parts[part.lower()]
        if info.flag_bits & 1:
            raise encrypted(self.name)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(self.name, f"its part {part!r} is packed in a way that the format forbids")
        self._unpacked += info.file_size
        if self._unpacked > limits.LARGEST_UNPACKED:
            raise limits.too_much(self.name, limits.LARGEST_UNPACKED // 1_000_000, "MB of unpacked text and markup")
        try:
            with self._zip.open(info) as stream:
                # Asking for a size bounds the memory even when the archive lies about it.
                return stream.read(info.file_size + 1)
        except _ZIP_ERRORS:
            raise damaged(self.name, f"its part {part!r} cannot be unpacked") from None

    def xml(self, part: str) -> Element:
        return parse_xml(self.read(part), self.name, part)


def parse_xml(data: bytes, name: str, part: str) -> Element:
    parser = etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error):
            raise limits.too_deep(name) from None
        raise damaged(name, f"its part {part!r} is not well-formed XML") from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise FicClaimError(
            f"{name}: it declares XML entities, which are never expanded. Save it again from your editor."
        )
    return root
