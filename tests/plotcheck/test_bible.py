import json
from dataclasses import replace
from pathlib import Path

import pytest

from plotcheck.engine import Fact
from tests.support.llm_editor import Editor
from tests.support.llm_server import LLMServer

CLEAN = "Chapter 1\n\nThey all knew Mara Quill. She rowed out, and Mara's eyes were blue. Then Mara slept.\n"


def test_a_json_bible(plotcheck, write, engine):
    usual = engine.facts
    engine.facts = lambda sentences: [
        *usual(sentences),
        Fact("Mara Quill", "alias", "the Gull", "narrator", sentences[0].span),
        Fact("the boat", "colour", "green", "Tom", sentences[1].span, "object"),
        Fact("Skerry", "size", "small", "narrator", sentences[1].span, "place"),
        Fact("the wreck", "date", "1902", "narrator", sentences[2].span, "timeline"),
    ]
    plotcheck(write("a.txt", CLEAN), "--bible", "bible.json")
    bible = json.loads(Path("bible.json").read_text("utf-8"))
    [mara] = bible["characters"]
    assert (mara["name"], mara["aliases"]) == ("Mara", ["Mara Quill", "the Gull"])
    [fact] = mara["facts"]
    assert (fact["value"], fact["chapter"]) == ("blue", "Chapter 1")
    assert CLEAN[fact["start"] : fact["end"]] == fact["quote"]
    assert [bible["places"][0]["name"], bible["objects"][0]["name"]] == ["Skerry", "the boat"]
    plotcheck("a.txt", "--canon", "bible.json")
    assert [sentence.text for sentence in engine.calls[-1] if sentence.span.chapter == "Canon"] == [
        "Mara's eyes are blue.",
        "Skerry's size is small.",
        "According to Tom, the boat's colour is green.",
        "The wreck's date is 1902.",
    ]


@pytest.mark.parametrize(("name", "fact"), [("bible.md", "are {}."), ("bible.json", '"value": "{}"')])
def test_an_edited_bible_is_canon(plotcheck, write, name, fact):
    story = write("a.txt", CLEAN)
    plotcheck(story, "--bible", name)
    assert plotcheck(story, "--canon", name).code == 0
    assert plotcheck(story, "--bible", name).code == 0

    edited = write(name, Path(name).read_text("utf-8").replace(fact.format("blue"), fact.format("green")))
    [row] = plotcheck(story, "--canon", edited, "--format", "jsonl").rows
    assert (row["passage"]["file"], row["evidence"][0]["file"]) == ("a.txt", name)
    assert row["evidence"][0]["quote"] == "Mara's eyes are green."
    assert "you have edited it" in plotcheck(story, "--bible", name).err
    assert "green" in edited.read_text("utf-8")


@pytest.mark.parametrize("name", ["bible.md", "bible.json"])
def test_a_flagged_passage_does_not_become_canon(plotcheck, story, engine, name):
    plotcheck(story, "--bible", name)
    assert "brown" in Path(name).read_text("utf-8")
    plotcheck(story, "--canon", name)
    canon = [sentence.text for sentence in engine.calls[-1] if sentence.span.file == name]
    assert sorted(canon) == ["Mara's eyes are blue.", "Tom's hair is red."]


def test_the_manuscript_is_no_markup_in_the_bible(plotcheck, write):
    plotcheck(write("a.txt", "Mara's eyes were blue <b>and</b> [wide](x.png)."), "--bible", "bible.md")
    assert r"\<b\>and\</b\> \[wide\](x.png)" in Path("bible.md").read_text("utf-8")


def test_notes_are_read_line_by_line(plotcheck, story, write, engine):
    wrapped = "The lighthouse stands on the northern rock, a mile beyond the\r\nharbour wall."
    text = f"# Mara\r\n- tall\r\n- Mara's eyes are brown\r\n  * hates boats\r\nTom is 12\r\n\r\n{wrapped} It is white."
    result = plotcheck(story, "--canon", write("notes.md", text), "--format", "jsonl")
    notes = [sentence.span for sentence in engine.calls[-1] if sentence.span.file == "notes.md"]
    expected = ["Mara", "tall", "Mara's eyes are brown", "hates boats", "Tom is 12", wrapped, "It is white."]
    assert [span.quote for span in notes] == [text[span.start : span.end] for span in notes] == expected
    assert result.quotes == ["Mara's eyes were blue.", "Tom's hair was black."]


