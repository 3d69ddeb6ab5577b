import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.readers.manuscripts import WORD_NAMESPACE, WRITERS, docx_of, epub_of, odt_of, pdf_of, zipped
from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import NoStoryError, document_from_bytes, read_document
from tests.support.reading import read, texts

STORY = ["Ines rowed on. The mill was dark.", "Tom stayed."]
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)
PDF_LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
ODT_LOCK = {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}


def epub_lock(part):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{part}"/></encryption>'}


REFUSED = {
    "empty": (".docx", b"", "empty"),
    "blank": (".txt", b" \n\xc2\xa0\n", "empty"),
    "no words": (".docx", docx_of("<w:p/>"), "empty"),
    "only headings": (".md", b"# The Mill", "no story to check, only headings"),
    "binary": (".txt", bytes(range(256)) * 4, "binary data"),
    "picture": (".txt", b"\x89PNG\r\n", "picture.*OCR"),
    "scanned": (".pdf", pdf_of([None, None]), "scanned.*OCR"),
    "old Word": (".doc", OLD_OFFICE, r"old Word.*\.docx"),
    "old Word renamed": (".docx", OLD_OFFICE, "old Word"),
    "Pages": (".pages", zipped({"Index/Document.iwa": ""}), "Pages file.*export"),
    "locked docx": (".docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted.*password"),
    "locked pdf": (".pdf", pdf_of([[]], PDF_LOCK), "encrypted"),
    "locked odt": (".odt", odt_of("", extra=ODT_LOCK), "encrypted"),
    "locked epub": (".epub", epub_of({"a": "x"}, extra=epub_lock("book/the%20text/a.xhtml")), "encrypted.*DRM"),
    "text as docx": (".docx", b"Ines rowed on.", r"plain text.*Rename it to end in \.txt"),
    "rtf as txt": (".txt", WRITERS[".rtf"](STORY), r"Rich Text.*\.rtf"),
    "pdf as docx": (".docx", WRITERS[".pdf"](STORY), r"a PDF.*\.pdf"),
    "odt as docx": (".docx", WRITERS[".odt"](STORY), r"OpenDocument.*\.odt"),
    "other zip": (".epub", zipped({"a.txt": "x"}), "zip archive.*Unpack"),
    "bad XML": (".docx", docx_of("<w:p>"), "damaged.*XML"),
    "lost page": (".epub", epub_of({"a": "x"}, '<itemref idref="b"/>'), "damaged.*manifest"),
    "deep docx": (".docx", docx_of("<w:sdt>" * 300 + "</w:sdt>" * 300), "nested deeper"),
    "deep html": (".html", b"<p>x" * 200 + b"<div>" * 5000 + b"x", "nested deeper"),
    "LaTeX": (".tex", b"He left. % Or not.", "LaTeX.*pandoc"),
    "LaTeX as txt": (".txt", "\\documentclass{book}\nHe left.".encode("utf-16"), "LaTeX.*pandoc"),
    "novelWriter without a suffix": ("", b"%%~name: Mill\nHe left.", "novelWriter.*Build Manuscript"),
    "zipped novelWriter": (".zip", zipped({"Mill/nwProject.nwx": ""}), "novelWriter.*Build Manuscript"),
    "Google link": (".gdoc", b'{"doc_id": "1"}', "Google.*Download"),
    "XML without a suffix": ("", b'<?xml version="1.0"?><book>He left.</book>', "XML.*Export"),
    "unknown": (".wiki", b"He left.", r"\.wiki is not a format.*Export"),
    "deep rtf": (".rtf", b"{\\rtf1" + b"{" * 300, "nested deeper"),
    **{f"cut {s}": (s, WRITERS[s](STORY)[:-30], "damaged") for s in (".docx", ".odt", ".epub", ".rtf")},
    "cut pdf": (".pdf", WRITERS[".pdf"](STORY)[:100], "damaged"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_is_one_line_with_the_file_and_the_cause(case):
    suffix, data, cause = REFUSED[case]
    with pytest.raises(FicClaimError, match=rf"\Astory\{suffix}: .*{cause}.*\Z"):
        read(data, suffix)


def test_a_title_page_can_be_told_from_a_file_that_failed():
    with pytest.raises(NoStoryError):
        read("Part One\n\nCopyright © 2020 Ines Gray.")


def test_a_missing_file(tmp_path):
    with pytest.raises(FicClaimError, match="no such file"):
        read_document(tmp_path / "story.docx")


def test_obfuscated_fonts_are_not_drm():
    assert texts(read(epub_of({"a": "He left."}, extra=epub_lock("book/font.otf")), ".epub")) == ["He left."]


@pytest.mark.parametrize(
    ("opening", "count"),
    [("<p><font size=2>", 3000), ("<p><span><i>", 3000), ("<br><br><font>", 3000), ("<div>", 2000)],
)
def test_tags_that_are_never_closed_are_ordinary(opening, count):
    assert texts(read(f"{opening}He left." * count, ".html")) == ["He left."] * count


@pytest.mark.parametrize("name", ["story", "Ch. 1 The Mill", "story.2", "story.v2"])
def test_a_name_without_a_format_is_read(name):
    assert texts(document_from_bytes(b"He left.", name)) == ["He left."]


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".txt", "{}"),
        (".md", "{}"),
        (".fountain", "{}"),
        (".html", "<pre>{}</pre>"),
        (".rtf", "{{\\rtf1 {}}}"),
    ],
)
def test_the_word_limit_is_five_million(suffix, content):
    with pytest.raises(FicClaimError, match=r"5,000,000 words\. Split"):
        read(content.format("a " * 5_000_001), suffix)


