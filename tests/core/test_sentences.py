import re
import textwrap
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ficclaim_core.readers import document_from_text
from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import LONGEST_SENTENCE, split_paragraphs, split_sentences

# "|" stands where one sentence ends and the next begins.
CASES = [
    '"The mill burned.|I saw it.|Go back."',
    "“The road is closed.”|Ines turned round.",
    '"Who knocked?" Ines asked.|No one spoke.',
    '"Run!" Mrs. Gray shouted.|They ran.',
    "'Is it far?' he asked.|Ines shrugged.",
    '"Is it far?"|She said nothing.',
    "'Twas cold.|Ines shivered.|The girls' coats were wet.",
    "He closed the book.|An odd theory, he thought.",
    "They fell toward the Sun.|Every moment it grew.",
    "“I did,” said I.|“There was a crowd.”",
    "Dr. Gray met J. R. Hale on St. Mary's Lane at 3.30 today.|It rained.",
    "Maj. Hale and Sen. Gray paid $3.50 each.",
    "She left it there. …",
    '"It was too late.", he said.',
    "‘Who knocked?’ Ines asked.|‘No one.’|She sat down at the ‘Red Lion’.",
    "— Who knocked? Ines asked.|No one spoke.",
    "*It is a trap.*|She ran.",
    "She slept.|*Not again.*|She woke.",
    "Émile left.|Zoë stayed 🙂.",
]
WHITE_SPACE = [" ", "  ", "\n", "\r\n", "\r", "\n\n", "\t", "\xa0", "\u2028", "\u2029", "\f"]
MARKS = [".", "....", "…", "?!", '"', "“", "”", "'", "*", "**", "_", "—", ",", "\xad", "\ufeff", "🙂"]
prose = st.lists(
    st.sampled_from(["Ines", "left", "Mr", "I", "said", "3", "x" * 300, *WHITE_SPACE, *MARKS]), max_size=60
)


def quotes(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize("case", CASES)
def test_splits_dialogue_and_abbreviations(case):
    assert quotes(case.replace("|", " ")) == case.split("|")


@pytest.mark.parametrize("case", CASES)
def test_straight_quotes_and_double_spaces_change_nothing(case):
    assert [plain(quote) for quote in quotes(case.translate(str.maketrans("“”", '""')).replace("|", "  "))] == [
        plain(sentence) for sentence in case.split("|")
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_hard_wrap_ends_nothing(line_end):
    text = "His coat was/grey, said Mrs./Hale. She left.".replace("/", line_end)
    assert quotes(text) == [text.removesuffix(" She left."), "She left."]


@pytest.mark.parametrize("width", range(30, 100, 7))
def test_any_wrap_width_gives_the_same_sentences(width):
    text = " ".join(case.replace("|", " ") for case in CASES) + " It went on" + ", and on and on" * 80 + "."
    wrapped = "\r\n".join(textwrap.wrap(text, width))
    assert [plain(quote) for quote in quotes(wrapped)] == [plain(quote) for quote in quotes(text)]
    assert len(split_paragraphs(wrapped)) == 1


@pytest.mark.parametrize(
    "dateline", ["Monday, June 9", "3 May 1921", "Tuesday morning", "Three years later", "LONDON, 1888", "Day 12"]
)
@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n\n"])
def test_a_dateline_is_a_sentence_of_its_own(dateline, gap):
    document = document_from_text(f"{dateline}{gap}Ines woke late.")
    assert [sentence.text for sentence in document.sentences] == [dateline, "Ines woke late."]


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    "lines",
    [
        [
            "Her phone buzzed.",
            *["tom: at the pub with the others from work and my brother"] * 4,
            "Ines: ok",
            "She sat.",
        ],
        ["— Who is at the door at this hour of the night?", "— Me.", "— Go home."],
    ],
)
def test_messages_and_dashed_speech_are_a_paragraph_each(lines, gap):
    sentences = document_from_text(gap.join(lines)).sentences
    assert [one.text for one in sentences] == lines
    assert sentences[-1].paragraph >= len(lines) - 2


def test_lines_that_never_come_to_a_stop_are_not_a_wrapped_text():
    lines = ["at the pub with the others from work and my brother"] * 5
    assert [one.text for one in document_from_text("\n\n".join(lines)).sentences] == lines


def test_accents_stored_apart_read_as_composed_ones():
    text = "Renée sat in the café. Émile left. “Zoë?” René asked."
    apart = document_from_text(unicodedata.normalize("NFD", text)).sentences
    assert [one.text for one in apart] == [one.text for one in document_from_text(text).sentences]
    assert apart[0].span.quote == unicodedata.normalize("NFD", "Renée sat in the café.")


def test_a_wrap_after_a_date_is_no_dateline():
    assert len(quotes("On Monday she wrote to\nInes about the mill.")) == 1


def test_indents_part_paragraphs_where_no_blank_line_does():
    text = (
        "    Ines walked to the mill and\nfound the door standing open.\n    Nobody had been there since\nthe spring."
    )
    assert len(split_paragraphs(text)) == 2


def test_a_repeated_sentence_has_two_places():
    spans = [sentence.span for sentence in document_from_text("He knocked ....\nNo reply. No reply.").sentences]
    assert [(span.start, span.line) for span in spans if span.quote == "No reply."] == [(16, 2), (26, 2)]


@given(prose.map("".join) | st.text())
def test_spans_are_ordered_disjoint_and_lose_no_character(text):
    spans = split_sentences(text)
    assert all(start < end for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert "".join("".join(quotes(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("text", ["word " * 900, "x" * 3000, "a clause, " * 400, "1,000" * 500])
def test_an_endless_sentence_is_cut(text):
    assert max(map(len, quotes(text))) <= LONGEST_SENTENCE
    assert re.sub(r"\s", "", "".join(quotes(text))) == text.replace(" ", "")


def test_plain_drops_emphasis_but_not_other_uses_of_its_marks():
    assert plain("“*No*,” said **Ines**,\n_twice_: 2 * 3 in my_file") == '"No," said Ines, twice: 2 * 3 in my_file'
