"""The rows of JSON Lines, CSV and Parquet, each with its place as an error would name it. A bad row stops them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import numbered_json_lines, read_lines
from ficclaim_core.storage.tables import NAME_THE_COLUMN, read_table

Row = dict[str, Any]
PARQUET_ROWS_PER_PIECE = 250


def json_rows(path: Path) -> Iterator[tuple[str, Row]]:
    return ((f"{path}, line {number}", row) for number, row in numbered_json_lines(path))


def parquet_rows(path: Path) -> Iterator[tuple[str, Row]]:
    import pyarrow.parquet as parquet

    try:
        with parquet.ParquetFile(path) as file:
            rows = (row for piece in file.iter_batches(PARQUET_ROWS_PER_PIECE) for row in piece.to_pylist())
            yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, start=1))
    except (ValueError, OSError):
        raise FicClaimError(f"{path}: the Parquet file is damaged. Copy or download it again.") from None


def csv_rows(path: Path, column: str, mend: str = NAME_THE_COLUMN) -> Iterator[tuple[str, Row]]:
    """The rows below the header that names `column`."""
    for number, row in read_table(read_lines(path), str(path), [column.lower()], mend):
        place = f"{path}, line {number}"
        if isinstance(row, str):
            raise FicClaimError(f"{place}: {row}")
        yield place, row
