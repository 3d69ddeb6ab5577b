"""Word documents, read as if every tracked change were accepted."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ficclaim_core.readers import draft
from ficclaim_core.readers.archive import Archive, Element, attribute, damaged, local_name, resolve
from ficclaim_core.readers.draft import Draft, DraftWriter

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\u00ad"}
_NOT_TEXT = frozenset("pPr rPr sdtPr sectPr tblPr trPr tcPr Fallback rt instrText delInstrText".split())
_SIDE_PARTS = {
    "footnotes": draft.FOOTNOTES,
    "endnotes": draft.FOOTNOTES,
    "header": draft.RUNNING_HEADS,
    "footer": draft.RUNNING_HEADS,
    "comments": draft.COMMENTS,
}
_LINE_ENDS_AS_SPACES = str.maketrans("\r\n", "  ")


class TextNode(NamedTuple):
    """The element behind `text[start:end]`: a `w:t`, letter for letter, or one character such as a `w:tab`."""

    start: int
    end: int
    element: Element


@dataclass(frozen=True)
class WordText:
    part: str
    """The name of the main part in the package."""
    root: Element
    text: str
    nodes: list[TextNode]


def word_text(data: bytes, name: str) -> WordText:
    """The extracted text with the XML that it came from, for writing comments into a copy."""
    reader = _WordReader(Archive(data, name))
    return WordText(reader.part, reader.root, reader.read().text, reader.nodes)


def read_docx(data: bytes, name: str) -> Draft:
    return _WordReader(Archive(data, name)).read()


def main_part(package: Archive) -> str | None:
    named = (target for kind, target in _relations(package, "") if kind == "officeDocument")
    return next(named, "word/document.xml" if "word/document.xml" in package else None)


def _relations(package: Archive, part: str) -> list[tuple[str, str]]:
    folder, _, file = part.rpartition("/")
    listing = f"{folder}/_rels/{file}.rels".lstrip("/")
    return [
        (link.get("Type", "").rpartition("/")[2], resolve(part, link.get("Target", "")))
        for link in (package.xml(listing).iter("{*}Relationship") if listing in package else ())
        if link.get("TargetMode") != "External"
    ]


def _value(parent: Element | None, child: str) -> str | None:
    return None if parent is None else attribute(parent.find("{*}" + child), "val")


def _words_of(element: Element) -> str:
    pieces = element.iter("{*}p", "{*}t", "{*}delText", "{*}tab", "{*}br")
    return "".join(piece.text or " " for piece in pieces)


def _has_outline_level(properties: Element | None) -> bool:
    return _value(properties, "outlineLvl") not in (None, "9")


class _WordReader:
    def __init__(self, package: Archive) -> None:
        self._package = package
        self.part = main_part(package) or "word/document.xml"
        self.root = package.xml(self.part)
        self.nodes: list[TextNode] = []
        self._writer = DraftWriter(package.name)
        self._styles: dict[str | None, Element] = {}
        self._text_boxes: list[Element] = []

    def read(self) -> Draft:
        body = self.root.find("{*}body")
        if body is None:
            raise damaged(self._package.name, "it has no body")
        for kind, part in dict.fromkeys(_relations(self._package, self.part)):
            if part in self._package and kind == "styles":
                styles = self._package.xml(part).iter("{*}style")
                self._styles = {attribute(style, "styleId"): style for style in styles}
            elif part in self._package and kind in _SIDE_PARTS:
                self._writer.omit(_SIDE_PARTS[kind], _words_of(self._package.xml(part)))
            elif part in self._package and kind == "aFChunk":
                embedded = self._package.read(part).decode("latin-1")
                self._writer.omit("embedded files (save the document in Word to merge them)", embedded)
        self._children(body)
        return self._writer.finish()

    def _children(self, parent: Element) -> None:
        for element in parent:
            tag = local_name(element)
            if tag == "t":
                self._add((element.text or "").translate(_LINE_ENDS_AS_SPACES), element)
            elif tag in _CHARACTERS:
                self._add(_CHARACTERS[tag], element)
            elif tag == "p":
                self._paragraph(element)
            elif tag in ("del", "moveFrom") or (tag == "tr" and element.find("{*}trPr/{*}del") is not None):
                self._writer.omit(draft.DELETIONS, _words_of(element))
            elif tag == "r" and self._is_hidden(element):
                self._writer.omit(draft.HIDDEN, _words_of(element))
            elif tag == "txbxContent":
                self._text_boxes.append(element)
            elif tag == "rect" and attribute(element, "hr") == "t":
                self._writer.scene_break()
            elif tag not in _NOT_TEXT:
                self._children(element)
                if tag == "tc":
                    self._writer.end_paragraph()

    def _add(self, text: str, element: Element) -> None:
        if text:
            self.nodes.append(TextNode(self._writer.length, self._writer.length + len(text), element))
            self._writer.add(text)

    def _paragraph(self, paragraph: Element) -> None:
        self._children(paragraph)
        properties = paragraph.find("{*}pPr")
        if properties is not None and self._runs_on(properties):
            return
        names, outlined = self._style_names(_value(properties, "pStyle"))
        self._writer.end_paragraph(
            heading=outlined or _has_outline_level(properties) or bool(re.search(r"heading \d|^title$", names, re.M)),
            left_out=draft.CONTENTS if re.search(r"^toc ", names, re.M) else None,
        )
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self._children(box)

    def _runs_on(self, properties: Element) -> bool:
        """Whether the paragraph's end is deleted, or it is only the large first letter of the next."""
        if attribute(properties.find("{*}framePr"), "dropCap") in ("drop", "margin"):
            return True
        is_deleted = any(properties.find("{*}rPr/{*}" + tag) is not None for tag in ("del", "moveFrom"))
        return is_deleted and not self._text_boxes

    def _style_names(self, style_id: str | None) -> tuple[str, bool]:
        """The names of a style and its ancestors, one a line, and whether it has a place in the outline."""
        names: list[str] = []
        level = None
        while style_id and len(names) < 10:
            style = self._styles.get(style_id)
            names.append(_value(style, "name") or re.sub(r"(?<=\D)(?=\d)", " ", style_id))
            level = level or _value(None if style is None else style.find("{*}pPr"), "outlineLvl")
            style_id = _value(style, "basedOn")
        return "\n".join(names).lower(), level not in (None, "9")

    @staticmethod
    def _is_hidden(run: Element) -> bool:
        vanish = run.find("{*}rPr/{*}vanish")
        return vanish is not None and attribute(vanish, "val") not in ("0", "false", "off")
