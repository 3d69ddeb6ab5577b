"""Word documents, read as if every tracked change were accepted."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from ficclaim_core.readers import draft
from ficclaim_core.readers.archive import Archive, Element, attribute, damaged, local_name, resolve
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.text.lines import is_chapter_line

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "softHyphen": "\u00ad"}
_NOT_TEXT = frozenset("pPr rPr sdtPr sectPr tblPr trPr tcPr Fallback rt instrText delInstrText".split())
_SIDE_PARTS = {
    "footnotes": draft.FOOTNOTES,
    "endnotes": draft.FOOTNOTES,
    "header": draft.RUNNING_HEADS,
    "footer": draft.RUNNING_HEADS,
    "comments": draft.COMMENTS,
}
# Pages calls its first level "Heading", and book templates have styles such as "Chapter Title".
_HEADING_STYLE = re.compile(
    r"heading \d|^(?:title|heading(?: red)?|chapter(?: ?(?:title|name|number|heading))?)$", re.M
)
_LONGEST_STYLE_CHAIN = 10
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


def is_docx(archive: Archive) -> bool:
    part = main_part(archive)
    return part is not None and not part.startswith(("xl/", "ppt/"))


def main_part(package: Archive) -> str | None:
    named = (target for kind, target in _relations(package, "") if kind == "officeDocument")
    return next(named, "word/document.xml" if "word/document.xml" in package else None)


def links_part(part: str) -> str:
    """The part that lists the relationships of `part`."""
    folder, _, file = part.rpartition("/")
    return f"{folder}/_rels/{file}.rels".lstrip("/")


def _relations(package: Archive, part: str) -> list[tuple[str, str]]:
    listing = links_part(part)
    return [
        (link.get("Type", "").rpartition("/")[2], resolve(part, link.get("Target", "")))
        for link in (package.xml(listing).iter("{*}Relationship") if listing in package else ())
        if link.get("TargetMode") != "External"
    ]


def _value(parent: Element | None, child: str) -> str | None:
    return None if parent is None else attribute(parent.find("{*}" + child), "val")


def _is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting, "val") not in ("0", "false", "off")


def _words_of(element: Element) -> str:
    pieces = element.iter("{*}p", "{*}t", "{*}delText", "{*}tab", "{*}br")
    return "".join(piece.text or " " for piece in pieces)


def _is_contents(control: Element) -> bool:
    """Google Docs gives the entries of a table of contents no style of their own."""
    return attribute(control.find("{*}sdtPr/{*}docPartObj/{*}docPartGallery"), "val") == "Table of Contents"


def _is_link(paragraph: Element) -> bool:
    return paragraph.find("{*}hyperlink") is not None


def _inherited(properties: list[Element], path: str) -> str | None:
    """A paragraph's own setting, or else that of its nearest style."""
    return next(filter(None, (attribute(holder.find(path), "val") for holder in properties)), None)


class _Numbering:
    """The numbers that Word puts before paragraphs, such as "Chapter 3". They are always given in digits."""

    def __init__(self, root: Element | None = None) -> None:
        lists = {} if root is None else {attribute(one, "abstractNumId"): one for one in root.iter("{*}abstractNum")}
        uses = () if root is None else root.iter("{*}num")
        self._lists = {attribute(use, "numId"): lists.get(_value(use, "abstractNumId")) for use in uses}
        self._counts: dict[Element, dict[str, int]] = defaultdict(dict)

    def next_label(self, properties: list[Element]) -> str:
        definition = self._lists.get(_inherited(properties, "{*}numPr/{*}numId"))
        depth = _inherited(properties, "{*}numPr/{*}ilvl") or "0"
        levels = () if definition is None else definition.iterfind("{*}lvl")
        level = next((one for one in levels if attribute(one, "ilvl") == depth), None)
        if level is None or _value(level, "numFmt") == "bullet":
            return ""
        counts, start = self._counts[definition], _value(level, "start") or ""
        counts[depth] = counts.get(depth, int(start[:9]) - 1 if start.isdecimal() else 0) + 1
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]
        pattern = _value(level, "lvlText") or ""
        return re.sub(r"%([1-9])", lambda place: str(counts.get(str(int(place[1]) - 1), 1)), pattern)


