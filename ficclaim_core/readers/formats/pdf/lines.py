"""A PDF's text layer as lines with their places on the page."""

import ctypes
import re
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import limits
from ficclaim_core.readers.archive import damaged, encrypted

# PDFium puts one of these in place of a hyphen at a line's end, and leaves the line break out.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}][^\r\n{_HYPHENS}]*[{_HYPHENS}]?")
_SPELLED_OUT = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x00": "\ufffd"} | dict.fromkeys(_HYPHENS, "-")
)
_NOTE_MARK = re.compile(r"(?<=[^\s\d]) ?(\d{1,3}|[*†‡])(?=\s|$)")
_AFTER_A_OR_I = re.compile(r"(?i)['’]|(?:[fnst]|bout|fter|ll|lthough|nd|nother|round)\b")
SMALL_TYPE = 0.9


@dataclass(slots=True)
class Line:
    """Lengths are in points, and `baseline` grows up the page."""

    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    note_marks: tuple[str, ...] = ()


def pages_of(data: bytes, name: str) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the numbers of the pages that have pictures but no text."""
    pages, scanned, words, characters = [], [], 0, 0
    try:
        with pdfium.PdfDocument(data) as pdf:
            if len(pdf) > limits.MOST_PAGES:
                raise limits.too_much(name, limits.MOST_PAGES, "pages")
            for number, page in enumerate(pdf):
                pages.append(_lines(page.get_textpage(), number))
                on_page = sum(len(line.text.split()) for line in pages[-1])
                if on_page < 3 and next(page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]), None) is not None:
                    scanned.append(number + 1)
                page.close()
                words, characters = words + on_page, characters + sum(len(line.text) for line in pages[-1])
                limits.check_length(name, words, characters)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise encrypted(name) from None
        raise damaged(name, "it does not open as a PDF") from None
    _check_text_layer(pages, scanned, name)
    return pages, scanned


def _check_text_layer(pages: list[list[Line]], scanned: list[int], name: str) -> None:
    mend = "Run it through text recognition (OCR), or give the file that it was made from."
    if all(number in scanned or not page for number, page in enumerate(pages, 1)):
        raise FicClaimError(f"{name}: this PDF has no text layer, so it is probably scanned. {mend}")
    text = "".join(line.text for page in pages[:50] for line in page)
    if len(re.findall("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]", text)) > 0.2 * len(text):
        raise FicClaimError(f"{name}: this PDF's fonts do not say which letters they draw. {mend}")


def _lines(layer: Any, page: int) -> list[Line]:
    count = layer.count_chars()
    text = layer.get_text_range()
    if len(text) != count:
        # Only this slower way keeps each character at the index that its box has.
        text = "".join(chr(min(pdfium_c.FPDFText_GetUnicode(layer, index), 0x10FFFF)) for index in range(count))
    lines: list[Line] = []
    for match in _LINE.finditer(text):
        line = _line(layer, text, match.start(), match.start() + len(match[0].rstrip()), page)
        last = lines[-1] if lines else None
        if last and _is_drop_capital(last, line):
            line.text = _with_drop_capital(last.text, line.text)
            lines[-1] = line
        elif last and _shares_row(last, line):
            _extend(last, line)
        else:
            lines.append(line)
    return lines


def _shares_row(line: Line, piece: Line) -> bool:
    """PDFium starts a new line at raised type, such as the number of a note."""
    return abs(line.baseline - piece.baseline) < 0.6 * max(line.size, piece.size) and piece.left > line.right - 1


def _is_drop_capital(line: Line, following: Line) -> bool:
    is_beside = following.left > line.right - 1 and following.baseline > line.baseline - 1
    return len(line.text) <= 2 and line.text.isupper() and line.size > 1.5 * following.size and is_beside


def _with_drop_capital(capital: str, rest: str) -> str:
    is_word = capital[-1] in "AI" and not _AFTER_A_OR_I.match(rest)
    return capital + " " * is_word + rest


def _extend(line: Line, piece: Line) -> None:
    if piece.size < SMALL_TYPE * line.size and re.fullmatch(r"\d{1,3}|[*†‡]", piece.text):
        line.note_marks += (piece.text,)
        return
    if len(piece.text) > len(line.text):
        line.baseline, line.size = piece.baseline, piece.size
    line.text += (" " if piece.left - line.right > 0.1 * line.size else "") + piece.text
    line.right, line.note_marks = piece.right, line.note_marks + piece.note_marks


def _line(layer: Any, text: str, start: int, end: int, page: int) -> Line:
    middle = next(index for index in range((start + end - 1) // 2, end) if not text[index].isspace())
    size, baseline = _size_and_baseline(layer, middle)
    kept, marks, done = [], [], start
    for mark in _NOTE_MARK.finditer(text, start + 1, end):
        mark_size, mark_baseline = _size_and_baseline(layer, mark.start(1))
        if mark_size < SMALL_TYPE * size and mark_baseline > baseline + 0.1 * size:
            kept.append(text[done : mark.start()])
            marks.append(mark[1])
            done = mark.end()
    words = ("".join(kept) + text[done:end]).translate(_SPELLED_OUT)
    words = words.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if (opening := re.match(r"(\W?[A-Z]) (.+)", words)) and _size_and_baseline(layer, start)[0] > 1.5 * size:
        words = _with_drop_capital(opening[1], opening[2])
    left, right = layer.get_charbox(start, loose=True)[0], layer.get_charbox(end - 1, loose=True)[2]
    return Line(words, page, left, right, baseline, size, tuple(marks))


def _size_and_baseline(layer: Any, index: int) -> tuple[float, float]:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium_c.FS_MATRIX()
    pdfium_c.FPDFText_GetCharOrigin(layer, index, x, y)
    pdfium_c.FPDFText_GetMatrix(layer, index, matrix)
    size = abs(pdfium_c.FPDFText_GetFontSize(layer, index)) * (matrix.c**2 + matrix.d**2) ** 0.5
    return size or 1.0, y.value