@pytest.mark.slow
def test_the_unpacked_size_is_limited():
    with pytest.raises(FicClaimError, match="200 MB of unpacked"):
        read(docx_of(" " * 200_000_000), ".docx")


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("Another file.", encoding="utf-8")
    doctype = f'<!DOCTYPE d [<!ENTITY a "Expanded."><!ENTITY b SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    body = (
        f'<w:document xmlns:w="{WORD_NAMESPACE}"><w:body><w:p><w:r><w:t>&a;&b;</w:t></w:r></w:p></w:body></w:document>'
    )
    with pytest.raises(FicClaimError, match="entities"):
        read(zipped({"word/document.xml": doctype + body}), ".docx")
    assert read(f"{doctype}<p>He left. &a;&b;</p>", ".html").text == "He left. &a;&b;\n"


@given(st.sampled_from(list(WRITERS)), st.floats(0, 1), st.binary(max_size=8), st.integers(0, 8))
def test_a_corrupt_file_is_read_or_refused_but_never_crashes(suffix, place, noise, lost):
    data = WRITERS[suffix](STORY)
    cut = int(place * len(data))
    with contextlib.suppress(FicClaimError):
        assert document_from_bytes(data[:cut] + noise + data[cut + lost :], f"story{suffix}").sentences


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("French", "Elle est arrivée au moulin avant la nuit, et la porte que son père avait fermée était ouverte."),
        ("German", "Sie kam vor der Nacht zu der Mühle, und die Tür war offen, aber es war nicht mehr hell im Haus."),
        ("Spanish", "Ella llegó al molino antes de la noche, y la puerta que su padre había cerrado estaba abierta."),
        ("another script", "Она пришла на мельницу до темноты, и дверь была открыта."),
        ("another script", "她在天黑之前到了磨坊，门是开着的，屋里点着一盏灯，但是一个人也没有回答她的话。"),
    ],
)
def test_other_languages_are_refused(language, text):
    with pytest.raises(FicClaimError, match=f"not English.*{language}"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Run.",
        "Mara walked on. " * 200,
        "Rope. Lamp. Oil. Knife. Bread. Salt. Boots. Map. Coin. Flint. Wool. Tea. Soap. Ink. Twine. Wax.",
        "Die, die, die! Men die, sons die, war eats all. No den, no hat, no van, no con, no plan, no end.",
        "Ah wis gaun doon tae see ma maw, ken, an she wisnae in, so ah jist sat oan ma erse aw day.",
        "“Je ne sais pas ce que la dame veut dire par le mot,” he said, and she laughed at that.",
        "“Спасибо,” said Ines.",
    ],
)
def test_short_or_odd_english_is_not_refused(text):
    assert read(text).sentences
