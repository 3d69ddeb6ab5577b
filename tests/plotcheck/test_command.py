import io
import subprocess
import sys
from pathlib import Path

import pytest

CLEAN = "Mara's eyes were blue. She went home."


def test_help_loads_no_model_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "plotcheck", "-h"], capture_output=True, text=True)
    assert done.returncode == 0
    assert "--baseline" in done.stdout
    assert not {"torch", "transformers", "openai"} & set(done.stderr.split())


def test_a_json_line_quotes_the_text_at_its_offsets(plotcheck, write):
    text = "Chapter 1\r\n\r\nA 🐈 slept. Mara's eyes were blue.\r\n\r\nChapter 2\r\n\r\nMara's eyes\r\nwere brown.\r\n"
    [row] = plotcheck(write("a.txt", "\ufeff" + text), "--format", "jsonl").rows
    assert set(row) == {
        "id",
        "kind",
        "confidence",
        "explanation",
        "suggestion",
        "passage",
        "places",
        "evidence",
        "format_version",
    }
    spans = [row["passage"], *row["evidence"]]
    assert [(span["file"], span["line"], span["chapter"]) for span in spans] == [
        ("a.txt", 7, "Chapter 2"),
        ("a.txt", 3, "Chapter 1"),
    ]
    assert [text[span["start"] : span["end"]] for span in spans] == [span["quote"] for span in spans]


def test_exit_codes(plotcheck, story, write):
    assert plotcheck(write("clean.txt", CLEAN)).code == 0
    assert plotcheck(story).code == 1
    assert plotcheck(story, write("smudged.txt", "The rest was illegible.")).code == 3
    assert plotcheck(story, "smudged.txt", "missing.txt").code == 2


def test_a_crash_is_not_taken_for_findings(plotcheck, story, engine):
    engine.check = None
    assert plotcheck(story).code == 2


@pytest.mark.parametrize("content", [None, b"", b" \n", bytes(range(256)) * 4])
def test_a_bad_file_gets_one_line_and_loads_no_engine(plotcheck, write, engine, content):
    result = plotcheck("bad.txt" if content is None else write("bad.txt", content), "--output", "out.jsonl")
    assert (result.code, result.out, engine.builds) == (2, "", 0)
    assert result.err.startswith("plotcheck: bad.txt: ")
    assert result.err.count("\n") == 1
    assert not Path("out.jsonl").exists()


def test_a_bad_file_does_not_stop_the_others(plotcheck, story):
    result = plotcheck("missing.txt", story, "--format", "jsonl")
    assert (result.code, len(result.rows)) == (2, 2)
    assert "could not be read: missing.txt" in result.err


def test_files_are_checked_apart_by_one_engine_unless_they_are_a_series(plotcheck, write, engine):
    books = write("b.txt", "Mara's eyes were blue."), write("a.txt", "Mara's eyes were brown.")
    apart = plotcheck(*books)
    assert (apart.code, engine.builds) == (0, 1)
    assert "checked apart" in apart.out
    [row] = plotcheck(*books, "--series", "--format", "jsonl").rows
    assert (row["passage"]["file"], row["evidence"][0]["file"]) == ("a.txt", "b.txt")
    assert [sentence.paragraph for sentence in engine.calls[-1]] == [0, 1]


def test_stdin(plotcheck, story, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(story.read_text("utf-8").encode("utf-16"))))
    assert [row["passage"]["file"] for row in plotcheck("-", "--format", "jsonl").rows] == ["<stdin>"] * 2


def test_extracted_prints_the_text_that_offsets_refer_to(plotcheck, write, engine):
    page = write("a.html", "<html><p>Mara's eyes were <i>blue</i>.<p>Tom &amp; Ida left. Mara's eyes were grey.")
    extracted = plotcheck(page, "--format", "extracted")
    assert (extracted.code, engine.builds) == (0, 0)
    [row] = plotcheck(page, "--format", "jsonl").rows
    assert extracted.out[row["passage"]["start"] : row["passage"]["end"]] == "Mara's eyes were grey."
    assert (
        plotcheck(write("b.txt", "It rained.\r\nShe left."), "--format", "extracted").out == "It rained.\r\nShe left."
    )


def test_min_confidence(plotcheck, write):
    story = write("a.txt", "Mara's eyes were blue. Mara's eyes were perhaps green.")
    assert "1 below 50% confidence" in plotcheck(story).out
    assert plotcheck(story, "--min-confidence", "0.3").code == 1


def test_neighbouring_skipped_sentences_are_one_stretch(plotcheck, write):
    story = write("a.txt", "One was illegible.\n\nTwo was illegible.\n\nShe read on.\n\nFour was illegible.")
    [line] = [line for line in plotcheck(story).out.splitlines() if line.startswith("Not checked")]
    assert "lines 1 to 3" in line
    assert "line 7" in line
    assert "the model refused" in line


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("r.txt", b"1. App"),
        ("r.jsonl", b'{"id"'),
        ("r.HTML", b"<!doctype"),
        ("r.docx", b"PK"),
        ("r.csv", b"\xef\xbb\xbf"),
    ],
)
def test_the_output_ending_implies_the_format(plotcheck, story, name, start):
    result = plotcheck(story, "--output", Path("new", name))
    assert (result.code, result.out) == (1, "")
    assert Path("new", name).read_bytes().lstrip().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--output story.txt", "one of the inputs"),
        ("--output sub/../story.txt", "one of the inputs"),
        ("--output link.txt", "one of the inputs"),
        ("--ignore ids.txt --output ids.txt", "one of the inputs"),
        ("--baseline old.jsonl --output old.jsonl", "one of the inputs"),
        ("--canon sub/notes.md --bible sub/notes.md", "one of the inputs"),
        ("--format text --output both.md --bible both.md", "two outputs"),
        ("--output ids.txt/report.html", "cannot be written"),
        ("--format html --output sub", "is a folder"),
        ("--output report.pdf", "names no format"),
        ("--format docx", "--output"),
        ("--bible bible.pdf", ".md, .json or .docx"),
        ("sub/notes.md --bible bible.md", "--series"),
        ("--canon story.txt", "both as a manuscript and as --canon"),
        ("--min-confidence 80", "from 0 to 1"),
        ("--min-confidence nan", "from 0 to 1"),
        ("--dry-run", "--llm"),
        ("--base-url http://127.0.0.1/v1", "--llm"),
        ("--model a --llm b", "only one"),
        ("--ignore missing.txt", "no such file"),
    ],
)
def test_refusals_come_before_the_check_and_touch_nothing(plotcheck, story, write, engine, arguments, cause):
    write("ids.txt", "pc-0123456789\n"), write("old.jsonl", ""), write("sub/notes.md", CLEAN)
    Path("link.txt").hardlink_to(story)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = plotcheck(story, *arguments.split())
    assert (result.code, result.err.count("\n"), engine.builds) == (2, 1, 0)
    assert cause in result.err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
