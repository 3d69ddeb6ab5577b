import json
import re

import pytest

from benchmarks.record import ROOT, pages, with_recorded_tables


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_tables_agree_with_the_recorded_results(page):
    text = page.read_text("utf-8")
    assert text == with_recorded_tables(text), "run `python -m benchmarks.record`"


def test_the_headline_figures_are_the_recorded_ones():
    rows = re.findall(r"\]\((benchmarks/results/[\w-]+\.json)\) \| (.*) \|", (ROOT / "README.md").read_text("utf-8"))
    assert rows
    for path, cells in rows:
        _, *recorded = json.loads((ROOT / path).read_text("utf-8"))["tables"]["default"][0].values()
        assert cells.split(" | ") == list(map(str, recorded))
