"""Writes a story in each format that is read, for the reading benchmark and the readers' tests.

A story is a list of paragraphs. Those that start with "Chapter " are headings, and "* * *" is a scene break.
"""

import io
import re
import textwrap
import zipfile
from collections.abc import Callable, Mapping, Sequence
from html import escape

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "text": "text",
        "style": "style",
        "table": "table",
        "draw": "drawing",
    }.items()
)

Placed = tuple[float, float, float, str]
"""A line of a PDF: x, y, type size and text."""


def zipped(parts: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx_of(body: str, **side_parts: str) -> bytes:
    """`side_parts` are named by their kind, such as `footnotes=`."""

    def relations(targets: Mapping[str, str]) -> str:
        links = (f'<Relationship Id="{k}" Type="{_RELATIONS}/{k}" Target="{v}"/>' for k, v in targets.items())
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{namespace}">{"".join(links)}</Relationships>'

    def part(kind: str, xml: str) -> str:
        root = "hdr" if kind == "header" else kind
        return f'<w:{root} xmlns:w="{WORD_NAMESPACE}">{xml}</w:{root}>'

    parts = {"document": f"<w:body>{body}</w:body>", **side_parts}
    types = (
        '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/><Override PartName="/word/document.xml" '
        'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
    )
    return zipped(
        {
            "[Content_Types].xml": types,
            "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": relations({kind: f"{kind}.xml" for kind in side_parts}),
            **{f"word/{k}.xml": part(k, xml) for k, xml in parts.items()},
        }
    )


def odt_of(body: str, styles: str = "", extra: Mapping[str, str] | None = None) -> bytes:
    content = (
        f"<office:document-content {_ODF_NAMESPACES}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content, **(extra or {})})


def epub_of(
    pages: Mapping[str, str], spine: str = "", guide: str = "", extra: Mapping[str, str] | None = None
) -> bytes:
    """`pages` maps each id to its body. The page "nav" is the navigation document."""
    items = "".join(
        f'<item id="{page}" href="the%20text/{page}.xhtml" media-type="application/xhtml+xml"'
        + (' properties="nav"/>' if page == "nav" else "/>")
        for page in pages
    )
    spine = spine or "".join(f'<itemref idref="{page}"/>' for page in pages)
    frame = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    )
    container = '<container><rootfiles><rootfile full-path="book/index.opf"/></rootfiles></container>'
    index = f"<package><manifest>{items}</manifest><spine>{spine}</spine><guide>{guide}</guide></package>"
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": container,
            "book/index.opf": index,
            **{f"book/the text/{page}.xhtml": frame.format(body) for page, body in pages.items()},
            **(extra or {}),
        }
    )


def pdf_of(pages: Sequence[Sequence[Placed] | None], trailer: str = "") -> bytes:
    """Set in Courier. A page that is `None` holds only a picture."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        lines = (f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET" for x, y, size, text in page or ())
        stream = "\n".join(lines) if page is not None else "600 0 0 780 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    chunks, table, length = ["%PDF-1.4\n"], [], 9
    for number, content in enumerate(objects, 1):
        table.append(f"{length:010} 00000 n \n")
        chunks.append(f"{number} 0 obj\n{content}\nendobj\n")
        length += len(chunks[-1])
    size = len(objects) + 1
    ending = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{length}\n%%EOF\n"
    return "".join([*chunks, f"xref\n0 {size}\n0000000000 65535 f \n", *table, ending]).encode()


def _is_heading(paragraph: str) -> bool:
    return paragraph.startswith("Chapter ")


def _wrap(paragraph: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(paragraph, width, initial_indent=indent, break_on_hyphens=False, break_long_words=False)


def _html(story: Sequence[str]) -> str:
    tagged = (f"<h2>{escape(p)}</h2>" if _is_heading(p) else f"<p>{escape(p)}</p>" for p in story)
    return "\n".join(tagged).replace("<p>* * *</p>", "<hr/>").replace("Mara", "<i>Ma</i>ra")


def write_txt(story: Sequence[str]) -> bytes:
    return "\r\n\r\n".join("\r\n".join(_wrap(paragraph, 72)) for paragraph in story).encode()


def write_md(story: Sequence[str]) -> bytes:
    marked = (f"## {p}" if _is_heading(p) else "\n".join(_wrap(p, 72)) for p in story)
    return "\n\n".join(marked).replace("Mara", "**Mara**").replace("Tom", "[Tom](cast.md#tom)").encode()


def write_fountain(story: Sequence[str]) -> bytes:
    return "\n\n".join(f".{p}" if _is_heading(p) else p for p in story).encode()


def write_html(story: Sequence[str]) -> bytes:
    return f"<!DOCTYPE html><html><head><title>The Gate</title></head><body>{_html(story)}</body></html>".encode()


def write_epub(story: Sequence[str]) -> bytes:
    return epub_of({f"page{start}": _html(story[start : start + 50]) for start in range(0, len(story), 50)})


def write_docx(story: Sequence[str]) -> bytes:
    def paragraph(text: str) -> str:
        style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' if _is_heading(text) else ""
        runs = (f'<w:r><w:t xml:space="preserve">{escape(run)}</w:t></w:r>' for run in re.findall(".{1,37}", text))
        return f"<w:p>{style}{''.join(runs)}</w:p>"

    return docx_of("".join(map(paragraph, story)))


def write_odt(story: Sequence[str]) -> bytes:
    return odt_of("".join("<text:{0}>{1}</text:{0}>".format("h" if _is_heading(p) else "p", escape(p)) for p in story))


def write_rtf(story: Sequence[str]) -> bytes:
    escaped = (re.sub(r"[^ -~]|[\\{}]", lambda match: f"\\u{ord(match[0])}?", paragraph) for paragraph in story)
    return ("{\\rtf1\\ansi{\\fonttbl{\\f0 Courier;}}\n" + "\\par\n".join(escaped) + "}").encode()


def write_pdf(story: Sequence[str], rows: int = 40) -> bytes:
    """With indented paragraphs, a running head and page numbers."""
    lines = [line for p in story for line in ([p.center(64)] if _is_heading(p) else _wrap(p, 64, "    "))]
    pages = []
    for number, start in enumerate(range(0, len(lines), rows), 1):
        body = [
            (72.0 + 7.2 * (len(line) - len(line.lstrip())), 700.0 - 14 * row, 12.0, line.strip())
            for row, line in enumerate(lines[start : start + rows])
        ]
        head = [(400.0, 750.0, 12.0, "Gray / THE GATE")] if len(lines) > rows else []
        pages.append([*head, *body, (300.0, 40.0, 12.0, str(number))])
    return pdf_of(pages)


WRITERS: dict[str, Callable[[Sequence[str]], bytes]] = {
    ".txt": write_txt,
    ".md": write_md,
    ".fountain": write_fountain,
    ".html": write_html,
    ".epub": write_epub,
    ".docx": write_docx,
    ".odt": write_odt,
    ".rtf": write_rtf,
    ".pdf": write_pdf,
}
