"""OpenDocument text, read as if every tracked change were accepted."""

import re
from collections.abc import Iterator

from ficclaim_core.readers import draft
from ficclaim_core.readers.archive import Archive, Element, attribute, damaged, encrypted, local_name
from ficclaim_core.readers.draft import Draft, DraftWriter

_OMITTED = {"note": draft.FOOTNOTES, "annotation": draft.COMMENTS, "tracked-changes": draft.DELETIONS}
_NOT_TEXT = frozenset("binary-data desc number ruby-text table-of-content-source forms object script".split())
_CHARACTERS = {"tab": "\t", "line-break": "\n", "s": " "}
_LONGEST_STYLE_CHAIN = 10
# Google Docs writes a heading as an ordinary paragraph in one of these styles.
_HEADING_STYLE = re.compile(r"Title|Heading_20_\d+")


def is_odt(archive: Archive) -> bool:
    return b"opendocument.text" in archive.media_type or (not archive.media_type and "content.xml" in archive)


def read_odt(data: bytes, name: str) -> Draft:
    package = Archive(data, name)
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise encrypted(name)
    content = package.xml("content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise damaged(name, "it has no body")
    roots = [package.xml("styles.xml"), content] if "styles.xml" in package else [content]
    writer = DraftWriter(name)
    for page in roots[0].iter("{*}master-page"):
        writer.omit(draft.RUNNING_HEADS, _words_of(page))
    styles = {attribute(style, "name"): style for root in roots for style in root.iter("{*}style")}
    outline = roots[0].find("{*}styles/{*}outline-style/{*}outline-level-style")
    _OdtReader(writer, styles, bool(attribute(outline, "num-format"))).blocks(body, None)
    return writer.finish()


def _words_of(element: Element) -> str:
    paragraphs = (child for child in element.iter("{*}p", "{*}h") if local_name(child.getparent()) != "change-info")
    return " ".join("".join(paragraph.itertext()) for paragraph in paragraphs)


class _OdtReader:
    def __init__(self, writer: DraftWriter, styles: dict[str | None, Element], is_numbered: bool) -> None:
        self._writer = writer
        self._styles = styles
        self._frames: list[Element] = []
        self._is_numbered = is_numbered
        self._chapters = 0

    def blocks(self, parent: Element, left_out: str | None) -> None:
        for element in parent:
            tag = local_name(element)
            if self._is_omitted(element) or tag in _NOT_TEXT:
                continue
            if tag in ("p", "h"):
                self._paragraph(element, left_out)
            else:
                start = self._writer.length
                self.blocks(element, draft.CONTENTS if tag == "table-of-content" else left_out)
                if tag == "table-cell":
                    self._writer.end_cell(start)

    def _paragraph(self, paragraph: Element, left_out: str | None) -> None:
        styles = set(self._lineage(paragraph))
        self._inline(paragraph)
        is_heading = local_name(paragraph) == "h"
        if is_heading and self._is_numbered and attribute(paragraph, "outline-level") == "1":
            self._chapters += 1
            if self._writer.is_between_paragraphs:
                self._writer.label(f"Chapter {self._chapters}")
        self._writer.end_paragraph(heading=is_heading or any(map(_HEADING_STYLE.fullmatch, styles)), left_out=left_out)
        if "Horizontal_20_Line" in styles:
            self._writer.scene_break()
        frames, self._frames = self._frames, []
        for frame in frames:
            self.blocks(frame, left_out)

    def _inline(self, parent: Element) -> None:
        italic = self._setting(parent, "font-style") == "italic"
        self._writer.add_flowing(parent.text or "", italic)
        for element in parent:
            tag = local_name(element)
            if tag in _CHARACTERS:
                self._writer.add(_CHARACTERS[tag])
            elif tag and ":drawing:" in element.tag:
                self._frames.append(element)
            elif tag and tag not in _NOT_TEXT and not self._is_omitted(element):
                self._inline(element)
            self._writer.add_flowing(element.tail or "", italic)

    def _is_omitted(self, element: Element) -> bool:
        """Whether `element` is no part of the story. If so, its words are counted as left out."""
        tag = local_name(element)
        if tag in _OMITTED:
            self._writer.omit(_OMITTED[tag], _words_of(element))
        elif tag and self._setting(element, "display") == "none":
            self._writer.omit(draft.HIDDEN, "".join(element.itertext()))
        else:
            return not tag
        return True

    def _setting(self, element: Element, name: str) -> str | None:
        """The element's own, or else that of its nearest style."""
        styles = (self._styles[style] for style in self._lineage(element) if style in self._styles)
        holders = (element, *(style.find("{*}text-properties") for style in styles))
        return next(filter(None, (attribute(holder, name) for holder in holders)), None)

    def _lineage(self, element: Element) -> Iterator[str]:
        name = attribute(element, "style-name")
        for _ in range(_LONGEST_STYLE_CHAIN):
            if name is None:
                return
            yield name
            name = attribute(self._styles.get(name), "parent-style-name")
