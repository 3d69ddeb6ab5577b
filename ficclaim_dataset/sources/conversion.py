"""Plain text from the public sources' own files. Committed edits count its characters, so it must never change."""

import csv
import io
import re

from lxml import etree

_TYPE = '@*[local-name()="type"]'
_LEFT_OUT = f'.//*[local-name()="math" or contains({_TYPE}, "noteref")]'
_FRONT = f'.//*[local-name()="header" or local-name()="hgroup" or contains({_TYPE}, "dedication")]'
_BLOCKS = ("{*}p", "{*}tr", "{*}cite")
_HEADINGS = ("{*}header", "{*}hgroup", *(f"{{*}}h{level}" for level in range(1, 7)))
_INVISIBLE = dict.fromkeys((0x2060, 0xFEFF))


def ebook_text(xhtml: bytes, story: str | None = None) -> str:
    """A Standard Ebooks file: with its headings, or without them the `story` that has this id."""
    root = etree.fromstring(xhtml, etree.XMLParser(resolve_entities=False))
    root = next(iter(root.xpath("//*[@id=$id]", id=story or "")), root)
    for element in root.xpath(f"{_LEFT_OUT} | {_FRONT}" if story else _LEFT_OUT):
        element.clear(keep_tail=True)
    tags = _BLOCKS if story else (*_BLOCKS, *_HEADINGS)
    blocks = (block for block in root.iter(*tags) if next(block.iterancestors(*tags), None) is None)
    return _paragraphs(["".join(block.itertext()).translate(_INVISIBLE) for block in blocks])


def fairytale_text(table: bytes) -> str:
    """A tale of FairytaleQA, which has a row for each section."""
    sections = csv.DictReader(io.StringIO(table.decode().replace("\r", "")))
    return _paragraphs([paragraph for section in sections for paragraph in re.split(r"\n\s*\n", section["text"])])


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(" ".join(text.split()) for text in texts if text.strip())
