"""A document's whole text in paragraphs, for the reports that show the manuscript."""

from itertools import pairwise

from ficclaim_core.text.document import Document
from ficclaim_core.text.sentences import Bounds, split_paragraphs


def paragraph_bounds(document: Document) -> list[Bounds]:
    """What was checked, with the headings, the scene breaks and any other words between."""
    known = {(paragraph.start, paragraph.end) for paragraph in document.paragraphs or ()}
    known |= {(heading.start, heading.end) for heading in document.headings}
    ordered = sorted(known | set(document.scene_breaks))
    length = len(document.text)
    between = [
        (gap + start, gap + end)
        for (_, gap), (following, _) in pairwise([(0, 0), *ordered, (length, length)])
        if any(map(str.isalnum, document.text[gap:following]))
        for start, end in split_paragraphs(document.text[gap:following])
    ]
    return sorted([*ordered, *between])
