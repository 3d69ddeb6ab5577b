from pathlib import Path

import pytest

import plotcheck
from tests.support.fake_engine import FakeEngine
from tests.support.llm_editor import Editor
from tests.support.llm_server import LLMServer

TEXT = "Mara's eyes were blue. The note was illegible. Mara's eyes were brown."


def test_check_returns_findings_and_what_was_skipped():
    report = plotcheck.check(TEXT, engine=FakeEngine())
    [finding], [skipped] = report.findings, report.skipped
    assert TEXT[finding.passage.start : finding.passage.end] == "Mara's eyes were brown."
    assert skipped.span.quote == "The note was illegible."


def test_options():
    engine = FakeEngine()
    [finding] = plotcheck.check(TEXT, engine=engine).findings
    assert plotcheck.check(TEXT, engine=engine, min_confidence=0.95).findings == []
    assert plotcheck.check(TEXT, engine=engine, ignore=[finding.id]).findings == []
    [finding] = plotcheck.check(TEXT, engine=engine, canon="Mara's eyes are brown.").findings
    assert finding.passage.quote == "Mara's eyes were blue."


def test_a_path_is_read_as_a_file_or_a_book(story, write):
    assert len(plotcheck.check(story, engine=FakeEngine()).findings) == 2
    write("damaged.docx", b"PK\x03\x04")
    report = plotcheck.check(Path(), engine=FakeEngine())
    assert len(report.findings) == 2
    assert [skipped.span.file for skipped in report.skipped] == ["damaged.docx"]


def test_an_llm_by_name():
    with LLMServer(Editor()) as server:
        assert len(plotcheck.check(TEXT, llm="mock", base_url=server.url, concurrency=1).findings) == 1


@pytest.mark.parametrize(
    ("text", "options"),
    [(" \n", {}), (Path("missing.txt"), {}), (TEXT, {"timeout": 3}), (TEXT, {"model": "a", "llm": "b"})],
)
def test_bad_input(text, options):
    with pytest.raises(plotcheck.FicClaimError):
        plotcheck.check(text, **options)
