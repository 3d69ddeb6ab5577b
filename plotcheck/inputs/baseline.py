"""The findings of an earlier draft, as `--baseline` takes them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.storage.versions import require_known_format
from plotcheck.findings import quote_ids
from plotcheck.reports.jsonl import FORMAT_VERSION


@dataclass(frozen=True)
class OldFinding:
    ids: frozenset[str]
    file: str | None
    quotes: tuple[str, ...]
    """The passage, and its first evidence."""


def read_baseline(path: Path) -> list[OldFinding]:
    return [_old_finding(row, path) for row in read_json_lines(path)]


def _old_finding(row: dict[str, Any], path: Path) -> OldFinding:
    require_known_format(row.get("format_version", 1), FORMAT_VERSION, str(path))
    try:
        passage, evidence = row["passage"]["quote"], [span["quote"] for span in row["evidence"]]
        return OldFinding(frozenset(quote_ids(passage, evidence)), row["passage"].get("file"), (passage, *evidence[:1]))
    except (KeyError, TypeError, AttributeError):
        raise FicClaimError(f"{path}: these are not findings. Give a file that `--format jsonl` wrote.") from None
