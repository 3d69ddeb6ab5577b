"""The bible as an editor's style sheet, with the default engine's facts."""

import csv
import json
from pathlib import Path

import docx
import pytest

from plotcheck.local.facts import read_facts

BOOK = """Chapter 1

It was Monday, the ninth of March. Owen Pruitt was a surveyor. He had grey eyes and a scar on his left hand.
Owen Pruitt lived in Sligo with his sister, Nuala. In 1990 he had sold the boat.

"How old is Nuala?" asked Mrs. Devaney.

"Thirty-one," said Owen. He sent an e-mail from the grey van.

Chapter 2

Ten years earlier, at half past six, the mill burned. Then Vesper laughed.

Chapter 3

The next morning Owen Prentice sent an email. Owen Pruitt's eyes were brown. The sky was gray.
We asked Mrs. Devany. =SUM(1) it said on Friday.
"""


@pytest.fixture
def bible(plotcheck, write, engine):
    engine.facts = read_facts

    def written(name, *options, text=BOOK):
        assert plotcheck(write("book.txt", text), "--bible", name, *options).code in (0, 1)
        return json.loads(Path(name).read_text("utf-8")) if name.endswith(".json") else Path(name)

    return written


def entries(bible):
    return {entry["name"]: entry for section in ("characters", "places", "objects") for entry in bible[section]}


def canon(engine):
    return [sentence.text for sentence in engine.calls[-1] if sentence.span.chapter == "Canon"]


def test_every_name_is_listed_with_its_forms_chapters_and_look_alikes(bible):
    found = entries(bible("bible.json"))
    owen = found["Owen Pruitt"]
    assert (owen["forms"], owen["count"]) == ({"Owen Pruitt": 3, "Owen": 1}, 4)
    assert owen["chapters"] == ["Chapter 1", "Chapter 3"]
    assert {name: entry["look_alikes"] for name, entry in found.items() if entry["look_alikes"]} == {
        "Owen Pruitt": ["Owen Prentice"],
        "Owen Prentice": ["Owen Pruitt"],
        "Mrs. Devaney": ["Mrs. Devany"],
        "Mrs. Devany": ["Mrs. Devaney"],
    }
    assert (found["Vesper"]["count"], found["Sligo"]["kind"]) == (1, "place")


def test_facts_stand_under_their_owner_and_differing_values_are_marked(bible):
    found = entries(bible("bible.json"))
    facts = {(name, fact["attribute"], fact["value"]): fact for name, entry in found.items() for fact in entry["facts"]}
    assert facts.keys() == {
        ("Owen Pruitt", "occupation", "surveyor"),
        ("Owen Pruitt", "eye colour", "grey"),
        ("Owen Pruitt", "eye colour", "brown"),
        ("Owen Pruitt", "scar", "left hand"),
        ("Owen Pruitt", "home", "Sligo"),
        ("Owen Pruitt", "sister", "Nuala"),
        ("Owen Pruitt", "events", "had sold the boat"),
        ("Owen Pruitt", "events", "sent an e-mail from the grey van"),
        ("Owen Pruitt", "background", "lived in Sligo with his sister"),
        ("Owen Prentice", "events", "sent an email"),
        ("Nuala", "relation to Owen Pruitt", "sister"),
        ("Nuala", "age", "31"),
    }
    assert {value for (_, _, value), fact in facts.items() if fact["differs"]} == {"grey", "brown"}
    assert all(BOOK[fact["start"] : fact["end"]] == fact["quote"] for fact in facts.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met Mara, a clerk from the harbour office, at six.", {"description": "a clerk from the harbour office"}),
        ("Tom's steward, old Mara, came in.", {"description": "Tom's steward"}),
        (
            "Mara sat down. She was a tall, shy woman who bred geese.",
            {"description": "a tall, shy woman who bred geese"},
        ),
        ("Mara had run the ferry for twenty years.", {"background": "had run the ferry for twenty years"}),
        ("Mara always cycled to church.", {"habits": "always cycled to church"}),
        ("Mara sat down. Her husband was a judge.", {"family": "her husband was a judge"}),
        ('"I teach Latin at my old school," said Mara.', {"background": "teaches Latin at her old school"}),
        ("Mara had died in the flood.", {"death": "had died in the flood"}),
        ("Tom sold the mill to Mara.", {"involved in": "Tom sold the mill to Mara"}),
    ],
)
def test_what_the_story_says_is_kept_in_its_own_words(bible, text, expected):
    facts = entries(bible("bible.json", text=f"We met Tom. We knew Mara, and liked her. {text}"))["Mara"]["facts"]
    assert expected.items() <= {(fact["attribute"], fact["value"]) for fact in facts}


def test_a_thing_that_comes_back_has_an_entry_and_a_holiday_is_no_character(bible):
    text = '"It is Landing Day," said Tom. The grey van left. He held a red cup. We met at the white van.'
    stored = bible("bible.json", text=text)
    assert [entry["name"] for entry in stored["characters"]] == ["Tom"]
    assert [(fact["value"], fact["differs"]) for fact in entries(stored)["the van"]["facts"]] == [
        ("grey", True),
        ("white", True),
    ]
    assert "the cup" not in entries(stored)


