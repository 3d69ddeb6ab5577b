"""No run of `plotcheck` loses the writer's work."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support import word_files as word

OUTPUTS = [
    *(("-o", f"out.{ending}") for ending in ("txt", "jsonl", "html", "csv", "docx")),
    ("--format", "extracted", "-o", "out.md"),
    ("--bible", "bible.md"),
    ("--bible", "bible.json"),
]


@pytest.mark.parametrize("options", OUTPUTS, ids=lambda options: options[-1])
def test_only_an_unchanged_output_is_replaced(plotcheck, engine, story, options):
    path = Path(options[-1])
    assert plotcheck(story, *options).code < 2
    assert plotcheck(story, *options).code < 2
    for mine in (path.read_bytes() + b"\n", b"My own novel."):
        path.write_bytes(mine)
        builds = engine.builds
        result = plotcheck(story, *options)
        assert (result.code, path.read_bytes(), engine.builds) == (2, mine, builds)
        assert "--force" in result.err
    assert plotcheck(story, *options, "--force").code < 2
    assert path.read_bytes() != mine


def test_an_unrelated_word_manuscript_is_kept(plotcheck, story):
    mine = Path(word.write_docx("draft2.docx", word.run("Another book."))).read_bytes()
    assert plotcheck(story, "-o", "draft2.docx").code == 2
    assert Path("draft2.docx").read_bytes() == mine


def test_a_manuscript_is_not_ours_for_being_equal_to_an_output(plotcheck, story, write):
    plotcheck(story, "--format", "extracted", "-o", "copy.txt")
    assert Path("copy.txt").read_bytes() == story.read_bytes()
    assert plotcheck(write("other.txt", "Another book."), "-o", story).code == 2


def test_an_edited_copy_with_no_comment_is_kept(plotcheck, write):
    arguments = (write("book/1.txt", "It rained all day.").parent, "--format", "docx", "-o", "marked/")
    plotcheck(*arguments)
    word.retype("marked/1.docx", "rained", "snowed")
    assert "you have edited it" in plotcheck(*arguments).err


def test_the_file_on_standard_input_is_refused_even_by_force(plotcheck, story, monkeypatch):
    with story.open(encoding="utf-8") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert "one of the inputs" in plotcheck("-", "-o", story, "--force").err


def test_a_run_that_checked_nothing_leaves_the_earlier_outputs(plotcheck, story, write):
    options = ("-o", "out.jsonl", "--bible", "bible.md")
    plotcheck(story, *options)
    before = [Path(name).read_bytes() for name in options[1::2]]
    result = plotcheck(write("smudged.txt", "It is illegible. This is illegible too."), *options)
    assert (result.code, [Path(name).read_bytes() for name in options[1::2]]) == (3, before), result.err
    assert "left as it was" in result.err


@pytest.mark.parametrize(("option", "name"), [("--bible", "bible.md"), ("--bible", "bible.json"), ("-o", "out.docx")])
def test_a_bible_and_a_marked_copy_are_known_with_no_record_of_them(plotcheck, story, option, name):
    plotcheck(story, option, name)
    assert plotcheck(story, option, shutil.copy(name, f"moved-{name}")).code == 1
