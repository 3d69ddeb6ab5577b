import pytest

from tests.support.reading import left_out, read, texts

LINE = "Ines rowed on."
PAGE = " ".join([LINE] * 45)


def book(*paragraphs):
    return read("\n\n".join(paragraphs))


def chapters(document):
    return list(dict.fromkeys(sentence.span.chapter for sentence in document.sentences))


@pytest.mark.parametrize(
    "heads",
    [
        ("Chapter 1", "Chapter 2"),
        ("CHAPTER I.", "CHAPTER II."),
        ("Chapter Twenty-One: The mill", "Chapter Twenty-Two — Rain"),
        ("Prologue", "Epilogue"),
        ("I", "II"),
        ("1", "2"),
        ("One", "Two"),
        ("I The Mill", "II Mr. Gray Comes Home"),
        ("1. The Mill", "2. The Flood"),
    ],
)
def test_numbered_headings_name_chapters_and_are_not_sentences(heads):
    document = book(heads[0], LINE, heads[1], LINE)
    assert (texts(document), chapters(document)) == ([LINE, LINE], list(heads))


def test_a_file_that_holds_one_chapter():
    assert chapters(book("IV The Mill", LINE)) == ["IV The Mill"]


def test_repeated_numbers_are_told_apart_by_their_part():
    document = book("Part I", "I", LINE, "II", LINE, "Part II", "I", LINE, "II", LINE)
    assert chapters(document) == ["Part I, I", "Part I, II", "Part II, I", "Part II, II"]


def test_titles_without_numbers_name_chapters_and_stay_checked():
    document = book("The Mill", PAGE, "London", PAGE, "The Flood", PAGE)
    assert chapters(document) == ["The Mill", "London", "The Flood"]
    assert "London" in texts(document)


@pytest.mark.parametrize(
    "paragraphs",
    [
        ["I Am Ines", LINE],
        ["The Mill", LINE],
        ["1984", LINE],
        ["Chapter 11 bankruptcy ruined him", LINE],
        ["Part of her knew", LINE],
        ["He counted.", "One.", "Two.", "Three.", LINE],
        ["Her list said:", "1. Buy rope", "2. Mend the boat", LINE],
        ["3 May 1921", LINE, "4 May 1921", LINE],
        ["Contents", LINE, LINE],
        ["Dedication", LINE, LINE],
        ["Copyright law bored her.", LINE],
        [LINE, "Yours truly,", "Ines Gray", LINE],
    ],
)
def test_a_plain_story_loses_nothing(paragraphs):
    document = book(*paragraphs)
    assert " ".join(texts(document)) == " ".join(paragraphs)
    assert (document.headings, document.left_out) == ((), ())


@pytest.mark.parametrize("heading", ["Friday, May 3", "Chapter 2: Three Years Later", "Gray was dead by then."])
def test_a_heading_that_states_something_is_checked_too(heading):
    document = read(f"# {heading}\n\n{LINE}", ".md")
    assert (texts(document), chapters(document)) == ([heading, LINE], [heading])


@pytest.mark.parametrize("mark", ["* * *", "***", "#", "---", "~", "⁂"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("suffix", [".txt", ".md"])
def test_scene_breaks(mark, gap, suffix):
    document = read(gap.join([LINE, mark, LINE]), suffix)
    assert [(sentence.text, sentence.scene) for sentence in document.sentences] == [(LINE, 0), (LINE, 1)]


def test_front_and_back_matter_are_left_out_and_listed():
    front = ["THE MILL", "by Ines Gray", "Copyright © 2020 Ines Gray.", "For Tom"]
    contents = ["Contents", "Chapter 1 ..... 1\nChapter 2 ..... 9"]
    document = book(*front, *contents, "Chapter 1", PAGE, "Chapter 2", LINE, "About the Author", "She lives inland.")
    assert set(texts(document)) == {LINE}
    assert chapters(document) == ["Chapter 1", "Chapter 2"]
    assert left_out(document) == {"front matter": 12, "table of contents": 9, "back matter": 6}


@pytest.mark.parametrize("label", ["Dedication", "Acknowledgements", "Author's Note", "About the Author", "Copyright"])
@pytest.mark.parametrize("mark", ["", "# "])
@pytest.mark.parametrize("place", range(3))
def test_a_chapter_that_is_named_like_matter_is_checked(label, mark, place):
    parts = [f"Chapter 1\n\n{PAGE}", f"Chapter 2\n\n{PAGE}"]
    parts.insert(place, f"{mark}{label}\n\nFor three days it rained.\n\n“Thanks,” she said.")
    document = read("\n\n".join(parts), ".md")
    assert {"For three days it rained.", '"Thanks," she said.'} <= set(texts(document))


def test_the_story_may_go_on_after_a_note():
    document = book("Chapter 1", PAGE, "Author's Note", "Thanks to my readers.", "It ended.")
    assert (texts(document)[-2:], left_out(document)) == ([LINE, "It ended."], {"back matter": 6})


def test_a_story_may_speak_of_publishing():
    assert len(texts(book("First published in 1921, the book made him rich.", LINE))) == 2


@pytest.mark.parametrize("opening", ["<nav>Home", '<div epub:type="titlepage">Mill', '<div epub:type="backmatter">'])
def test_a_files_own_mark_does_not_swallow_a_chapter(opening):
    assert texts(read(f"{opening}<h2>Chapter 1</h2><p>{LINE}</p>", ".html")) == [LINE]


def test_a_file_may_hold_two_books_from_project_gutenberg():
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK THE MILL ***"
    one = ["This is free.", marker.format("START"), LINE, marker.format("END"), "Terms apply."]
    assert texts(book(*one, *one)) == [LINE, LINE]


def test_story_and_datelines_before_the_first_chapter_stay():
    assert texts(book("June 1921", "It began here.", "Chapter 1", LINE)) == ["June 1921", "It began here.", LINE]


def test_a_note_between_chapters_does_not_end_the_book():
    assert texts(book("Chapter 1", PAGE, "Author's Note", "Thanks.", "Chapter 2", "It ended."))[-1] == "It ended."


def test_project_gutenberg_wrappers():
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK THE MILL ***"
    assert texts(book("This is free.", marker.format("START"), LINE, marker.format("END"), "Terms apply.")) == [LINE]
