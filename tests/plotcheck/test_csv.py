import csv
import io
from pathlib import Path

import pytest


def test_a_row_for_each_finding(plotcheck, story):
    plotcheck(story, "--output", "out.csv")
    eyes, hair = csv.DictReader(io.StringIO(Path("out.csv").read_text("utf-8-sig")))
    assert (eyes["passage"], eyes["evidence"]) == ("Mara's eyes were brown in the sun.", "Mara's eyes were blue.")
    assert (eyes["chapter"], eyes["line"], eyes["evidence_line"], eyes["format_version"]) == (
        "Chapter 2",
        "7",
        "3",
        "1",
    )
    assert hair["id"] == plotcheck(story, "--format", "jsonl").rows[1]["id"]


@pytest.mark.parametrize("sign", "=+-@")
def test_no_cell_is_a_formula(plotcheck, write, sign):
    story = write(
        f"{sign}a.txt".replace("-", "_"), f"Mara's eyes were blue.\n\n{sign}SUM(1) Mara's eyes were red;{sign}2."
    )
    out = plotcheck(story, "--format", "csv").out
    assert f"'{sign}SUM(1)" in out
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(out), delimiter=delimiter) for cell in row]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
