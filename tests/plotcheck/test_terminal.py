import re
import sys

import pytest

from plotcheck import Finding, Span
from plotcheck.reports.text import findings_text


@pytest.fixture
def on_a_screen(plotcheck, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return plotcheck(*arguments)

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return run


def test_a_pipe_gets_plain_text(plotcheck, story):
    out = plotcheck(story).out
    assert "\x1b" not in out
    for part in (
        "Here: story.txt:7, Chapter 2\n    Mara's eyes were brown in the sun.\n",
        "Against: story.txt:3, Chapter 1\n    Mara's eyes were blue.\n",
        'Clash: "brown" against "blue"',
        "Why: The colour of Mara's eyes changes.",
        "Fix: Mara's eyes were blue in the sun.",
        "Checked story.txt: 33 words in 2 chapters.",
        "This engine knows only colours.",
    ):
        assert part in out


def test_a_screen_gets_the_clashing_words_in_colour(on_a_screen, write, monkeypatch):
    story = write("a.txt", "Mara's eyes were blue. Now  Mara's eyes\r\nwere brown in the [bold]sun.")
    out = on_a_screen(story).out
    assert re.findall(r"\x1b\[1;4;\d+m(.*?)\x1b", out) == ["brown", "blue", "blue"]
    assert "[bold]sun" in out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in on_a_screen(story).out


@pytest.mark.parametrize("form", ["text", "jsonl", "csv", "html", "extracted"])
def test_no_escape_code_of_the_manuscript_reaches_a_screen(on_a_screen, write, form):
    story = write("a.txt", "Mara's eyes were blue. Mara's eyes were brown \x1b[2J\x07 and \u202e wide.")
    result = on_a_screen(story, "--format", form)
    assert "wide" in result.out
    assert not re.search("\x1b\\[2J|[\x07\u202e]", result.out + result.err)


@pytest.mark.parametrize(
    ("kind", "passage", "evidence", "why", "clash"),
    [
        (
            "name",
            "Around four came Cal Farrow.",
            "A Transit left, with Cal Ferris in it.",
            "",
            '"Farrow" against "Ferris"',
        ),
        (
            "appearance",
            "She shut her tired brown eyes.",
            "The girl was tall, with grey eyes.",
            "",
            '"brown" against "grey"',
        ),
        ("number", "All twenty-two men rowed home.", "He hired a crew of 9 that year.", "", '"twenty-two" against "9"'),
        ("number", "He was twenty-nine.", "He was twenty-four.", "", '"twenty-nine" against "twenty-four"'),
        ("time", "On Friday they buried him.", "The funeral fell on a wet Monday.", "", '"Friday" against "Monday"'),
        ("name", "He whistled for Rex again.", "He had a dog called Max.", "", '"Rex" against "Max"'),
        ("object", "She drew the sword at once.", "She drew the pistol at once.", "", '"sword" against "pistol"'),
        (
            "presence",
            "Up the long lane came old Tom.",
            "Tom drowned.",
            "He came, but had drowned.",
            '"came" against "drowned"',
        ),
    ],
)
def test_clashing_words_are_found_without_a_suggestion(kind, passage, evidence, why, clash):
    one, other = (Span("a.txt", 0, len(quote), quote, 1, None) for quote in (passage, evidence))
    assert f"Clash: {clash}\n" in findings_text([Finding(kind, 0.9, why, None, one, (other,))])
