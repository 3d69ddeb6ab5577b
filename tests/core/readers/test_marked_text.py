import pytest

from benchmarks.readers.manuscripts import epub_of
from tests.support.reading import left_out, read, texts

BOTH = ["He left.", "She stayed."]


@pytest.mark.parametrize(
    ("source", "omitted"),
    [
        ("*He left. She stayed.*", {}),
        ("**He** _left._ She `stayed`.", {}),
        ("He l*ef*t. She sta<i>yed</i>&#46;", {}),
        ("> He\n> left.\n>\n> She stayed.", {}),
        ("    He left.\n\n\tShe stayed.", {}),
        ("He\\\nleft.\\\nShe [not]{.deletion}[stayed]{.insertion}.", {"tracked deletions": 1}),
        ("- He left.\n- She stayed.", {}),
        ("| He left. | She stayed. |\n|---|--:|", {}),
        ("He [left](http://a.example/b_(c). D). ![A map.](m.png) [She][1] stayed\\.\n\n[1]: cast.md", {}),
        ("The mill\n===\n\nHe left.\n---\nShe stayed.", {}),
        ("# The mill {#mill}\nHe left.\n## Rain ##\nShe stayed.", {}),
        ("```\nHe left.\n```\nShe stayed.", {}),
        ("He [[Going|left]]. ![[map.png|200]] [[She]] ==stayed==. ^end-1", {}),
        ("| [[Tom\\|He]] left. | She stayed. |", {}),
        ("He left.\n\n![[Letter]]\n\nShe stayed.", {"the embedded ![[Letter]]": 1}),
        ("He %%never%% left.\n%%\nNo.\n\nNever.\n%%\nShe stayed.", {"comments": 5}),
        ("> [!quote]\n> He left.\n\n#draft #act/1\npov:: Ines\n\nShe stayed.", {"tags and queries": 4}),
        ("```dataview\nlist\n```\nHe left. She stayed.", {"tags and queries": 3}),
        ("He {~~came~>left~~}. {==She==} {~~went~>stayed~~}.{--No.\n\nNever.--}", {"tracked deletions": 4}),
        ("---\nPoint of view: Ines\n---\nHe left. She stayed.", {"front matter": 6}),
        ("[Mill\t2](#mill)\n\n![H](h.png)e left. ![][a] She stayed.\n\n[a]: <data:,>", {"table of contents": 2}),
        ("---\ntitle: Mill\n---\nHe left. She stayed.", {"front matter": 4}),
        ("---\nHe left.\n\n---\nShe stayed.", {}),
        ("He <!-- No.\n\nNever. --> left. She ~~never~~ stayed.", {"comments": 4, "tracked deletions": 1}),
        ("He left.[^1]\n\n[^1]: Not so.\n\n    Truly.\n\nShe stayed.", {"footnotes": 4}),
    ],
)
def test_markdown_marks_are_not_words(source, omitted):
    document = read(source, ".md")
    assert document.text == source
    assert (texts(document), left_out(document)) == (BOTH, omitted)


def test_a_markdown_quote_keeps_its_marks_and_its_line():
    span = read("# One\n\n*He left.* She stayed.", ".md").sentences[0].span
    assert (span.quote, span.line, span.chapter) == ("*He left.*", 3, "One")


@pytest.mark.parametrize("source", ["He typed <help> and [waited].", "It was 3 < 4 & so <!-- on", "#1 was hers."])
def test_what_only_looks_like_markdown_stays(source):
    assert " ".join(texts(read(source, ".md"))) == source


@pytest.mark.parametrize(
    ("source", "omitted"),
    [
        ("<title>No.</title><style>p{}</style><p>He\n  left.<script>no()</script><p>She&nbsp;stayed.<!-- No. -->", {}),
        ("<div>He left.<br><br>She <b>st</b>ayed.</div>", {}),
        ("<table><tr><td>He left.</td><td>She stayed.</td></tr></table>", {}),
        ("<html><body><p>He left.</p></body></html><p>She stayed.</p>", {}),
        ("<p>He <del>never </del>left.<p hidden>No.<p>She stayed.", {"tracked deletions": 1, "hidden text": 1}),
        ('<p>He left.<a role="doc-noteref">1</a> She stayed.<aside role="doc-footnote">No.</aside>', {"footnotes": 1}),
        ("<nav><a>Home</a></nav><h1>The<br>mill</h1>He left. She stayed.", {"table of contents": 1}),
        ("He left.\n\nShe stayed.", {}),
    ],
)
def test_html(source, omitted):
    document = read(source, ".html")
    assert (texts(document), left_out(document)) == (BOTH, omitted)


