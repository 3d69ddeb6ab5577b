"""CSV files as spreadsheets save them."""

import csv
import io
from collections.abc import Collection, Iterator

from ficclaim_core.errors import FicClaimError

DELIMITERS = ",;\t|"
LINES_SEARCHED_FOR_HEADER = 20
LARGEST_CELL = 2**31 - 1


def read_table(text: str, name: str, key_columns: Collection[str]) -> Iterator[tuple[int, dict[str, str] | str]]:
    """The rows under the header that names one of `key_columns`, each with its first line's number.

    Column names are lower-case. A text in place of a row says what is wrong with it.
    """
    csv.field_size_limit(LARGEST_CELL)
    lines = io.StringIO(text, newline="").readlines()
    done, delimiter, columns = _find_header(lines, name, key_columns)
    while done < len(lines):
        first, start = done, done
        reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                done = first + reader.line_num
                if any(cell.strip() for cell in cells[len(columns) :]):
                    yield start + 1, f"more cells than columns. Put quotes around text that holds {delimiter!r}."
                elif any(cell.strip() for cell in cells) and _names(cells) != columns:
                    yield start + 1, dict(zip(columns, cells + [""] * len(columns), strict=False))
                start = done
        except csv.Error:
            # An unclosed quote swallows the lines after it, so the reading starts again on the next one.
            yield start + 1, 'a quotation mark is out of place. Inside a quoted cell, write it twice ("").'
            done = start + 1


def _find_header(lines: list[str], name: str, key_columns: Collection[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:LINES_SEARCHED_FOR_HEADER], start=1):
        for delimiter in DELIMITERS:
            columns = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if found := [column for column in columns if column in key_columns]:
                if len(set(found)) < len(found):
                    raise FicClaimError(f"{name}, line {number}: two columns are named `{found[0]}`. Rename one.")
                return number, delimiter, columns
    raise FicClaimError(f"{name}: no column is named `{next(iter(key_columns))}`. Add a header row that names one.")


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
