"""Web pages, and the pages of an EPUB."""

import re

from lxml import etree

from ficclaim_core.readers import draft, limits
from ficclaim_core.readers.archive import Element
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.readers.formats.txt import plain_draft
from ficclaim_core.storage.files import decode_text

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6 hgroup".split())
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure footer form header "
    "li main nav ol p pre section summary table td th tr ul".split()
)
_NOT_TEXT = frozenset("title script style template svg noscript iframe button select textarea rt rp".split())
_NOTES = frozenset("footnote footnotes endnote endnotes rearnote rearnotes".split())
_MARKERS = frozenset("noteref footnote-ref sdfootnoteanc sdendnoteanc msofootnotereference pagenum".split())
_MATTER = {
    **dict.fromkeys("toc landmarks page-list loi lot".split(), draft.CONTENTS),
    **dict.fromkeys("frontmatter cover titlepage halftitlepage imprint dedication".split(), draft.FRONT_MATTER),
    **dict.fromkeys("backmatter colophon acknowledgments bibliography glossary index".split(), draft.BACK_MATTER),
}
_STORY = frozenset("prologue epilogue chapter".split())
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
_NOTE_ID = re.compile(r"(?:sdfootnote|sdendnote|ftn|edn)\d+")
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|source|wbr"
_SELF_CLOSED = re.compile(rf"(?i)<(?!(?:{_VOID})\b)([a-z][\w:]*+)([^<>]*)/>")
# An HTML parser would show a DOCTYPE's own declarations as text, and drop what follows the end tags.
_MISLEADING = re.compile(r"(?i)<!DOCTYPE[^<>\[]*\[(?:[^\]]{0,5000})\]\s*>|</(?:body|html)\s*>")


def read_html(data: bytes, name: str) -> Draft:
    source = decode_text(data, name)
    if not re.search(r"<[a-zA-Z!]", source):
        limits.check_length(name, limits.count_words(source), len(source))
        return plain_draft(source)
    if len(data) > limits.LARGEST_UNPACKED:
        raise limits.too_much(name, limits.LARGEST_UNPACKED // 1_000_000, "MB of text and markup")
    writer = DraftWriter(name)
    write_page(source, writer)
    return writer.finish()


def write_page(source: str, writer: DraftWriter, left_out: str | None = None) -> None:
    source = _SELF_CLOSED.sub(r"<\1\2></\1>", _MISLEADING.sub("", source))
    # Without `huge_tree` the parser drops deep or long text in silence. The limits are kept here instead.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if any("depth" in error.message for error in parser.error_log):
        raise limits.too_deep(writer.name)
    if root is not None:
        _Page(writer, left_out).write(root, 1)
    writer.end_paragraph(left_out=left_out)


def _types(element: Element) -> set[str]:
    return set(f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}".lower().split())


def _matter(element: Element, types: set[str]) -> str | None:
    if element.tag == "nav":
        return draft.CONTENTS
    reason = next((reason for kind, reason in _MATTER.items() if kind in types), None)
    if reason is None and "copyright-page" in types:
        reason = draft.FRONT_MATTER
    return None if reason is None or any(_types(inner) & _STORY for inner in element.iter("*")) else reason


def _omission(element: Element, labels: set[str]) -> str | None:
    if labels & _NOTES or _NOTE_ID.fullmatch(element.get("id", "")):
        return draft.FOOTNOTES
    if element.tag == "del" or (element.tag == "span" and "deletion" in labels):
        return draft.DELETIONS
    if "comment-start" in labels:
        return draft.COMMENTS
    if element.tag == "div" and element.get("title") in ("header", "footer"):
        return draft.RUNNING_HEADS
    if element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        return draft.HIDDEN
    return None


class _Page:
    def __init__(self, writer: DraftWriter, left_out: str | None) -> None:
        self._writer = writer
        self._left_out = left_out
        self._in_heading = self._in_pre = False

    def write(self, element: Element, depth: int) -> None:
        if depth > limits.DEEPEST_NESTING:
            raise limits.too_deep(self._writer.name)
        tag, types = element.tag, _types(element)
        labels = types | set(element.get("class", "").lower().split())
        is_page_number = "pagebreak" in types and not len(element) and len(element.text or "") < 12
        if tag in _NOT_TEXT or labels & _MARKERS or is_page_number:
            return
        if reason := _omission(element, labels):
            self._writer.omit(reason, "".join(element.itertext()))
        elif tag == "br":
            self._writer.add(" " if self._in_heading else "\n")
        elif tag == "hr" and not self._in_heading:
            self._end_paragraph()
            self._writer.scene_break()
        elif tag in _BLOCKS and not self._in_heading:
            self._block(element, types, depth)
        else:
            before, after = ("“", "”") if tag == "q" else (" ", " ") if tag in _BLOCKS else ("", "")
            self._text(before)
            self._content(element, depth)
            self._text(after)

    def _block(self, element: Element, types: set[str], depth: int) -> None:
        self._end_paragraph()
        outer = self._left_out, self._in_heading, self._in_pre
        self._left_out = self._left_out or _matter(element, types)
        # A heading that is never closed holds the paragraphs after it.
        holds_paragraphs = element.tag != "hgroup" and element.find("p") is not None
        self._in_heading = element.tag in _HEADINGS and not holds_paragraphs
        self._in_pre = self._in_pre or element.tag == "pre"
        self._content(element, depth)
        self._end_paragraph()
        self._left_out, self._in_heading, self._in_pre = outer

    def _content(self, element: Element, depth: int) -> None:
        self._text(element.text)
        for child in element:
            self.write(child, depth + 1)
            self._text(child.tail)

    def _text(self, text: str | None) -> None:
        if text:
            (self._writer.add if self._in_pre else self._writer.add_flowing)(text)

    def _end_paragraph(self) -> None:
        self._writer.end_paragraph(heading=self._in_heading, left_out=self._left_out)
