import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import word_files as word
from tests.support.word_files import W15, W, run

EYES, HAIR = "Mara's eyes were brown in the sun.", "Tom's hair was black."
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
OPENING = run("Mara's eyes were blue. Tom's hair was red.")
TRACKED = (
    run("It rained. Mara's eyes were ", "<w:i/>")
    + '<w:del w:id="1" w:author="Ed"><w:r><w:delText>blue</w:delText></w:r></w:del>'
    + f'<w:ins w:id="2" w:author="Ed">{run("brown in the sun. She left.", "<w:b/>")}</w:ins>'
)


def letters(path):
    """Each letter with its formatting and the element around its run."""
    return [
        (letter, [setting.tag for setting in node.getparent().iterfind(f"{W}rPr/*")], node.getparent().getparent().tag)
        for node in word.part(path).iter(f"{W}t", f"{W}delText")
        for letter in node.text
    ]


def covered(path):
    return [(author, text) for author, text, _ in word.comments(path)]


@pytest.fixture
def marked(plotcheck):
    plotcheck(word.write_docx("novel.docx", OPENING, run(f"It rained. {EYES} {HAIR}")), "--output", "marked.docx")
    return "marked.docx"


def test_a_comment_quotes_the_evidence_and_shows_the_id(plotcheck, marked):
    assert covered(marked) == [("plotcheck", EYES), ("plotcheck", HAIR)]
    comment = word.comments(marked)[0][2]
    assert "Mara's eyes were blue." in comment
    assert "Suggested fix: Mara's eyes were blue in the sun." in comment
    assert plotcheck("novel.docx", "--format", "jsonl").rows[0]["id"] in comment
    assert len(docx.Document(marked).comments) == 2


def test_formatting_tracked_changes_and_comments_survive(plotcheck):
    document = docx.Document(word.write_docx("novel.docx", OPENING, TRACKED))
    document.add_comment(document.paragraphs[1].runs[0], "Too wet?", author="Ed")
    document.save("novel.docx")
    plotcheck("novel.docx", "--output", "marked.docx")
    assert covered("marked.docx") == [("Ed", "It rained. Mara's eyes were "), ("plotcheck", EYES)]
    assert letters("marked.docx") == letters("novel.docx")
    with zipfile.ZipFile("novel.docx") as old, zipfile.ZipFile("marked.docx") as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {word.MAIN, word.COMMENTS, "[Content_Types].xml", "word/_rels/document.xml.rels"}


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.integers(1, 20), st.sampled_from(["{}", "<w:hyperlink>{}</w:hyperlink>", "<w:ins>{}</w:ins>"]))
    )
)
def test_a_comment_covers_exactly_its_sentence_however_the_runs_fall(plotcheck, cuts):
    text, runs = f"It rained. {EYES} {HAIR} She left.", ""
    for index, (length, wrapper) in enumerate(cuts):
        runs += wrapper.format(run(text[:length], "<w:b/>" * (index % 2))) if text else ""
        text = text[length:]
    plotcheck(word.write_docx("novel.docx", OPENING, runs + run(text + " ")), "--output", "marked.docx")
    assert covered("marked.docx") == [("plotcheck", EYES), ("plotcheck", HAIR)]
    assert letters("marked.docx") == letters("novel.docx")


def test_a_run_that_holds_several_things(plotcheck):
    inside = "<w:r><w:tab/><w:t>It rained. Tom's hair</w:t><w:tab/><w:t>was black.</w:t><w:tab/><w:t>Go.</w:t></w:r>"
    plotcheck(word.write_docx("novel.docx", OPENING, inside), "--output", "marked.docx")
    assert covered("marked.docx") == [("plotcheck", "Tom's hair\twas black.")]


def test_checking_a_marked_copy_replaces_its_comments(plotcheck, marked):
    word.retype(marked, "black", "red")
    word.retype(marked, "It rained.", "Mara's eyes were grey.")
    plotcheck(marked, "--output", "second.docx")
    assert covered("second.docx") == [("plotcheck", "Mara's eyes were grey."), ("plotcheck", EYES)]
    assert len(word.part("second.docx", word.STATES)) == 2


def test_a_resolved_comment_dismisses_its_finding_in_every_later_draft(plotcheck, marked):
    word.resolve(marked, "Mara's eyes")
    assert "1 dismissed" in plotcheck(marked, "--output", "second.docx").err
    plotcheck("second.docx", "--output", "third.docx")
    assert plotcheck("third.docx", "--format", "jsonl").quotes == [HAIR]
    assert len(word.comments("third.docx")) == 2


def test_the_writers_replies_are_kept(plotcheck, marked):
    word.reply(marked, "Tom's hair", "He dyes it?")
    plotcheck(marked, "--output", "second.docx")
    parents = [state.get(f"{W15}paraIdParent") for state in word.part("second.docx", word.STATES)]
    assert word.paragraph_id("second.docx", "Tom's hair") in parents

    word.retype("second.docx", "black", "red")
    plotcheck("second.docx", "--output", "third.docx")
    assert covered("third.docx") == [("plotcheck", EYES), ("Me", "Tom's hair was red.")]
    assert not any(state.get(f"{W15}paraIdParent") for state in word.part("third.docx", word.STATES))