class _WordReader:
    def __init__(self, package: Archive) -> None:
        self._package = package
        self.part = main_part(package) or "word/document.xml"
        self.root = package.xml(self.part)
        self.nodes: list[TextNode] = []
        self._writer = DraftWriter(package.name)
        self._styles: dict[str | None, Element] = {}
        self._text_boxes: list[Element] = []
        self._numbering = _Numbering()
        self._in_contents = False

    def read(self) -> Draft:
        body = self.root.find("{*}body")
        if body is None:
            raise damaged(self._package.name, "it has no body")
        for kind, part in dict.fromkeys(_relations(self._package, self.part)):
            if part in self._package and kind == "styles":
                styles = self._package.xml(part).iter("{*}style")
                self._styles = {attribute(style, "styleId"): style for style in styles}
            elif part in self._package and kind == "numbering":
                self._numbering = _Numbering(self._package.xml(part))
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
            elif tag == "r" and _is_on(element.find("{*}rPr/{*}vanish")):
                self._writer.omit(draft.HIDDEN, _words_of(element))
            elif tag == "txbxContent":
                self._text_boxes.append(element)
            elif tag == "rect" and attribute(element, "hr") == "t":
                self._writer.scene_break()
            elif tag not in _NOT_TEXT:
                start, outer = self._writer.length, self._in_contents
                if tag == "sdt" and not outer:
                    self._in_contents = _is_contents(element)
                self._children(element)
                self._in_contents = outer
                if tag == "tc":
                    self._writer.end_cell(start)

    def _add(self, text: str, element: Element) -> None:
        if text:
            self.nodes.append(TextNode(self._writer.length, self._writer.length + len(text), element))
            self._writer.add(text, self._is_italic(element.getparent()))

    def _paragraph(self, paragraph: Element) -> None:
        self._children(paragraph)
        properties = paragraph.find("{*}pPr")
        if properties is not None and self._runs_on(properties):
            return
        names, inherited = self._lineage(_value(properties, "pStyle"))
        settings = inherited if properties is None else [properties, *inherited]
        is_heading = _inherited(settings, "{*}outlineLvl") not in (None, "9") or bool(_HEADING_STYLE.search(names))
        label = self._numbering.next_label(settings)
        if self._writer.is_between_paragraphs and (is_heading or is_chapter_line(label)):
            self._writer.label(label)
        is_entry = re.search(r"^toc ", names, re.M) or (self._in_contents and _is_link(paragraph))
        self._writer.end_paragraph(heading=is_heading, left_out=draft.CONTENTS if is_entry else None)
        boxes, self._text_boxes = self._text_boxes, []
        for box in boxes:
            self._children(box)

    def _runs_on(self, properties: Element) -> bool:
        """Whether the paragraph's end is deleted, or it is only the large first letter of the next."""
        if attribute(properties.find("{*}framePr"), "dropCap") in ("drop", "margin"):
            return True
        is_deleted = any(properties.find("{*}rPr/{*}" + tag) is not None for tag in ("del", "moveFrom"))
        return is_deleted and not self._text_boxes

    def _lineage(self, style_id: str | None) -> tuple[str, list[Element]]:
        """The names of a style and its ancestors, one a line, and their paragraph settings."""
        names: list[str] = []
        settings: list[Element] = []
        while style_id and len(names) < _LONGEST_STYLE_CHAIN:
            style = self._styles.get(style_id)
            names.append(_value(style, "name") or re.sub(r"(?<=\D)(?=\d)", " ", style_id))
            settings += [] if style is None else style.findall("{*}pPr")
            style_id = _value(style, "basedOn")
        return "\n".join(names).lower(), settings

    def _is_italic(self, run: Element) -> bool:
        """By its own setting, or else by its character style's."""
        holders = (run, self._styles.get(_value(run.find("{*}rPr"), "rStyle") or ""))
        settings = (holder.find("{*}rPr/{*}i") for holder in holders if holder is not None)
        return _is_on(next((setting for setting in settings if setting is not None), None))