def test_the_canon_is_never_at_fault(plotcheck, write, engine):
    notes = write("notes.txt", "Tom's hair is red. Tom's hair is fair. Mara's eyes are green.")
    usual = engine.check

    def backwards(sentences):
        found = usual(sentences)
        return replace(
            found, findings=[replace(f, passage=f.evidence[0], evidence=(f.passage,)) for f in found.findings]
        )

    engine.check = backwards
    [row] = plotcheck(write("a.txt", CLEAN), "--canon", notes, "--format", "jsonl").rows
    assert (row["passage"]["file"], row["suggestion"]) == ("a.txt", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"narrator"', '" Narrator. "'),
        ("false", '"False"'),
        ("true", '"yes"'),
        ('"characters"', '"Characters"'),
        ('"eyes"', '"eyes "'),
    ],
)
def test_a_json_bible_as_a_writer_may_type_it(plotcheck, story, write, stored, engine, old, new):
    bible = write("bible.json", (stored / "bible-1.json").read_text("utf-8").replace(old, new))
    plotcheck(story, "--canon", bible)
    canon = [sentence.text for sentence in engine.calls[-1] if sentence.span.chapter == "Canon"]
    assert canon == ["Mara's eyes are blue.", "Tom's hair is red."]


@pytest.mark.parametrize(
    ("old", "new", "cause"), [('"blue"', "null", "no value"), ("true", '"maybe"', "true or false")]
)
def test_an_unclear_fact_is_not_guessed_at(plotcheck, story, write, stored, old, new, cause):
    bible = write("bible.json", (stored / "bible-1.json").read_text("utf-8").replace(old, new))
    result = plotcheck(story, "--canon", bible)
    assert (result.code, cause in result.err, "Mara" in result.err) == (2, True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_bible_that_an_editor_saved_its_own_way_is_not_overwritten(plotcheck, story, write, stored, encoding):
    bible = json.loads((stored / "bible-1.json").read_text("utf-8").replace("blue", "green"))
    write("bible.json", json.dumps(bible, sort_keys=True, separators=",:").encode(encoding))
    assert "you have edited it" in plotcheck(story, "--bible", "bible.json").err


@pytest.mark.parametrize(("name", "content"), [("a.md", " \n"), ("a.json", "{"), ("a.json", "[1]"), ("a.json", "{}")])
def test_a_bad_canon_gets_one_line(plotcheck, story, write, name, content):
    result = plotcheck(story, "--canon", write(name, content))
    assert (result.code, result.err.count("\n")) == (2, 1)


def test_bible_and_canon_with_the_llm_engine(command, write):
    story, notes = write("a.txt", CLEAN), write("notes.txt", "Mara's eyes were green.")
    with LLMServer(Editor()) as server:
        llm = ("--llm", "mock", "--base-url", server.url)
        [row] = command(story, *llm, "--canon", notes, "--bible", "bible.md", "--format", "jsonl").rows
    assert row["evidence"][0]["file"] == "notes.txt"
    assert "- Mara's eyes are blue. (disputed)" in Path("bible.md").read_text("utf-8")


def test_a_models_note_stays_where_the_patterns_doubt_the_same_fact(plotcheck, write, engine):
    def facts(is_note):
        engine.facts = lambda story: [Fact("the van", "colour", "grey", "narrator", story[0].span, "object", is_note)]
        plotcheck(write("a.txt", "We saw the grey van."), "--bible", "bible.json")
        objects = json.loads(Path("bible.json").read_text("utf-8"))["objects"]
        return [fact["value"] for entry in objects for fact in entry["facts"]]

    assert facts(is_note=False) == []
    assert facts(is_note=True) == ["grey"]


def test_the_cast_is_listed_once_and_places_are_not_people(plotcheck, write):
    scene = (
        'They sent for Mr. Silas Crane. "Come in," said Silas Crane. It was cold in Norwich, and Crane said so. '
        "He wrote to Mrs. Ada Bell and to Edgar Bell. Then Edgar Bell laughed.\n\n"
    )
    plotcheck(write("a.txt", scene * 3), "--bible", "bible.json")
    bible = json.loads(Path("bible.json").read_text("utf-8"))
    assert [{entry["name"], *entry["aliases"]} for entry in bible["characters"]] == [
        {"Mr. Silas Crane", "Silas Crane", "Crane"},
        {"Edgar Bell"},
        {"Mrs. Ada Bell"},
    ]
    assert [entry["name"] for entry in bible["places"]] == ["Norwich"]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_bible_saved_with_other_line_ends(plotcheck, write, stored, line_end):
    bible = write("bible.md", (stored / "bible-1.md").read_text("utf-8").replace("\n", line_end))
    [row] = plotcheck(write("a.txt", "Tom's hair was black."), "--canon", bible, "--format", "jsonl").rows
    assert row["evidence"][0]["quote"] == "Tom's hair is red."
