import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.readers.manuscripts import WRITERS
from plotcheck import Finding, Span, check
from tests.support import word_files
from tests.support.fake_engine import FakeEngine

EYES, HAIR = "Mara's eyes were brown in the sun.", "Tom's hair was black."


def ids(text):
    return [finding.id for finding in check(text, engine=FakeEngine()).findings]


def finding(*quotes):
    passage, *evidence = (Span("a.txt", 0, len(quote), quote, 1, None) for quote in quotes)
    return Finding("other", 0.5, "why", None, passage, tuple(evidence))


@given(st.lists(st.sampled_from(["It rained. ", "\n\n", "Chapter 7\n\n", "“Go,” she said. "]), max_size=5))
def test_an_id_survives_edits_elsewhere(padding):
    between = "".join(padding).replace("Chapter", "\n\nChapter")
    assert ids(f"{between}Mara's eyes were blue. {between}{EYES}") == ids(f"Mara's eyes were blue. {EYES}") != []


def test_an_id_depends_only_on_the_words_of_the_two_quotes():
    original = finding("“It's blue,” she said.", "It was red.")
    assert original.id == finding("It was *red*.", '"It’s blue,"\r\nshe said.').id
    assert original.id == replace(original, kind="object", confidence=1, explanation="", suggestion="x").id
    assert original.id != finding("“It's blue,” she said.", "It was green.").id
    assert original.id in finding("“It's blue,” she said.", "It was green.", "It was red.").ids


def test_ignore(plotcheck, story, write):
    eyes, hair = (row["id"] for row in plotcheck(story, "--format", "jsonl").rows)
    one = write("one.txt", f"# mine\r\n\r\n {eyes.upper()}  # contact lenses\r\n# {hair}\r\n".encode("utf-16"))
    result = plotcheck(story.rename("renamed.md"), "--ignore", one, "--format", "jsonl")
    assert result.quotes == [HAIR]
    assert "1 dismissed" in result.err
    assert plotcheck("renamed.md", "--ignore", one, "--ignore", write("two.txt", hair)).code == 0


def test_a_mistyped_id_is_pointed_out(plotcheck, story, write):
    assert "ids.txt, line 2: holds no id" in plotcheck(story, "--ignore", write("ids.txt", "\npc-123\n")).err


def test_baseline_shows_what_is_new_and_counts_what_was_fixed(plotcheck, story, write):
    plotcheck(story, "--output", "old.jsonl")
    assert plotcheck(story, "--baseline", "old.jsonl").code == 0
    draft = write("draft2.txt", story.read_text("utf-8").replace("black", "red") + "\nMara's eyes were grey.")
    result = plotcheck(draft, "--baseline", "old.jsonl", "--format", "jsonl")
    assert result.quotes == ["Mara's eyes were grey."]
    assert "1 fixed, 1 still there" in result.err


def test_what_is_dismissed_doubtful_or_unread_is_not_fixed(plotcheck, story, write):
    plotcheck(story, "--output", "old.jsonl")
    old = ("--baseline", "old.jsonl")
    assert "0 fixed" in plotcheck(story, *old, "--ignore", write("ids.txt", ids(story.read_text("utf-8"))[0])).out
    assert "0 fixed" in plotcheck(story, *old, "--min-confidence", "1").out
    assert "0 fixed" in plotcheck(write("story.txt", ""), write("other.txt", "It rained."), *old).out


@pytest.mark.parametrize("content", ["not json", '{"text": "a story"}', '{"passage": {"quote": 1}, "evidence": []}'])
def test_a_bad_baseline_gets_one_line(plotcheck, story, write, content):
    result = plotcheck(story, "--baseline", write("old.jsonl", content))
    assert (result.code, result.err.count("\n")) == (2, 1)


def test_files_of_format_1_still_open(plotcheck, story, stored):
    assert plotcheck(story, "--ignore", stored / "dismissed-1.txt", "--format", "jsonl").quotes == [HAIR]
    assert "0 fixed, 2 still there" in plotcheck(story, "--baseline", stored / "findings-1.jsonl").out
    assert plotcheck(stored / "marked-1.docx", "--format", "jsonl").quotes == [HAIR]
    story.write_text("Tom's hair was black.", "utf-8")
    for bible in ("bible-1.md", "bible-1.json"):
        assert plotcheck(story, "--canon", stored / bible, "--format", "jsonl").quotes == [HAIR]


@pytest.mark.parametrize(
    ("option", "name", "content"),
    [
        ("--ignore", "ids.txt", "# plotcheck dismissals, format 2\n"),
        ("--baseline", "old.jsonl", json.dumps({"format_version": 2})),
        ("--canon", "bible.json", json.dumps({"format_version": 3})),
        ("--canon", "bible.md", "<!-- plotcheck bible, format 3 -->\n- It rains."),
    ],
)
def test_a_newer_format_is_refused(plotcheck, story, write, option, name, content):
    result = plotcheck(story, option, write(name, content))
    assert result.code == 2
    assert "Upgrade" in result.err
    assert Path(name).read_text("utf-8") == content


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_ids_and_reports(plotcheck, story, write, suffix):
    text = story.read_text("utf-8")
    book = write(f"book{suffix}", WRITERS[suffix](text.strip().split("\n\n")))
    found = plotcheck(book, "--format", "jsonl")
    assert [row["id"] for row in found.rows] == ids(text)
    plotcheck(book, "--output", "marked.docx")
    covered = [words.split() for _, words, _ in word_files.comments("marked.docx")]
    assert covered == [quote.replace("*", "").split() for quote in found.quotes]
    page = plotcheck(book, "--format", "html").out
    assert page.count("She waited on the quay") == 1
    assert ("page 1" in page) == (suffix == ".pdf")
