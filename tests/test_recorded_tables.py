import pytest

from benchmarks.record import pages, record_row, with_recorded_tables


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_tables_agree_with_the_recorded_results(page):
    text = page.read_text("utf-8")
    assert text == with_recorded_tables(text), "run `python -m benchmarks.record`"


def test_a_row_joins_those_that_other_runs_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks.record.RESULTS", tmp_path)
    for row in ({"model": "a", "x": 1}, {"model": "b", "y": 2}, {"model": "a", "y": 3}):
        record_row("scores", "command", "all", row)
    table = with_recorded_tables("<!-- table: scores/all -->\n<!-- end -->")
    assert table.splitlines()[3:5] == ["| a | 1 | 3 |", "| b | not run | 2 |"]
