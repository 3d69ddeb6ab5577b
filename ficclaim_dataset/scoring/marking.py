"""Unlabelled stories as a spreadsheet for people to mark, and their marks as predictions."""

import csv
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.storage.tables import as_cell
from ficclaim_dataset.tables import Row, csv_rows

COLUMNS = ("id", "number", "sentence", "error", "contradicts")
_YES = frozenset(("x", "1", "y", "yes", "true", "✓", "✔"))
_NO = frozenset(("", "0", "n", "no", "false", "-"))


def one_row_a_story(story_ids: Sequence[str], count: int | None, seed: int) -> list[int]:
    """Positions of rows from `count` random stories. Two rows of one story would show their edits by comparison."""
    order = random.Random(seed).sample(range(len(story_ids)), len(story_ids))
    return list({story_ids[position]: position for position in order}.values())[:count]


def write_unlabelled(rows: Sequence[Row], path: Path, outputs: Outputs) -> None:
    """A CSV sheet with a line for each sentence or, if `path` ends in .jsonl, `id` and `sentences` for each story."""
    with outputs.file(path) as draft:
        if path.suffix.lower() == ".jsonl":
            lines = (json.dumps({"id": row["id"], "sentences": row["sentences"]}) + "\n" for row in rows)
            draft.write_bytes("".join(lines).encode())
            return
        # The byte order mark makes Excel read UTF-8.
        with draft.open("w", encoding="utf-8-sig", newline="") as file:
            sheet = csv.writer(file)
            sheet.writerow(COLUMNS)
            for row in rows:
                # An id must come back as it left, so it gets only a mark that `read_marks` takes off.
                name = row["id"] if row["id"][:1].isalnum() else f"'{row['id']}"
                for index, sentence in enumerate(row["sentences"]):
                    sheet.writerow([name, index, as_cell(sentence), "", ""])


def read_marks(path: Path) -> Iterator[Row]:
    """A prediction for each story of a marked sheet."""
    marks: dict[str, dict[int, list[int]]] = {}
    for place, line in csv_rows(path, "error"):
        if not line.get("id", "").strip() or "number" not in line:
            raise FicClaimError(f"{place}: no id or number. Keep the columns that `ficclaim export` wrote.")
        errors = marks.setdefault(line["id"].strip().removeprefix("'"), {})
        mark = line["error"].strip().lower()
        if mark not in _YES | _NO:
            raise FicClaimError(f"{place}: the mark is {mark[:20]!r}. Write x for an error, or leave the cell empty.")
        if not mark and line.get("contradicts", "").strip():
            raise FicClaimError(f"{place}: `contradicts` is filled in, and `error` is not. Add an x, or clear it.")
        if mark in _YES:
            numbers = [line["number"], *line.get("contradicts", "").replace(",", " ").replace(";", " ").split()]
            numbers = [number.strip().removesuffix(".0") for number in numbers]
            if not all(number.isdecimal() for number in numbers):
                raise FicClaimError(f"{place}: a sentence number is not whole. Write them as in 3 or 3 12.")
            errors[int(numbers[0])] = [int(number) for number in numbers[1:]]
    with_evidence = any(evidence for errors in marks.values() for evidence in errors.values())
    for name, errors in marks.items():
        evidence = list(errors.values()) if with_evidence else None
        yield {"id": name, "error_indices": list(errors), "evidence_indices": evidence}
