import pytest

from benchmarks.readers.manuscripts import WRITERS, docx_of, odt_of
from ficclaim_core.readers.formats.docx import word_text
from tests.support.reading import left_out, read, texts


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


@pytest.mark.parametrize(
    ("middle", "omitted"),
    [
        (f"<w:del><w:r><w:delText>red</w:delText></w:r></w:del><w:ins>{run('grey')}</w:ins>", {"tracked deletions": 1}),
        (f"<w:moveFrom>{run('red')}</w:moveFrom><w:moveTo>{run('grey')}</w:moveTo>", {"tracked deletions": 1}),
        (f"<w:ins><w:del><w:r><w:delText>red</w:delText></w:r></w:del>{run('grey')}</w:ins>", {"tracked deletions": 1}),
        (run("gr") + '<w:proofErr w:type="spellStart"/><w:bookmarkStart w:id="1"/>' + run("ey", "<w:b/>"), {}),
        (f"<w:hyperlink>{run('gr')}</w:hyperlink><w:sdt><w:sdtContent>{run('ey')}</w:sdtContent></w:sdt>", {}),
        (field("begin") + "<w:r><w:instrText>REF a</w:instrText></w:r>" + field("separate") + run("grey"), {}),
        (run("red ", "<w:vanish/>") + run("grey", '<w:vanish w:val="0"/>'), {"hidden text": 1}),
        (run("gr") + "<w:r><w:softHyphen/><w:lastRenderedPageBreak/></w:r>" + run("ey"), {}),
    ],
)
def test_word_reads_what_accepting_every_change_would_show(middle, omitted):
    document = read(docx_of(paragraph(run("His coat was "), middle, run(". He left."))), ".docx")
    assert (texts(document), left_out(document)) == (["His coat was grey.", "He left."], omitted)


@pytest.mark.parametrize("properties", ["<w:rPr><w:del/></w:rPr>", '<w:framePr w:dropCap="drop"/>'])
def test_a_word_paragraph_may_run_on(properties):
    body = paragraph(run("H"), properties=properties) + paragraph(run("e left."))
    assert texts(read(docx_of(body), ".docx")) == ["He left."]


def test_word_tables_and_text_boxes_are_read_once():
    cell = "<w:tc>{}</w:tc>".format
    kept = f"<w:tr>{cell(paragraph(run('Ines')))}{cell(paragraph(run('aged nine')))}</w:tr>"
    deleted = f"<w:tr><w:trPr><w:del/></w:trPr>{cell(paragraph(run('Tom')))}</w:tr>"
    box = f"<w:txbxContent>{paragraph(run('Keep out.'))}</w:txbxContent>"
    drawing = f"<w:r><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:r>"
    body = f"<w:tbl>{kept}{deleted}</w:tbl>" + paragraph(run("She read "), drawing, run("the sign."))
    assert texts(read(docx_of(body), ".docx")) == ["Ines", "aged nine", "She read the sign.", "Keep out."]


def test_word_notes_heads_and_comments_are_listed_and_never_text():
    body = paragraph(run("He left."), '<w:r><w:footnoteReference w:id="1"/><w:commentReference w:id="1"/></w:r>')
    note = paragraph(run("Not so."))
    document = read(docx_of(body, footnotes=note, header=note, comments=note), ".docx")
    assert document.text == "He left.\n"
    assert left_out(document) == {"footnotes": 2, "running heads": 2, "comments": 2}


def test_word_styles_are_known_by_name_and_ancestry():
    styles = (
        '<w:style w:styleId="Kop1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="Kop1"/></w:style>'
        '<w:style w:styleId="Inh1"><w:name w:val="toc 1"/></w:style>'
        '<w:style w:styleId="Loop"><w:name w:val="Loop"/><w:basedOn w:val="Loop"/></w:style>'
    )
    lines = {"Inh1": "The mill 1", "Mine": "The mill", "Loop": "He left."}
    body = "".join(paragraph(run(text), properties=f'<w:pStyle w:val="{style}"/>') for style, text in lines.items())
    document = read(docx_of(body, styles=styles), ".docx")
    assert [(one.text, one.span.chapter) for one in document.sentences] == [("He left.", "The mill")]
    assert left_out(document) == {"table of contents": 3}


def test_word_nodes_spell_the_extracted_text():
    data = WRITERS[".docx"](["Chapter 1", "Zoë left 🙂, and nobody at the mill saw her go. Tom stayed.", "It rained."])
    word = word_text(data, "story.docx")
    assert word.text == read(data, ".docx").text
    assert [word.text[start:end] for start, end, _ in word.nodes] == [node.text for node in word.root.iter("{*}t")]


def test_opendocument_changes_notes_and_spacing():
    body = (
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>red</text:p></text:deletion>"
        "</text:changed-region></text:tracked-changes>"
        "<text:table-of-content><text:index-body><text:p>The mill 1</text:p></text:index-body></text:table-of-content>"
        "<text:h>The mill</text:h>"
        '<text:p>His\n  coat<text:s text:c="999999999"/>was <text:change/><text:span>gr</text:span>ey.'
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Not so.</text:p></text:note-body>"
        "</text:note><office:annotation><text:p>Check.</text:p></office:annotation> He "
        '<text:span text:style-name="T1">never </text:span><draw:frame><draw:text-box><text:p>Keep out.</text:p>'
        "</draw:text-box></draw:frame>left.</text:p>"
        "<table:table><table:table-row><table:table-cell><text:p>Ines</text:p></table:table-cell></table:table-row>"
        "</table:table>"
    )
    styles = '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
    document = read(odt_of(body, styles), ".odt")
    assert texts(document) == ["His coat was grey.", "He left.", "Keep out.", "Ines"]
    omitted = {"table of contents": 3, "tracked deletions": 1, "footnotes": 2, "comments": 1, "hidden text": 1}
    assert left_out(document) == omitted


@pytest.mark.parametrize(
    ("body", "sentences", "omitted"),
    [
        (r"It was {\deleted red}{\revised grey}.", ["It was grey."], {"tracked deletions": 1}),
        (r"It was \v red\v0 grey.", ["It was grey."], {"hidden text": 1}),
        (r"{\header Gray\par}It left.{\*\footnote Not so.}", ["It left."], {"running heads": 1, "footnotes": 2}),
        (r"Zo\'eb\rquote s \{caf\u233\'e9\} {\uc0\u-10179\u-8638 }", ["Zoë's {café} 🙂"], {}),
        (r"{\fonttbl{\f1\fcharset238 A;}}He left {\f1 \'a3\'f3d\'9f}.", ["He left Łódź."], {}),
        (r"{\*\new x}{\pict\bin2 }}}{\field{\*\fldinst REF}{\fldrslt It}} left.", ["It left."], {}),
        ("It le\nft.\\\nInes\\cell nine\\cell\\row", ["It left.", "Ines", "nine"], {}),
        (r"{\stylesheet{\s1\b heading 1;}}\pard\s1 The mill\par\pard It left.", ["It left."], {}),
    ],
)
def test_rich_text(body, sentences, omitted):
    document = read(r"{\rtf1\ansi " + body + "}", ".rtf")
    assert (texts(document), left_out(document)) == (sentences, omitted)
