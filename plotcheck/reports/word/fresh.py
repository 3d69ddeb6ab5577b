"""A plain Word document made from manuscripts in other formats."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

from lxml import etree

from ficclaim_core.readers.archive import Element
from ficclaim_core.text.document import Document
from plotcheck.reports.typesetting import StyledRun, TypesetText
from plotcheck.reports.word.anchors import Anchors, TextNode
from plotcheck.reports.word.blank import blank_document, document_bytes
from plotcheck.reports.word.comments import set_text
from plotcheck.reports.word.package import Package, sibling_tag

# A line end and the indent after it, which become one space.
_WRAP = re.compile(r"(?<!\s)\s*?[\r\n\x0b\x0c\x85\u2028\u2029]\s*")


def fresh_document(documents: Sequence[Document]) -> tuple[Package, dict[str | None, Anchors]]:
    """The package, and where each file's text lies in it."""
    package = Package(_blank_bytes(), "the new document")
    body = package.xml(package.main).find("{*}body")
    page_setup = list(body)
    anchors = {}
    for document in documents:
        headings = {heading.start for heading in document.headings}
        text = TypesetText(document)
        if len(documents) > 1 and text.paragraphs[0][0] not in headings:
            _add_text(_add_paragraph(body, is_heading=True), PurePath(str(document.file)).stem)
        nodes: list[TextNode] = []
        for start, end in text.paragraphs:
            paragraph = _add_paragraph(body, start in headings)
            wraps = dict(wrap.span() for wrap in _WRAP.finditer(document.text, start, end))
            # Markdown's remarks and links are the writer's own, and they may go on writing in this copy.
            for run in text.runs(start, end, [*wraps, *wraps.values()], keep_markup=True):
                words = " " if run.start in wraps else run.text
                nodes.append((run.start, run.start + len(words), _add_text(paragraph, words, run)))
        anchors[document.file] = Anchors(nodes)
    body.extend(page_setup)
    return package, anchors


@cache
def _blank_bytes() -> bytes:
    return document_bytes(blank_document("Times New Roman", 12))


def _add_paragraph(body: Element, is_heading: bool) -> Element:
    paragraph = _add(body, "p")
    if is_heading:
        _add(_add(paragraph, "pPr"), "pStyle").set(sibling_tag(body, "val"), "Heading1")
    return paragraph


def _add_text(paragraph: Element, text: str, style: StyledRun | None = None) -> Element:
    run = _add(paragraph, "r")
    if style and (style.bold or style.italic):
        settings = _add(run, "rPr")
        for name in "b" * style.bold + "i" * style.italic:
            _add(settings, name)
    node = _add(run, "t")
    set_text(node, text)
    return node


def _add(parent: Element, name: str) -> Element:
    return etree.SubElement(parent, sibling_tag(parent, name))
