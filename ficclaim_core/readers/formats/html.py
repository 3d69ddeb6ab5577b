"""Web pages, and the pages of an EPUB."""

import re
from collections.abc import Iterator

from lxml import etree

from ficclaim_core.readers import draft, limits
from ficclaim_core.readers.archive import Archive, Element
from ficclaim_core.readers.draft import Draft, DraftWriter
from ficclaim_core.readers.formats.txt import plain_draft
from ficclaim_core.storage.files import decode_text

SIGNATURE = rb"(?i:(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>]))"
MARKS = rb"(?i)\A\s*(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|meta|body|article|section|div|h[1-6]|p)[\s>]"

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6 hgroup".split())
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure footer form header "
    "li main nav ol p pre section summary table td th tr ul".split()
)
_NOT_TEXT = frozenset("title script style template svg noscript iframe button select textarea rt rp".split())
_NOTES = frozenset("footnote footnotes endnote endnotes rearnote rearnotes".split())
_MARKERS = frozenset("noteref footnote-ref sdfootnoteanc sdendnoteanc msofootnotereference pagenum".split())
# The wide labels "frontmatter" and "backmatter" are not believed: they also cover prologues and epilogues.
_MATTER = {
    **dict.fromkeys("toc landmarks page-list loi lot".split(), draft.CONTENTS),
    **dict.fromkeys("cover titlepage halftitlepage imprint dedication".split(), draft.FRONT_MATTER),
    **dict.fromkeys("colophon acknowledgments bibliography glossary index".split(), draft.BACK_MATTER),
    "copyright-page": draft.FRONT_MATTER,
}
_STORY = frozenset("prologue epilogue chapter".split())
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
_ITALIC = re.compile(r"(?i)font-style\s*:\s*italic")
_NOTE_ID = re.compile(r"(?:sdfootnote|sdendnote|ftn|edn)\d+")
# Google Docs ends a page with its footnotes and comments, each in a `div` that opens with a link back.
_GOOGLE_NOTE = re.compile(r"#?(ftnt|cmnt)\d+")
_INITIAL = re.compile(r"[\"'“‘]?[A-Z]")
_FONT = re.compile(r"(?i)</?font\b[^<>]*>")
_PARAGRAPH = re.compile(r"(?i)<p[\s>]")
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|source|wbr"
_SELF_CLOSED = re.compile(rf"(?i)<(?!(?:{_VOID})\b)([a-z][\w:]*+)([^<>]*)/>")
# An HTML parser would show a DOCTYPE's own declarations as text, and drop what follows the end tags.
_MISLEADING = re.compile(r"(?i)<!DOCTYPE[^<>\[]*\[(?:[^\]]{0,5000})\]\s*>|</(?:body|html)\s*>")


