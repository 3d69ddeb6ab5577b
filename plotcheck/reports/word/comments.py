"""The comments of a Word document: which are plotcheck's, which are resolved, and adding and removing them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

from lxml import etree

from ficclaim_core.readers.archive import Element
from ficclaim_core.storage.versions import require_known_format
from ficclaim_core.terminal import printable
from plotcheck.findings import ID_PATTERN
from plotcheck.reports.word.package import Package, sibling_tag

FORMAT_VERSION = 1
AUTHOR = "plotcheck"
Line = Sequence[tuple[str, bool]]
"""Pieces of text, each with whether it is bold."""

# Word's "remove personal information" renames every author.
_OUR_AUTHORS = (AUTHOR, "Author", "", None)
_SIGNATURE = re.compile(rf"^plotcheck id: ({ID_PATTERN}) \(format (\d+)\)", re.MULTILINE)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_W14 = "http://schemas.microsoft.com/office/word/2010/wordml"
_W15 = "http://schemas.microsoft.com/office/word/2012/wordml"
_COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"
_PARAGRAPH_ID = f"{{{_W14}}}paraId"
_STATE_OF, _PARENT, _DONE = (f"{{{_W15}}}{name}" for name in ("paraId", "paraIdParent", "done"))
_COMMENTS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
_STRICT_COMMENTS = "http://purl.oclc.org/ooxml/officeDocument/relationships/comments"
_STATES = "http://schemas.microsoft.com/office/2011/relationships/commentsExtended"


@dataclass(frozen=True)
class OwnComment:
    element: Element
    finding_id: str
    is_resolved: bool

    @property
    def number(self) -> str:
        return str(self.element.get(sibling_tag(self.element, "id")))


def own_comments(package: Package) -> list[OwnComment]:
    states = _children(package.related("commentsExtended"))
    done = {state.get(_STATE_OF, "").upper() for state in states if state.get(_DONE) in ("1", "true", "on")}
    found = []
    for comment in _children(package.related("comments")):
        text = "\n".join("".join(paragraph.itertext("{*}t")) for paragraph in comment.iter("{*}p"))
        signature = _SIGNATURE.search(text)
        if signature and comment.get(sibling_tag(comment, "author")) in _OUR_AUTHORS:
            require_known_format(int(signature[2]), FORMAT_VERSION, package.name)
            found.append(OwnComment(comment, signature[1], not done.isdisjoint(_paragraph_ids(comment))))
    return found


class Comments:
    """Changes a package's comments. Their marks in the main text are the caller's to place."""

    def __init__(self, package: Package) -> None:
        self._package = package
        main = package.xml(package.main)
        word = etree.QName(main).namespace
        comments, states = package.related("comments"), package.related("commentsExtended")
        if comments is None:
            root = etree.Element(sibling_tag(main, "comments"), nsmap={"w": word, "w14": _W14, "mc": _COMPATIBILITY})
            root.set(f"{{{_COMPATIBILITY}}}Ignorable", "w14")
            comments = package.add(_STRICT_COMMENTS if "purl.oclc.org" in word else _COMMENTS, root)
        if states is None:
            states = package.add(_STATES, etree.Element(f"{{{_W15}}}commentsEx", nsmap={"w15": _W15}))
        self._comments: Element = comments
        self._states: Element = states
        # Comments share their numbers with bookmarks and tracked changes.
        numbers = {node.get(self._tag("id")) for root in (main, self._comments) for node in root.iter("{*}*")}
        self._free_numbers = (str(number) for number in count() if str(number) not in numbers)
        taken = _paragraph_ids(main) | _paragraph_ids(self._comments)
        self._free_paragraph_ids = (f"{n:08X}" for n in count(0x3C000001) if f"{n:08X}" not in taken)

    def write(self, finding_id: str, lines: list[Line], old: OwnComment | None) -> str:
        """Add a comment and return its number. Writing over an old one keeps the writer's replies under it."""
        comment = old.element if old else etree.SubElement(self._comments, self._tag("comment"), nsmap={"w14": _W14})
        stated = {state.get(_STATE_OF, "").upper() for state in self._states} & _paragraph_ids(comment)
        paragraph_id = min(stated) if stated else next(self._free_paragraph_ids)
        if not stated:
            etree.SubElement(self._states, f"{{{_W15}}}commentEx", {_STATE_OF: paragraph_id, _DONE: "0"})
        number = old.number if old else next(self._free_numbers)
        date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for name, value in {"id": number, "author": AUTHOR, "date": date, "initials": "PC"}.items():
            comment.set(self._tag(name), value)
        comment[:] = []
        for line in [*lines, [(f"plotcheck id: {finding_id} (format {FORMAT_VERSION})", False)]]:
            paragraph = etree.SubElement(comment, self._tag("p"))
            for text, is_bold in line:
                self._add_run(paragraph, text, is_bold)
        paragraph.set(_PARAGRAPH_ID, paragraph_id)
        return number

    def remove(self, old: OwnComment) -> None:
        """The writer's replies stay, as comments of their own."""
        ids = _paragraph_ids(old.element)
        self._comments.remove(old.element)
        for state in _children(self._states):
            if state.get(_STATE_OF, "").upper() in ids:
                self._states.remove(state)
            elif state.get(_PARENT, "").upper() in ids:
                del state.attrib[_PARENT]
        for entry in _children(self._package.related("commentsIds")):
            if entry.get(sibling_tag(entry, "paraId"), "").upper() in ids:
                entry.getparent().remove(entry)
                for extra in _children(self._package.related("commentsExtensible")):
                    if extra.get(sibling_tag(extra, "durableId")) == entry.get(sibling_tag(entry, "durableId")):
                        extra.getparent().remove(extra)

    def drop_if_empty(self) -> None:
        """Word writes no parts for comments where there are none."""
        if not _children(self._comments):
            for kind in ("comments", "commentsExtended", "commentsIds", "commentsExtensible"):
                self._package.drop(kind)

    def _add_run(self, paragraph: Element, text: str, is_bold: bool) -> None:
        run = etree.SubElement(paragraph, self._tag("r"))
        if is_bold:
            etree.SubElement(etree.SubElement(run, self._tag("rPr")), self._tag("b"))
        set_text(etree.SubElement(run, self._tag("t")), one_line(text))

    def _tag(self, name: str) -> str:
        return sibling_tag(self._comments, name)


def one_line(piece: str) -> str:
    """As `printable`, but with the spaces at either end, which part it from the pieces beside it."""
    return _NOT_XML.sub("\ufffd", printable(f"|{piece}|")[1:-1])


def set_text(node: Element, text: str) -> None:
    node.text = _NOT_XML.sub("\ufffd", text)
    node.set(_SPACE, "preserve")


def _children(root: Element | None) -> list[Element]:
    return [] if root is None else list(root.iterchildren("{*}*"))


def _paragraph_ids(element: Element) -> set[str]:
    return {paragraph.get(_PARAGRAPH_ID, "").upper() for paragraph in element.iter("{*}p")} - {""}
