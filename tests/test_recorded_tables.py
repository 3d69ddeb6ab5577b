import pytest

from benchmarks.record import pages, with_recorded_tables


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_tables_agree_with_the_recorded_results(page):
    text = page.read_text("utf-8")
    assert text == with_recorded_tables(text), "run `python -m benchmarks.record`"
