"""Tables: CSV as spreadsheets save it, cells that are safe to hand to one, and Markdown."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.terminal import printable

DELIMITERS = ",;\t|"
LINES_SEARCHED_FOR_HEADER = 20
NAME_THE_COLUMN = "Give a header that names it."
LARGEST_CELL = 2**31 - 1
# Without a byte order mark, Excel garbles curly quotes.
BOM = "\ufeff"

# A cell that starts so is a formula. Where semicolons part the columns, a cell can also start after one.
_FORMULA = re.compile(r'(^|;)(?=\s*"*[=+\-@＝＋－＠])')
_Lines = Iterator[tuple[int, str]]


def plain_suffix(path: Path) -> str:
    """The suffix that names the format, whether or not `.gz` follows it."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_csv(path: Path) -> bool:
    return plain_suffix(path) in (".csv", ".tsv")


def as_cell(text: str) -> str:
    """One line that a spreadsheet will not run as a formula."""
    return _FORMULA.sub(r"\1'", printable(text))


def csv_table(rows: Iterable[Iterable[object]]) -> str:
    """Each text goes through `as_cell`. Start a file with `BOM`."""
    table = io.StringIO()
    csv.writer(table).writerows([as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return table.getvalue()


def markdown_table(rows: Sequence[Mapping[str, object]], aligned: bool = False) -> str:
    """A row's keys are its columns' headings. An `aligned` table reads well in a terminal too."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[_markdown_cell(row.get(column)) for column in columns] for row in rows]
    widths = [max(map(len, column)) if aligned else 0 for column in zip(columns, *cells, strict=True)]
    lines = [columns, ["-" * (width or 3) for width in widths], *cells]
    return "".join(f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)


def _markdown_cell(value: object) -> str:
    return "" if value is None else printable(str(value)).replace("|", "\\|")


def read_table(
    lines: Iterable[str], name: str, key_columns: Sequence[str], mend: str = NAME_THE_COLUMN
) -> Iterator[tuple[int, dict[str, str] | str]]:
    """The rows under the header that names one of `key_columns`, each with its first line's number.

    Column names are lower-case. A text in place of a row says what is wrong with it.
    """
    csv.field_size_limit(LARGEST_CELL)
    numbered = enumerate(lines, start=1)
    delimiter, columns = _find_header(numbered, name, key_columns, mend)
    for number, cells in _records(numbered, delimiter):
        if cells is None:
            yield number, 'bad CSV: a quotation mark is out of place. Inside a quoted cell, write it twice ("").'
        elif any(cell.strip() for cell in cells[len(columns) :]):
            yield number, f"more cells than columns. Put quotes around text that holds {delimiter!r}."
        elif any(cell.strip() for cell in cells) and _names(cells) != columns:
            yield number, dict(zip(columns, cells + [""] * len(columns), strict=False))


def _records(lines: _Lines, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """An unclosed quote swallows the lines after it, so after a bad record they are read again."""
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def take() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(take(), delimiter=delimiter, skipinitialspace=True, strict=True), None)
        except csv.Error:
            cells = None
            again.extendleft(reversed(taken[1:]))
        if not taken:
            return
        yield taken[0][0], cells


def _find_header(lines: _Lines, name: str, key_columns: Sequence[str], mend: str) -> tuple[str, list[str]]:
    first = ""
    for number, line in islice(lines, LINES_SEARCHED_FOR_HEADER):
        first = first or line.strip()[:80]
        for delimiter in DELIMITERS:
            columns = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if found := [column for column in columns if column in key_columns]:
                if len(set(found)) < len(found):
                    raise FicClaimError(f"{name}, line {number}: two columns are named {found[0]!r}. Rename one.")
                return delimiter, columns
    raise FicClaimError(f"{name}: no column {key_columns[0]!r} in the header {first!r}. {mend}")


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