@pytest.mark.parametrize(
    "opening",
    [
        '<p><img alt="H">e left.',
        '<p><img alt="H">\n<span>e</span> left.',
        '<div><img alt="H"></div><p>e left.',
        '<p><img alt="H">He left.',
        '<p><img alt="A map">He left.',
    ],
)
def test_a_picture_of_the_first_letter_is_that_letter(opening):
    assert texts(read(f"{opening} She stayed.", ".html")) == BOTH


@pytest.mark.parametrize(
    "source",
    [
        "<p>He left.<!-- No. --><p>She stayed.",
        "# Mill\n\nHe left. %% No. %% She stayed.",
        "INT. MILL - DAY\n\nHe left. [[No.]] She stayed.",
    ],
)
def test_markup_without_a_suffix_is_not_taken_for_plain_text(source):
    assert texts(read(source, "")) == BOTH


def test_html_in_its_declared_encoding():
    page = '<meta charset="windows-1252"><p>“Zoë paid £5.”</p>'.encode("cp1252")
    assert texts(read(page, ".html")) == ['"Zoë paid £5."']


def test_an_epub_is_read_in_spine_order_without_its_navigation():
    pages = {"nav": "<p>Go here</p>", "a": "<p>She stayed.</p>", "b": "<p>He left.</p>", "c": "<p>Key.</p>", "d": "No."}
    spine = '<itemref idref="nav"/><itemref idref="b"/><itemref idref="c" linear="no"/><itemref idref="a"/>'
    document = read(epub_of(pages, spine), ".epub")
    assert texts(document) == BOTH
    assert left_out(document) == {"table of contents": 2, "pages outside the reading order": 1}


def test_an_epub_says_what_is_front_and_back_matter():
    pages = {
        "legal": "<p>Do not copy.</p>",
        "a": '<div epub:type="frontmatter"><section epub:type="prologue"><p>He left.</p></section></div>',
        "b": '<hgroup><h2>II</h2><p>Rain</p></hgroup><p>She <span epub:type="pagebreak">9</span>stayed.</p>',
        "end": '<section epub:type="colophon"><p>Set in type.</p></section>',
    }
    document = read(epub_of(pages, guide='<reference type="copyright-page" href="the%20text/legal.xhtml"/>'), ".epub")
    assert (texts(document), left_out(document)) == (BOTH, {"front matter": 3, "back matter": 3})
    assert document.sentences[1].span.chapter == "II Rain"


@pytest.mark.parametrize(
    ("cue", "speaker"),
    [
        ("INES", "INES"),
        ("INES (cont'd)", "INES"),
        ("   INES (V.O.) (CONT'D)", "INES"),
        ("DR. GRAY ^", "DR. GRAY"),
        ("@McHale", "McHale"),
        ("INES\n(softly)", "INES"),
        ("INES\n[[louder?]]", "INES"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_fountain_dialogue_has_a_speaker(cue, speaker, line_end):
    script = f"EXT. MILL - NIGHT #4#\n\n{cue}\nHe left.\n(beat)\n  \nShe stayed.\n\nRain falls.\n"
    sentences = read(script.replace("\n", line_end), ".fountain").sentences
    assert [(one.text, one.speaker) for one in sentences] == [*((s, speaker) for s in BOTH), ("Rain falls.", None)]
    assert {one.span.chapter for one in sentences} == {"EXT. MILL - NIGHT"}


def test_fountain_notes_and_directions_are_not_action():
    script = (
        "Title: The Mill\nAuthor: Gray\n\n# Act One\n\n= He will go.\n\nFADE IN:\n\n.THE LOFT\n\n"
        "!BANG!\nHe /* never\n\nonce */left.\n\nSILENCE.\n\nCUT TO:\n\n===\n\n> THE END <\n"
    )
    document = read(script, ".fountain")
    assert texts(document) == ["BANG!", "He left.", "SILENCE.", "THE END"]
    assert not any(sentence.speaker for sentence in document.sentences)
    assert set(left_out(document)) == {"front matter", "outline", "screenplay directions", "boneyard"}
