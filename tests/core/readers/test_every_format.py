import shutil
import subprocess
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.readers.manuscripts import WRITERS, write_pdf
from ficclaim_core.readers import document_from_bytes, document_from_text, read_document
from tests.support.reading import assert_accounts_for_everything, read

PARAGRAPHS = [
    "Mara reached the mill at dusk. The door, which Mr. Gray had locked, stood open; a lamp burned inside.",
    "“Who is there?” Mara asked. Nobody answered, and the café’s £5 note stayed in her well-worn glove.",
    "Tom & his dog—both wet—came late.",
    "“Go home.”",
    "The rain went on" + ", and the river rose over one more field" * 16 + ".",
]
STORY = ["Chapter 1", "Friday, May 3", *PARAGRAPHS[:3], "* * *", *PARAGRAPHS[3:], "Chapter 2: The Flood", *PARAGRAPHS]


def outline(document):
    return [(one.text, one.paragraph, one.scene, one.span.chapter) for one in document.sentences]


def expected(story):
    return outline(document_from_text("\n\n".join(story)))


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_same_story_reads_the_same(suffix, tmp_path):
    path = tmp_path / f"Story{suffix.upper()}"
    path.write_bytes(WRITERS[suffix](STORY))
    document = read_document(path)
    assert_accounts_for_everything(document)
    assert outline(document) == expected(STORY)
    assert outline(document)[0] == ("Friday, May 3", 0, 0, "Chapter 1")
    assert outline(document)[-1][1:] == (10, 2, "Chapter 2: The Flood")
    assert {sentence.span.file for sentence in document.sentences} == {str(path)}


@given(st.lists(st.sampled_from(PARAGRAPHS), min_size=1, max_size=6), st.sampled_from(list(WRITERS)))
def test_any_story_reads_the_same(story, suffix):
    assert outline(read(WRITERS[suffix](story), suffix)) == expected(story)


@pytest.mark.parametrize("rows", range(3, 16))
def test_a_page_may_break_anywhere(rows):
    assert outline(read(write_pdf(STORY, rows), ".pdf")) == expected(STORY)


@pytest.mark.parametrize("suffix", [".txt", ".html", ".epub", ".docx", ".odt", ".rtf", ".pdf"])
def test_bytes_without_a_name_tell_their_format(suffix):
    assert outline(document_from_bytes(WRITERS[suffix](STORY), "<stdin>")) == expected(STORY)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "mac_roman", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_offsets_refer_to_the_decoded_file(encoding, line_end):
    text = (line_end * 2).join(STORY)
    document = read(text.encode(encoding))
    assert document.text == text
    assert outline(document) == expected(STORY)
    assert document.sentences[1].span.line == 5


def test_one_paragraph_a_line_needs_no_blank_lines():
    assert outline(read("\n".join(STORY))) == expected(STORY)


@pytest.mark.parametrize("suffix", [".txt", ".docx", ".rtf"])
def test_hard_wraps_saved_as_paragraphs(suffix):
    lines = [line for paragraph in STORY for line in textwrap.wrap(paragraph, 70, break_on_hyphens=False)]
    assert outline(read(WRITERS[suffix](lines), suffix)) == expected(STORY)


MARKS = "Ines|left|. | |\n|\n\n|\r|# |> |- |*|_|`|[|]|(|)|](a)|[^1]|: |"
MARKS += "<!--|-->|\\|---|===|&amp;|~~|<i>|/*|*/|[[|]]|INT. |TOM|@|!|."


@given(st.lists(st.sampled_from([*MARKS.split("|"), "|"]), max_size=40), st.sampled_from([".txt", ".md", ".fountain"]))
def test_no_mixture_of_marks_loses_a_character(marks, suffix):
    text = "It began.\n\n" + "".join(marks)
    assert read(text, suffix).text == text


@pytest.mark.slow
def test_a_long_book_keeps_whole_book_offsets():
    document = document_from_text("Ines rowed on.\n\n" * 75_000)
    last = document.sentences[-1]
    assert (len(document.sentences), last.span.start, last.span.line) == (75_000, 16 * 74_999, 149_999)


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
@pytest.mark.parametrize("suffix", [".md", ".docx", ".odt", ".rtf", ".epub"])
def test_files_saved_by_pandoc(suffix, tmp_path):
    path = tmp_path / f"story{suffix}"
    subprocess.run(["pandoc", "-s", "-f", "html", "-o", path], input=WRITERS[".html"](STORY), check=True)
    assert outline(read_document(path)) == expected(STORY)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize("suffix", ["odt", "rtf", "pdf"])
def test_files_saved_by_libreoffice(suffix, tmp_path):
    (tmp_path / "story.docx").write_bytes(WRITERS[".docx"](STORY))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", suffix, "story.docx"], cwd=tmp_path, check=True)
    assert outline(read_document(tmp_path / f"story.{suffix}")) == expected(STORY)
