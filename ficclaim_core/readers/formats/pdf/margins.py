"""What a PDF prints around the story: running heads, page numbers and footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ficclaim_core.readers.formats.pdf.lines import SMALL_TYPE, Line
from ficclaim_core.text.lines import is_chapter_line, is_dateline, is_prose, numbered

_PAGE_NUMBER = re.compile(r"(?i)[-–—\[( ]*(?:page )?(\d{1,5})(?: ?(?:of|/) ?\d{1,5})?[-–—\]). ]*")
_NOTE_START = re.compile(r"(\d{1,3}|[*†‡])\.? ?[\"'“‘(]?[A-Z]")


def running_heads(pages: list[list[Line]], size: float, pitch: float) -> list[Line]:
    """Lines that stand apart at a page's edge and come again at the same height, or count the pages."""
    alike: dict[tuple[str, int], list[Line]] = defaultdict(list)
    heads = []
    for page in pages:
        for line in _edge_lines(page, pitch):
            if line.size > size / SMALL_TYPE and not _PAGE_NUMBER.fullmatch(line.text):
                continue
            for key in _likenesses(line):
                alike[key, round(line.baseline / 4)].append(line)
            if _is_own_page_number(line, page):
                heads.append(line)
    for lines in alike.values():
        count = len({line.page for line in lines})
        needed = max(2, len(pages) // 2) if is_prose(lines[0].text) and not re.search(r"\d", lines[0].text) else 2
        recurs_soon = any(0 < b.page - a.page <= 2 for a, b in pairwise(lines))
        if count >= needed and recurs_soon and re.search(r"\w", lines[0].text):
            heads += lines
    return _with_their_kin(heads, pages, pitch)


def footnotes(page: list[Line], size: float, pitch: float) -> list[Line]:
    """The foot of a page, from the line that starts with the mark of a note, in small type or after a gap."""
    downwards = sorted(page, key=lambda line: -line.baseline)
    marks: set[str] = set()
    for index, (above, line) in enumerate(pairwise(downwards), 1):
        marks.update(above.note_marks)
        is_apart = line.size < SMALL_TYPE * size or above.baseline - line.baseline > 1.3 * pitch
        if is_apart and (start := _NOTE_START.match(line.text)) and start[1] in marks:
            return downwards[index:]
    return []


def _edge_lines(page: list[Line], pitch: float) -> Iterator[Line]:
    """Up to three lines at the top and at the foot, if more than a line's step parts them from the rest."""
    downwards = sorted(page, key=lambda line: -line.baseline)
    for inwards in (downwards, downwards[::-1]):
        for depth in range(1, min(3, len(page) // 2) + 1):
            if abs(inwards[depth].baseline - inwards[depth - 1].baseline) > 1.1 * pitch:
                yield from inwards[:depth]
                break


def _likenesses(line: Line) -> Iterator[str]:
    """The line as it is, and with each number that might be the page's told relative to the page."""
    yield line.text
    number = numbered(line.text)
    is_heading = is_chapter_line(line.text) and len(re.findall(r"\d+", line.text)) < 2
    if is_heading or is_dateline(line.text) or (number and number.style == "roman"):
        return
    for match in list(re.finditer(r"\d{1,5}", line.text))[:4]:
        yield f"{line.text[: match.start()]}<{int(match[0]) - line.page}>{line.text[match.end() :]}"


def _is_own_page_number(line: Line, page: list[Line]) -> bool:
    """This needs no second witness, unless it could be the head of the first chapter."""
    number = _PAGE_NUMBER.fullmatch(line.text)
    at_foot = line.baseline <= min(other.baseline for other in page)
    return bool(number and (at_foot or line.page > 0) and int(number[1]) == line.page + 1)


def _with_their_kin(heads: list[Line], pages: list[list[Line]], pitch: float) -> list[Line]:
    """Adds what is printed where running heads usually are, such as the title of a chapter of two pages."""
    rows: dict[int, set[int]] = defaultdict(set)
    for line in heads:
        rows[round(line.baseline)].add(line.page)
    usual = {row for row, on_pages in rows.items() if len(on_pages) >= max(3, len(pages) / 2)}
    kin = [line for page in pages for line in _edge_lines(page, pitch) if round(line.baseline) in usual]
    return list({id(line): line for line in heads + kin}.values())
