import pytest

from benchmarks.readers.manuscripts import pdf_of
from tests.support.reading import left_out, read, texts


def page(*lines):
    return [(72, 700 - 14 * row, 12, line) for row, line in enumerate(lines) if line]


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("She could not remem-", "ber it.", "She could not remember it."),
        ("He was a red-", "haired man.", "He was a red-haired man."),
        ("It was Anglo-", "Saxon work.", "It was Anglo-Saxon work."),
        ("A light-house is a light-", "house.", "A light-house is a light-house."),
        ("Winwood, old Win-", "wood.", "Winwood, old Winwood."),
        ("She ran for the door—", "too late.", "She ran for the door—too late."),
    ],
)
def test_line_end_hyphens(first, second, joined):
    assert texts(read(pdf_of([page(first, second)]), ".pdf")) == [joined]


def test_a_heading_that_fills_its_line():
    lines = [
        (93.6, "IV The Mill Beside the Water"),
        (93.6, "Ines rowed to the mill, which"),
        (72, "stood by the weir."),
    ]
    document = read(pdf_of([[(left, 700 - 14 * row, 12, line) for row, (left, line) in enumerate(lines)]]), ".pdf")
    assert [heading.title for heading in document.headings] == [lines[0][1]]


def test_a_sentence_runs_on_past_running_heads_and_names_its_page():
    bodies = [
        ("Ines rowed to the mill, which", "stood where she did not remem-"),
        ("ber it. The door was open and", "a lamp burned beside old Mr."),
        ("Gray, who slept. She did not", "wake him, but went up to the"),
        ("loft. It was as dark there as", "it had ever been."),
    ]
    pages = [[(72, 750, 10, f"Gray / MILL / {number}"), *page(*body)] for number, body in enumerate(bodies, 17)]
    document = read(pdf_of(pages), ".pdf")
    assert [(sentence.text, sentence.span.page) for sentence in document.sentences] == [
        ("Ines rowed to the mill, which stood where she did not remember it.", 1),
        ("The door was open and a lamp burned beside old Mr. Gray, who slept.", 2),
        ("She did not wake him, but went up to the loft.", 3),
        ("It was as dark there as it had ever been.", 4),
    ]
    assert left_out(document) == {"running heads": 20}


@pytest.mark.parametrize("tops", [("Chapter 1", "Chapter 2", "Chapter 3"), ("May 3", "May 4", "May 5")])
def test_what_heads_each_page_in_the_story_is_no_running_head(tops):
    document = read(pdf_of([page(top, "", "Ines rowed on to the old mill by", "the river.") for top in tops]), ".pdf")
    assert not document.left_out
    assert all(top in document.text for top in tops)


def test_large_type_is_a_heading_and_gaps_part_paragraphs():
    lines = [(72, 740, 20, "The mill"), *page("Ines rowed on and", "on till the dawn.", "", "Tom stayed there.")]
    sentences = read(pdf_of([lines]), ".pdf").sentences
    assert [(one.paragraph, one.span.chapter) for one in sentences] == [(0, "The mill"), (1, "The mill")]


def test_a_drop_capital_belongs_to_its_word():
    lines = [(72, 686, 36, "T"), (96, 700, 12, "he mill stood by"), (96, 686, 12, "the old river.")]
    assert texts(read(pdf_of([lines]), ".pdf")) == ["The mill stood by the old river."]


@pytest.mark.parametrize("size", [9, 12])
def test_a_footnote_does_not_cut_into_a_sentence(size):
    marked, last = page("The mill was old.", "Ines rowed to the")
    first = [marked, (194.4, 705, 7, "1"), last, (72, 80, size, "1 Built in 1820.")]
    document = read(pdf_of([first, page("far bank.")]), ".pdf")
    assert texts(document) == ["The mill was old.", "Ines rowed to the far bank."]
    assert left_out(document) == {"footnotes": 4}


def test_a_scanned_page_among_others_is_listed():
    document = read(pdf_of([page("Ines rowed on."), None, page("Tom stayed there.")]), ".pdf")
    assert [sentence.span.page for sentence in document.sentences] == [1, 3]
    assert list(left_out(document)) == ["pages that are only pictures (2)"]