def test_a_marked_copy_is_overwritten_only_until_the_writer_works_in_it(plotcheck, marked):
    assert plotcheck("novel.docx", "--output", marked).code == 1
    word.retype(marked, "It rained.", "It poured.")
    before = Path(marked).read_bytes()
    assert "you have edited it" in plotcheck("novel.docx", "--output", marked).err
    assert Path(marked).read_bytes() == before


def test_other_formats_get_a_fresh_document_with_the_same_ids(plotcheck, story, write):
    write(story, story.read_text("utf-8").replace("were brown", "were\r\n  brown").replace("quay", "<quay>\x01"))
    plotcheck(story, "--output", "marked.docx")
    assert covered("marked.docx") == [("plotcheck", EYES), ("plotcheck", HAIR)]
    assert [p.text for p in docx.Document("marked.docx").paragraphs if p.style.name == "Heading 1"] == [
        "Chapter 1",
        "Chapter 2",
    ]
    before, after = (
        [row["id"] for row in plotcheck(name, "--format", "jsonl").rows] for name in (story, "marked.docx")
    )
    assert before == after


def test_a_book_of_several_files_gives_one_document_or_a_folder_of_copies(plotcheck):
    Path("book").mkdir()
    word.write_docx("book/1.docx", OPENING), word.write_docx("book/2.docx", TRACKED)
    plotcheck("book", "--output", "whole.docx")
    plotcheck("book", "--format", "docx", "--output", "copies")
    assert covered("whole.docx") == covered("copies/2.docx") == [("plotcheck", EYES)]
    assert "1.docx" in word.comments("copies/2.docx")[0][2]
    assert letters("copies/2.docx") == letters("book/2.docx")
    assert "one of the inputs" in plotcheck("book", "--format", "docx", "--output", "book").err


def test_a_strict_document(plotcheck, stored):
    with zipfile.ZipFile(stored / "marked-1.docx") as old, zipfile.ZipFile("strict.docx", "w") as new:
        for name in ("[Content_Types].xml", "_rels/.rels"):
            new.writestr(name, old.read(name))
        body = f"<w:body><w:p>{OPENING}</w:p><w:p>{run(EYES)}</w:p></w:body>"
        new.writestr(word.MAIN, f'<w:document xmlns:w="{STRICT}">{body}</w:document>')
    plotcheck("strict.docx", "--output", "marked.docx")
    [comment] = word.part("marked.docx", word.COMMENTS)
    [start] = word.part("marked.docx").iter(f"{{{STRICT}}}commentRangeStart")
    assert start.get(f"{{{STRICT}}}id") == comment.get(f"{{{STRICT}}}id") is not None


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_marked_copy_goes_through_libreoffice_and_back(plotcheck, tmp_path):
    plotcheck(word.write_docx("novel.docx", OPENING, TRACKED, run(HAIR)), "--output", "marked.docx")
    word.resolve("marked.docx", "Tom's hair")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        "docx:MS Word 2007 XML",
        "--outdir",
        "saved",
        "marked.docx",
    ]
    subprocess.run(command, check=True, capture_output=True)
    assert covered("saved/marked.docx") == [("plotcheck", EYES), ("plotcheck", HAIR)]
    assert word.part("saved/marked.docx").find(f".//{W}del") is not None
    assert "1 dismissed" in plotcheck("saved/marked.docx", "--output", "second.docx").err
    assert covered("second.docx") == [("plotcheck", EYES), ("plotcheck", HAIR)]


def test_a_fresh_document_does_not_open_in_compatibility_mode(plotcheck, story):
    plotcheck(story, "-o", "marked.docx")
    settings = word.part("marked.docx", "word/settings.xml").iter(f"{W}compatSetting")
    assert [each.get(f"{W}val") for each in settings if each.get(f"{W}name") == "compatibilityMode"] == ["15"]


@pytest.mark.parametrize("mended", [False, True])
def test_a_copy_with_no_findings_has_no_parts_for_comments(plotcheck, marked, mended):
    options = ["--min-confidence", "1", "-o", "clean.docx"]
    assert plotcheck(marked if mended else "novel.docx", *options).code == 0
    with zipfile.ZipFile("clean.docx") as copy:
        listings = copy.read("[Content_Types].xml") + copy.read("word/_rels/document.xml.rels")
        assert "comments" not in " ".join(copy.namelist()) + listings.decode()
    assert docx.Document("clean.docx").paragraphs[1].text.endswith(HAIR)


def test_a_comment_that_ends_at_an_equation_goes_round_it(plotcheck):
    math = "http://schemas.openxmlformats.org/officeDocument/2006/math"
    equation = f'<m:oMath xmlns:m="{math}"><m:r><m:t>x=2</m:t></m:r></m:oMath>'
    plotcheck(word.write_docx("novel.docx", OPENING, run("Tom's hair was black at ") + equation), "-o", "marked.docx")
    paragraph = word.part("marked.docx").findall(f"{W}body/{W}p")[-1]
    names = [f"{W}commentRangeStart", f"{W}r", f"{{{math}}}oMath", f"{W}commentRangeEnd", f"{W}r"]
    assert [child.tag for child in paragraph] == names
    assert paragraph[-1][0].tag == f"{W}commentReference"
