"""Records a benchmark's figures, and copies them into the docs: `python -m benchmarks.record`.

A page asks for a table with `<!-- table: NAME/TABLE -->` and `<!-- end -->`. What lies between is generated.
"""

import json
import os
import platform
import re
from pathlib import Path
from typing import Any

from ficclaim_core.storage.files import read_json, write_json, write_text
from ficclaim_core.storage.tables import markdown_table

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "benchmarks" / "results"
_TABLE = re.compile(r"(<!-- table: ([\w-]+)/([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)

Rows = list[dict[str, Any]]


def record(name: str, command: str, tables: dict[str, Rows], **details: Any) -> None:
    """Write `results/NAME.json`. A row's keys are its column headings, and its numbers are already rounded."""
    machine = f"{os.cpu_count()} {platform.machine()} cores"
    write_json(RESULTS / f"{name}.json", {"command": command, "machine": machine, "tables": tables, **details})


def record_row(name: str, command: str, table: str, row: dict[str, Any], **details: Any) -> None:
    """For a table that several runs fill. `row` updates the one with the same first cell, or else comes last."""
    path = RESULTS / f"{name}.json"
    rows: dict[Any, dict[str, Any]] = {}
    for each in [*(read_json(path)["tables"][table] if path.exists() else []), row]:
        rows.setdefault(next(iter(each.values())), {}).update(each)
    blank = {heading: "not run" for each in rows.values() for heading in each}
    record(name, command, {table: [blank | each for each in rows.values()]}, **details)


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def with_recorded_tables(page: str) -> str:
    def table(match: re.Match[str]) -> str:
        recorded = json.loads((RESULTS / f"{match[2]}.json").read_text("utf-8"))
        return match[1] + markdown_table(recorded["tables"][match[3]]) + match[4]

    return _TABLE.sub(table, page)


if __name__ == "__main__":
    for path in pages():
        text = path.read_text("utf-8")
        if (fresh := with_recorded_tables(text)) != text:
            write_text(path, fresh)
