"""Reads JSON Lines and CSV a row at a time, so that memory does not grow with the file."""

import codecs
import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.files import GZIP_MAGIC, read_text

Row = dict[str, Any]

BLOCK_BYTES = 1 << 20
LONGEST_CELL = 2**31 - 1
LINES_ABOVE_HEADER = 10


def plain_suffix(path: Path) -> str:
    """The suffix that names the format, whether or not `.gz` follows it."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_csv(path: Path) -> bool:
    return plain_suffix(path) in (".csv", ".tsv")


def read_lines(path: Path) -> Iterator[str]:
    """Lines with their ends. UTF-8 is streamed; another encoding has to be recognised from the whole file."""
    if not _is_utf8(path):
        yield from io.StringIO(read_text(path), newline="")
        return
    with io.TextIOWrapper(_open(path), encoding="utf-8-sig", newline="") as file:
        yield from file


def json_rows(path: Path) -> Iterator[tuple[str, Row]]:
    """Each object with its place, as an error message would name it."""
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line.lstrip("\ufeff"))
        except ValueError:
            row = None
        if not isinstance(row, dict):
            raise FicClaimError(f"{path}, line {number}: not a JSON object. Give one object a line.")
        yield f"{path}, line {number}", row


def csv_rows(path: Path, column: str) -> Iterator[tuple[str, Row]]:
    """The rows below the header that names `column`, by lower-case heading, whatever the delimiter."""
    csv.field_size_limit(LONGEST_CELL)
    lines = read_lines(path)
    top = list(islice(lines, LINES_ABOVE_HEADER))
    above, delimiter, header = _find_header(path, top, column)
    reader = csv.reader(chain(top[above:], lines), delimiter=delimiter, strict=True)
    try:
        for cells in reader:
            place = f"{path}, line {above + reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise FicClaimError(
                    f"{place}: more cells than headings. Put quotes around text that has {delimiter!r}."
                )
            if any(cell.strip() for cell in cells) and _headings(cells) != header:
                yield place, dict(zip(header, chain(cells, [""] * len(header)), strict=False))
    except csv.Error as error:
        raise FicClaimError(f"{path}, line {above + reader.line_num}: bad CSV ({error}). Export it again.") from None


def _headings(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(path: Path, top: list[str], column: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(top, start=1):
        for delimiter in ",;\t|":
            header = _headings(next(csv.reader([line], delimiter=delimiter), []))
            if column.lower() in header:
                return number, delimiter, header
    first = top[0].strip()[:80] if top else ""
    raise FicClaimError(f"{path}: no column {column!r} in the header {first!r}. Rename the column that holds it.")


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        zipped = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    return gzip.open(path) if zipped else path.open("rb")  # type: ignore[return-value]


def _is_utf8(path: Path) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        with _open(path) as file:
            while block := file.read(BLOCK_BYTES):
                if "\0" in decoder.decode(block):
                    return False
        decoder.decode(b"", final=True)
    except (UnicodeDecodeError, OSError, EOFError, zlib.error):
        return False
    return True