def read_html(data: bytes, name: str) -> Draft:
    source = decode_text(data, name)
    if not re.search(r"<[a-zA-Z!]", source):
        return plain_draft(limits.checked_text(name, source))
    if len(data) > limits.LARGEST_UNPACKED:
        raise limits.too_much(name, limits.LARGEST_UNPACKED // 1_000_000, "MB of text and markup")
    writer = DraftWriter(name)
    write_page(source, writer)
    return writer.finish()


def is_zipped_page(archive: Archive) -> bool:
    """Whether `archive` is one page with its pictures, as Google Docs downloads a web page."""
    others = [part for part in archive.parts if not part.startswith("images/")]
    return len(others) == 1 and others[0].endswith(".html")


def read_zipped_page(data: bytes, name: str) -> Draft:
    archive = Archive(data, name)
    return read_html(archive.read(next(part for part in archive.parts if not part.startswith("images/"))), name)


def parse_page(source: str, name: str) -> Element | None:
    source = _SELF_CLOSED.sub(r"<\1\2></\1>", _FONT.sub("", _MISLEADING.sub("", source)))
    # A browser ends a paragraph, and all that is open in it, where the next begins. This parser must be told.
    source = _PARAGRAPH.sub(r"</p>\g<0>", source)
    # Without `huge_tree` the parser drops deep or long text in silence. The limits are kept here instead.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    # The parser logs only its first hundred errors, and stops in silence at its greatest depth.
    depth, last = 1, root
    while last is not None and len(last):
        depth, last = depth + 1, last[-1]
    if depth >= limits.DEEPEST_HTML:
        raise limits.too_deep(name, limits.DEEPEST_HTML)
    return root


def write_page(source: str, writer: DraftWriter, left_out: str | None = None) -> None:
    page, root = _PageReader(writer, left_out), parse_page(source, writer.name)
    # Pages nest deeper than Python recurses, so each element hands its children back to this loop.
    open_elements = [] if root is None else [page.write(root)]
    while open_elements:
        if (child := next(open_elements[-1], None)) is None:
            open_elements.pop()
        else:
            open_elements.append(page.write(child))
    writer.end_paragraph(left_out=left_out)


def _types(element: Element) -> set[str]:
    return set(f"{element.get('epub:type', '')} {element.get('role', '').replace('doc-', '')}".lower().split())


def _is_contents_entry(paragraph: Element) -> bool:
    """Whether it is only a link to a heading, as Google Docs and Word write them, and perhaps a page number."""
    link = paragraph.find(".//a[@href]")
    if link is None or not link.get("href").startswith(("#h.", "#_Toc")):
        return False
    return not re.search(r"[^\W\d]", "".join(paragraph.xpath(".//text()[not(ancestor::a)]")))


def _matter(element: Element, types: set[str]) -> str | None:
    if element.tag == "nav" or (element.tag == "p" and _is_contents_entry(element)):
        return draft.CONTENTS
    reason = next((reason for kind, reason in _MATTER.items() if kind in types), None)
    return None if reason is None or any(_types(inner) & _STORY for inner in element.iter("*")) else reason


def _omission(element: Element, labels: set[str]) -> str | None:
    if labels & _NOTES or _NOTE_ID.fullmatch(element.get("id", "")):
        return draft.FOOTNOTES
    link = element.find("p/a[@id]") if element.tag == "div" and len(element) else None
    if link is not None and link.getparent() is element[0] and (note := _GOOGLE_NOTE.fullmatch(link.get("id"))):
        return draft.FOOTNOTES if note[1] == "ftnt" else draft.COMMENTS
    if element.tag == "del" or (element.tag == "span" and "deletion" in labels):
        return draft.DELETIONS
    if "comment-start" in labels:
        return draft.COMMENTS
    if element.tag == "div" and element.get("title") in ("header", "footer"):
        return draft.RUNNING_HEADS
    if element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        return draft.HIDDEN
    return None


class _PageReader:
    def __init__(self, writer: DraftWriter, left_out: str | None) -> None:
        self._writer = writer
        self._left_out = left_out
        self._in_heading = self._in_pre = self._in_italics = False
        self._initial = ""

    def write(self, element: Element) -> Iterator[Element]:
        """Writes `element`, and yields each child at the moment when it is to be written."""
        tag, types = element.tag, _types(element)
        labels = types | set(element.get("class", "").lower().split())
        is_page_number = "pagebreak" in types and not len(element) and len(element.text or "") < 12
        if tag in _NOT_TEXT or labels & _MARKERS or is_page_number or _GOOGLE_NOTE.fullmatch(element.get("href", "")):
            return
        if reason := _omission(element, labels):
            self._writer.omit(reason, "".join(element.itertext()))
        elif tag == "img":
            self._picture(element)
        elif tag == "br":
            self._writer.add(" " if self._in_heading else "\n")
        elif tag == "hr" and not self._in_heading:
            self._end_paragraph()
            self._writer.scene_break()
        elif tag in _BLOCKS and not self._in_heading:
            yield from self._block(element, types, is_title=tag == "p" and "title" in labels)
        else:
            before, after = ("“", "”") if tag == "q" else (" ", " ") if tag in _BLOCKS else ("", "")
            self._text(before)
            yield from self._content(element)
            self._text(after)

    def _block(self, element: Element, types: set[str], is_title: bool) -> Iterator[Element]:
        self._end_paragraph()
        start, outer = self._writer.length, (self._left_out, self._in_heading, self._in_pre)
        self._left_out = self._left_out or _matter(element, types)
        # A heading that is never closed holds the paragraphs after it.
        holds_paragraphs = element.tag != "hgroup" and element.find("p") is not None
        self._in_heading = is_title or (element.tag in _HEADINGS and not holds_paragraphs)
        self._in_pre = self._in_pre or element.tag == "pre"
        yield from self._content(element)
        if self._in_heading and self._writer.length == start:
            self._initial = ""
            self._text(" ".join(picture.get("alt", "") for picture in element.iter("img")))
        self._end_paragraph()
        if element.tag in ("td", "th"):
            self._writer.end_cell(start)
        self._left_out, self._in_heading, self._in_pre = outer

    def _content(self, element: Element) -> Iterator[Element]:
        outer = self._in_italics
        self._in_italics = outer or element.tag in ("i", "em", "cite") or bool(_ITALIC.search(element.get("style", "")))
        self._text(element.text)
        for child in element:
            yield child
            self._text(child.tail)
        self._in_italics = outer

    def _picture(self, picture: Element) -> None:
        """An ornamented first letter is part of the word after it, which may be in the next block."""
        if _INITIAL.fullmatch(letter := picture.get("alt", "").strip()) and self._writer.is_between_paragraphs:
            self._initial = letter

    def _text(self, text: str | None) -> None:
        if text and self._initial and (rest := text.lstrip()):
            initial, self._initial = self._initial, ""
            # Some books repeat the letter as text. "A", "I" and "O" may be whole words.
            if not (rest.startswith((initial, initial[-1])) or rest.split()[0].istitle()):
                text = initial + (text if initial[-1] in "AIO" else rest)
        if text:
            (self._writer.add if self._in_pre else self._writer.add_flowing)(text, self._in_italics)

    def _end_paragraph(self) -> None:
        self._writer.end_paragraph(heading=self._in_heading, left_out=self._left_out)
