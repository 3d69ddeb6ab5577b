"""Where a comment starts and ends in a document's text. A run is split when a sentence ends inside it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Set
from copy import deepcopy

from ficclaim_core.readers.archive import Element, local_name
from plotcheck.reports.word.comments import set_text
from plotcheck.reports.word.package import sibling_tag

TextNode = tuple[int, int, Element]
"""Offsets into the extracted text, and the child of a run that they came from."""

_MARKS = ("{*}commentRangeStart", "{*}commentRangeEnd", "{*}commentReference")


class Anchors:
    def __init__(self, nodes: Iterable[TextNode]) -> None:
        self._nodes = [node for node in nodes if node[0] < node[1]]

    def surround(self, start: int, end: int, comment_number: str) -> None:
        """Mark the text from `start` to `end` as the subject of a comment."""
        self._cut(start)
        self._cut(end)
        first = self._nodes[bisect_right(self._nodes, start, key=lambda node: node[1])][2]
        last = self._nodes[bisect_left(self._nodes, end, key=lambda node: node[0]) - 1][2]
        opening, run = _equation(first), _equation(last)
        if opening is None:
            _begin_run_at(first)
            opening = first.getparent()
        if run is None:
            if last.getnext() is not None:
                _begin_run_at(last.getnext())
            run = last.getparent()
        # An equation's own elements have another namespace.
        root = run.getroottree().getroot()

        def mark(name: str) -> Element:
            return root.makeelement(sibling_tag(root, name), {sibling_tag(root, "id"): comment_number})

        reference = root.makeelement(sibling_tag(root, "r"))
        reference.append(mark("commentReference"))
        opening.addprevious(mark("commentRangeStart"))
        # Inside a tracked insertion, the comment would vanish when the insertion is rejected.
        while _is_tracked(run.getparent()) and run.getnext() is None:
            run = run.getparent()
        run.addnext(reference)
        run.addnext(mark("commentRangeEnd"))

    def _cut(self, offset: int) -> None:
        """See to it that no text node lies across `offset`."""
        index = bisect_left(self._nodes, offset, key=lambda node: node[0]) - 1
        if index < 0 or self._nodes[index][1] <= offset or _equation(self._nodes[index][2]) is not None:
            return
        start, end, node = self._nodes[index]
        text, rest = node.text or "", node.makeelement(node.tag)
        set_text(node, text[: offset - start])
        set_text(rest, text[offset - start :])
        node.addnext(rest)
        self._nodes[index : index + 1] = [(start, offset, node), (offset, end, rest)]


def remove_anchors(root: Element, comment_numbers: Set[str]) -> None:
    for mark in list(root.iter(*_MARKS)):
        if mark.get(sibling_tag(mark, "id")) in comment_numbers:
            parent = mark.getparent()
            parent.remove(mark)
            if local_name(parent) == "r" and all(local_name(child) == "rPr" for child in parent):
                parent.getparent().remove(parent)


def _begin_run_at(node: Element) -> None:
    """Move `node` and what follows it to a new run with the same formatting, unless its run begins there."""
    run = node.getparent()
    if all(local_name(earlier) == "rPr" for earlier in node.itersiblings(preceding=True)):
        return
    rest = run.makeelement(run.tag, run.attrib)
    rest.extend([*map(deepcopy, run.iterchildren("{*}rPr")), node, *node.itersiblings()])
    run.addnext(rest)


def _equation(node: Element) -> Element | None:
    """The whole equation that holds `node`, if one does. A comment goes round it."""
    return next(reversed(list(node.iterancestors("{*}oMath", "{*}oMathPara"))), None)


def _is_tracked(element: Element) -> bool:
    return local_name(element) in ("ins", "moveTo")
