"""Reads a public benchmark, from a file or from the Hub, into one form."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.models.loading import HUB_ID
from ficclaim_core.storage.files import read_json, read_lines
from ficclaim_core.storage.tables import is_csv, plain_suffix
from ficclaim_dataset.tables import Row, csv_rows, json_rows, parquet_rows

FLAWED_FICTIONS_SPLIT = "flawed_fictions"
CONTRADOC_FILE = "ContraDoc.json"

_FILE_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".parquet")
_TAG = re.compile(r"(?i)</?(?:p|li|ul|ol|br)\s*/?>")
_LABELS = dict.fromkeys(("1", "1.0", "1,0", "true"), True) | dict.fromkeys(("0", "0.0", "0,0", "false"), False)


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    has_error: bool
    error_quotes: tuple[str, ...] = ()
    contradicted_quotes: tuple[str, ...] = ()
    group: str | None = None
    """ContraDoc's `doc_type`."""


def read_flawed_fictions(source: str, split: str | None = None) -> list[Case]:
    if _is_hub_id(source):
        rows = _hub_rows(source, split or FLAWED_FICTIONS_SPLIT)
    elif split:
        raise FicClaimError(f"{source}: a file has no splits. Leave --split out.")
    else:
        rows = _file_rows(Path(source))
    cases = []
    for number, (place, row) in enumerate(rows, start=1):
        text, label = _text(place, row, "story"), str(row.get("cont_error")).strip().lower()
        if label not in _LABELS:
            raise FicClaimError(f"{place}: cont_error is {label[:40]!r}. Give 1 for a story with an error, or 0.")
        name = number if row.get("example_id") in (None, "") else row["example_id"]
        errors, contradicted = (_quotes(row.get(column)) for column in ("cont_error_lines", "contradicted_lines"))
        story = _without_tags(text) if _TAG.search(text) else text
        cases.append(Case(str(name), story, _LABELS[label], errors, contradicted))
    return cases


def read_contradoc(source: str) -> list[Case]:
    content = read_json(_hub_file(source, CONTRADOC_FILE) if _is_hub_id(source) else Path(source))
    if not isinstance(content, dict) or not all(isinstance(content.get(side), dict) for side in ("pos", "neg")):
        raise FicClaimError(f'{source}: has no "pos" and "neg" documents. Give {CONTRADOC_FILE} as it is published.')
    cases = []
    for side in ("pos", "neg"):
        for name, row in content[side].items():
            text = _text(f"{source}, {side} {name}", row, "text")
            quotes = _quotes(row.get("evidence")), _quotes(row.get("ref sentences"))
            group = str(row.get("doc_type") or "").strip().lower()
            cases.append(Case(f"{side}/{name}", text, side == "pos", *quotes, group or None))
    return cases


def _is_hub_id(source: str) -> bool:
    """A mistyped file's name is not sent to the Hub."""
    path = Path(source)
    return bool(HUB_ID.fullmatch(source)) and not path.exists() and plain_suffix(path) not in _FILE_SUFFIXES


def _hub_rows(name: str, split: str) -> Iterable[tuple[str, Row]]:
    from datasets import load_dataset

    try:
        return _numbered(name, load_dataset(name, split=split))
    except Exception as error:  # The Hub client, the network and Arrow each raise their own kinds.
        raise FicClaimError(f"{name}: cannot be loaded ({first_line(error)}). Check the id and --split.") from None


def _hub_file(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file, repo_type="dataset"))
    except Exception as error:  # As above.
        raise FicClaimError(f"{name}: no {file} could be fetched ({first_line(error)}). Give a local copy.") from None


def _file_rows(path: Path) -> Iterable[tuple[str, Row]]:
    if not path.is_file():
        raise FicClaimError(f"{path}: no such file. Give a JSON, JSON Lines, CSV or Parquet file, or a Hub id.")
    if is_csv(path):
        return csv_rows(path, "story")
    if path.suffix.lower() == ".parquet":
        return parquet_rows(path)
    opening = next((line.lstrip() for line in read_lines(path) if line.strip()), "")
    return _numbered(path, read_json(path)) if opening.startswith("[") else json_rows(path)


def _numbered(source: object, rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    return ((f"{source}, row {number}", row) for number, row in enumerate(rows, start=1))


def _text(place: str, row: Any, column: str) -> str:
    if not isinstance(row, dict) or not isinstance(row.get(column), str) or not row[column].strip():
        raise FicClaimError(f"{place}: has no {column!r} text. Check that this is the benchmark that you named.")
    return row[column]


def _quotes(value: Any) -> tuple[str, ...]:
    """A list of quotes, or one text that holds a quote on each line or in each HTML list item."""
    texts = (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))
    return tuple(line.strip() for text in texts for line in _without_tags(text).splitlines() if line.strip())


def _without_tags(text: str) -> str:
    return html.unescape(_TAG.sub("\n\n", text))
