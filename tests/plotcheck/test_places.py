"""How every report shows a quote, and says where it is."""

import csv
import io
import zipfile
from dataclasses import replace

import docx
import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ficclaim_core.readers import document_from_text
from plotcheck.reports.typesetting import TypesetText
from tests.support import word_files
from tests.support.app import HeldEngine

BLUE, RED = "Mara's eyes were blue.", "Mara's eyes were red."


def page_of(plotcheck, *arguments):
    return lxml.html.fromstring(plotcheck(*arguments, "--format", "html").out)


def places(page):
    return [label.text_content() for label in page.xpath("//*[@data-key]/small")]


def word_file(*paragraphs):
    """A paragraph is a heading's text, or a list of runs of which every second is in italics."""
    document, buffer = docx.Document(), io.BytesIO()
    for runs in paragraphs:
        paragraph = document.add_heading(runs) if isinstance(runs, str) else document.add_paragraph()
        for index, run in enumerate([] if isinstance(runs, str) else runs):
            paragraph.add_run(run).italic = index % 2 == 1
    document.save(buffer)
    return buffer.getvalue()


def open_document(body):
    names = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "style", "fo"))
    style = '<style:style style:name="T1"><style:text-properties fo:font-style="italic"/></style:style>'
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        body = f"<office:body><office:text><text:p>{body}</text:p></office:text></office:body>"
        archive.writestr("content.xml", f"<office:document {names}>{style}{body}</office:document>")
    return buffer.getvalue()


def test_a_file_whose_name_is_not_unique_is_named_with_its_folder(plotcheck, write):
    write("saga/book1/ch01.txt", BLUE), write("saga/book2/ch01.txt", RED), write("saga/book2/ch02.txt", RED + " So.")
    books = ("saga/book1", "saga/book2", "--series")
    assert places(page_of(plotcheck, *books))[:3] == [
        "Here · book2/ch01.txt, line 1",
        "Against · book1/ch01.txt, line 1",
        "Here · ch02.txt, line 1",
    ]
    assert "book1/ch01.txt, book2/ch01.txt, ch02.txt" in plotcheck(*books, "--output", "marked.docx").err
    assert "Against (book1/ch01.txt, line 1)" in str(word_files.comments("marked.docx"))


def test_a_word_file_has_paragraphs_and_no_lines(plotcheck, write):
    book = write("a.docx", word_file("Chapter 1", [BLUE], "Chapter 2", ["It was illegible."], [RED]))
    page = page_of(plotcheck, book)
    assert places(page) == ["Here · Chapter 2, paragraph 2", "Against · Chapter 1, paragraph 1"]
    assert "a.docx, Chapter 2, paragraph 1 (from" in page.get_element_by_id("about").text_content()


RTF = rb"{\rtf1 Mara's eyes were blue. Mara's eyes were red on the {\i Ariel} today.\par}"
ITALICS = {
    "a.md": f"# One\n\n{BLUE} Mara's eyes were [red](x.md) on the *Ariel* <!-- check -->today.",
    "a.txt": f"{BLUE} Mara's eyes were red on the _Ariel_ today.",
    "a.html": f"<html><p>{BLUE} Mara's eyes were red on the <em>Ariel</em> today.",
    "a.rtf": RTF,
    "a.docx": word_file([f"{BLUE} Mara's eyes were red on the ", "Ariel", " today."]),
    "a.odt": open_document(
        f'{BLUE} Mara\'s eyes were red on the <text:span text:style-name="T1">Ariel</text:span> today.'
    ),
    "a.scriv/Files/Docs/1.rtf": RTF,
}


@pytest.mark.parametrize("name", ITALICS)
def test_italics_are_kept_and_marks_are_not_shown(plotcheck, write, name):
    write(name, ITALICS[name])
    write("a.scriv/a.scrivx", '<P><Binder><BinderItem ID="1" Type="DraftFolder"/></Binder></P>')
    page = page_of(plotcheck, book := name.partition("/")[0])
    assert page.xpath("//*[@data-key]/span")[0].text_content() == "Mara's eyes were red on the Ariel today."
    assert page.xpath("//*[@data-key]//i/text()") == page.xpath("//*[@id='book']//i/text()") == ["Ariel"]
    assert not set("*_#[<") & set(page.get_element_by_id("book").text_content())
    plotcheck(book, "--output", "marked.docx")
    runs = [run for paragraph in docx.Document("marked.docx").paragraphs for run in paragraph.runs]
    assert [run.text for run in runs if run.italic] == ["Ariel"]


@given(st.text("ab *_.\n", max_size=30), st.integers(0, 30))
def test_typesetting_hides_nothing_but_marks_wherever_it_is_cut(text, cut):
    typeset = TypesetText(document_from_text(text := f"It was {text}"))
    whole, parts = ("".join(run.text for run in typeset.runs(0, len(text), cuts)) for cuts in ([], [cut]))
    assert whole == parts
    assert [each for each in whole if each not in "*_"] == [each for each in text if each not in "*_"]


def test_further_places_are_in_every_report(plotcheck, engine, write, monkeypatch):
    def as_one(sentences, check=engine.check):
        first, *others = (report := check(sentences)).findings
        return replace(report, findings=[replace(first, places=tuple(each.passage for each in others))])

    monkeypatch.setattr(engine, "check", as_one)
    again = "Mara's eyes were red at sea."
    book = write("a.txt", f"{BLUE}\n\n{RED}\n\n{again}")
    assert f"Also: a.txt:5\n    {again}" in plotcheck(book).out
    assert [span["quote"] for span in plotcheck(book, "--format", "jsonl").rows[0]["places"]] == [again]
    assert (
        next(csv.DictReader(io.StringIO(plotcheck(book, "--format", "csv").out)))["more_places"] == f"a.txt:5: {again}"
    )
    assert page_of(plotcheck, book).xpath("//details//*[@data-key]/span")[0].text_content() == again
    plotcheck(book, "--output", "marked.docx"), plotcheck("marked.docx", "--output", "again.docx")
    assert [words for _, words, _ in word_files.comments("again.docx")] == [RED, again]


def test_early_findings_are_told_unless_they_are_dismissed(command, story, write, monkeypatch):
    monkeypatch.setattr("plotcheck.run.choose_engine", lambda *_: HeldEngine())
    eyes = write("ids.txt", command(story, "--format", "jsonl").rows[0]["id"])
    assert command(story, "--ignore", eyes).err == "Found already: The colour of Tom's hair changes.\n"