@pytest.mark.parametrize(
    "text",
    [
        "If Mara had blue eyes, we would know.",
        "Was Mara a nurse?",
        "Mara was not a nurse.",
        "When he saw his sister, Mara laughed.",
        "Mara was twenty minutes late.",
        "Mara nodded, and wiped her hands.",
        "We saw the priest, Mara, the stranger, and a dog.",
        "Mara nodded to Lucy. Beside her was a beekeeper.",
        "When Mara was a girl, it snowed.",
    ],
)
def test_wishes_questions_and_look_alike_phrases_are_no_facts(bible, text):
    assert entries(bible("bible.json", text=f"We met Tom. {text}"))["Mara"]["facts"] == []


def test_the_timeline_goes_by_scene_with_flashbacks_apart(bible):
    with bible("timeline.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["scene"], row["frame"], row["time"]) for row in rows] == [
        ("1", "present", "Monday, the ninth of March"),
        ("1", "flashback", "1990"),
        ("2", "flashback", "Ten years earlier"),
        ("2", "flashback", "half past six"),
        ("3", "present", "The next morning"),
        ("3", "present", "Friday"),
    ]
    assert not any(row["quote"].startswith("=") for row in rows)


def test_a_habit_dates_no_scene_and_a_past_perfect_looks_back(bible):
    text = "Tom swam every Wednesday. On Monday he found the letter, which had come in August."
    stated = [(time["value"], time["frame"]) for time in bible("bible.json", text=text)["timeline"]]
    assert stated == [("Monday", "present"), ("August", "flashback")]


def test_a_word_file_is_quoted_by_paragraph(plotcheck, engine):
    engine.facts, manuscript = read_facts, docx.Document()
    manuscript.add_paragraph("We met Mara.")
    manuscript.add_paragraph("Mara was a surveyor.")
    manuscript.save("book.docx")
    plotcheck("book.docx", "--bible", "bible.md")
    assert "> Mara was a surveyor. (paragraph 2)" in Path("bible.md").read_text("utf-8")


def test_words_written_in_two_ways(bible):
    others = "Four of us came for the hour. They filled it and filed it. We resign, or re-sign."
    groups = bible("bible.json", text=f"{BOOK}\n{others} The colour of the café, the color of the cafe.")["spellings"]
    assert sorted(sorted(spelling["word"] for spelling in group) for group in groups) == [
        ["cafe", "café"],
        ["color", "colour"],
        ["e-mail", "email"],
        ["gray", "grey"],
    ]


def test_the_word_copy_holds_the_same_and_is_no_canon(bible, plotcheck):
    document = docx.Document(bible("bible.docx", text=BOOK + "Nuala had red hair \x01 then."))
    assert "Owen Pruitt's eyes are brown. (differs)" in [paragraph.text for paragraph in document.paragraphs]
    assert "Owen Prentice ×1" in [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    assert "for reading" in plotcheck("book.txt", "--canon", "bible.docx").err


@pytest.mark.parametrize("name", ["bible.md", "bible.json"])
def test_only_settled_facts_become_canon(bible, plotcheck, engine, name):
    bible(name)
    plotcheck("book.txt", "--canon", name)
    assert "Nuala is Owen Pruitt's sister." in canon(engine)
    assert not any("eyes" in fact or "Monday" in fact or "boat" in fact or "×" in fact for fact in canon(engine))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("who.md", "<!-- plotcheck bible, format 2 -->\n\nSame: Nuala = Vesper\n- apart: Owen\n- Nuala is tall."),
        ("who.json", '{"merges": [["Nuala", "Vesper"]], "splits": ["Owen"], "pins": ["Nuala is tall."]}'),
    ],
)
def test_the_next_check_obeys_merges_splits_and_pins(bible, write, engine, name, text):
    stored = bible("bible.json", "--canon", write(name, text))
    assert canon(engine) == ["Nuala is tall."]
    assert "Vesper" in engine.calls[-1].cast.entities["Nuala"].forms
    assert (entries(stored)["Nuala"]["aliases"], entries(stored)["Owen"]["count"]) == (["Vesper"], 1)
    assert (stored["merges"], stored["splits"]) == ([["Nuala", "Vesper"]], ["Owen"])


@pytest.mark.parametrize(
    ("name", "text"), [("a.md", "<!-- plotcheck bible, format 2 -->\nSame: Nuala"), ("a.json", '{"merges": ["Nuala"]}')]
)
def test_an_unclear_merge_is_refused(plotcheck, story, write, name, text):
    result = plotcheck(story, "--canon", write(name, text))
    assert (result.code, result.err.count("\n")) == (2, 1)


@pytest.mark.parametrize("name", ["bible-2.md", "bible-2.json"])
def test_a_stored_bible_of_format_2_opens(plotcheck, story, stored, engine, name):
    plotcheck(story, "--canon", stored / name)
    assert "Owen Pruitt has a scar on the left hand." in canon(engine)
    assert engine.calls[-1].identities.merges == [["Nuala", "Vesper"]]
