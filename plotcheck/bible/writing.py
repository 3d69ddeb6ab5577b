"""A bible as Markdown, JSON or Word, and its timeline as CSV."""

import json
import re
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from ficclaim_core.storage.tables import BOM, csv_table, markdown_table
from ficclaim_core.terminal import printable
from plotcheck.bible.files import BLANK_CHECKSUM, FORMAT_VERSION, WORD_INSTRUCTIONS, sealed
from plotcheck.bible.layout import APART, DIFFERS, DISPUTED, SAME, Bullet, Table, Title, blocks
from plotcheck.bible.model import Bible, BibleFact, Entry, SceneTime
from plotcheck.reports.places import Locator
from plotcheck.reports.word.blank import blank_document, document_bytes
from plotcheck.reports.word.comments import one_line

SUFFIXES = (".md", ".markdown", ".json", ".docx", ".csv")
_TIMELINE_VERSION = 1
_TIMELINE_COLUMNS = ("scene", "chapter", "frame", "kind", "time", "quote", "file", "line", "page", "format_version")
_PLACE = attrgetter("quote", "file", "line", "page")
_INSTRUCTIONS = (
    "Each line that starts with a dash is a fact. Correct, delete or add such lines, then give this file to "
    f"plotcheck with --canon. A fact marked {DISPUTED} comes from a flagged passage, and one marked {DIFFERS} has "
    f'another value elsewhere: either counts only without its mark. A line such as "{SAME} Peggy = Margaret" makes two '
    f'names one person, and "{APART} Mrs. Hale" makes a name a person of its own.'
)


def bible_bytes(bible: Bible, suffix: str, locator: Locator) -> bytes:
    """The file for one of `SUFFIXES`. A `.csv` holds the timeline alone."""
    if suffix.lower() == ".docx":
        return _word(bible, locator)
    write = {".json": _json, ".csv": _timeline_csv}.get(suffix.lower())
    return (write(bible) if write else _markdown(bible, locator)).encode(errors="replace")


def _json(bible: Bible) -> str:
    def fact_row(fact: BibleFact) -> dict[str, Any]:
        names = ("attribute", "value", "asserted_by", "disputed", "differs")
        return {name: getattr(fact, name) for name in names} | asdict(fact.span)

    def entry_row(entry: Entry) -> dict[str, Any]:
        return {
            **{name: getattr(entry, name) for name in ("name", "aliases", "kind", "forms", "count", "look_alikes")},
            "chapters": [bible.chapters[chapter] for chapter in entry.chapters],
            "first": asdict(entry.first) if entry.first else None,
            "facts": [fact_row(fact) for fact in entry.facts],
        }

    stored: dict[str, Any] = {"format": "plotcheck bible", "format_version": FORMAT_VERSION}
    stored |= {"checksum": BLANK_CHECKSUM, "title": bible.title, **asdict(bible.identities), "pins": bible.pins}
    stored |= {section: [entry_row(entry) for entry in entries] for section, entries in bible.sections.items()}
    stored["timeline"] = [{"entity": fact.entity, **fact_row(fact)} for fact in bible.events] + [
        {"entity": "Timeline", "attribute": time.kind, "value": time.text, "disputed": False}
        | {"asserted_by": "dialogue" if time.frame == "spoken" else "narrator", "scene": scene.number}
        | {"frame": time.frame, **asdict(time.span)}
        for scene in bible.scenes
        for time in scene.times
    ]
    stored["scenes"] = [
        {name: value for name, value in asdict(scene).items() if name != "times"} for scene in bible.scenes
    ]
    stored["spellings"] = [[asdict(spelling) for spelling in group] for group in bible.spellings]
    return sealed(json.dumps(stored, indent=2, ensure_ascii=False) + "\n")


def _markdown(bible: Bible, locator: Locator) -> str:
    parts = [f"<!-- plotcheck bible, format {FORMAT_VERSION}, checksum {BLANK_CHECKSUM} -->"]
    for block in blocks(bible, _INSTRUCTIONS, locator):
        if isinstance(block, Title):
            parts.append(f"{'#' * block.level} {_escaped(block.text)}")
        elif isinstance(block, Bullet):
            quotes = "\n  >".join(f"\n  > {_escaped(quote)}" for quote in block.quotes)
            parts.append(f"{'- ' * block.is_canon}{_escaped(block.statement)} {block.mark}".rstrip() + quotes)
        elif isinstance(block, Table):
            parts.append(
                markdown_table([{name: _escaped(cell) for name, cell in row.items()} for row in block.rows]).rstrip()
            )
        else:
            parts.append(_escaped(block))
    return sealed("\n\n".join(parts) + "\n")


def _escaped(text: str) -> str:
    """`text` on one line, with nothing that Markdown would take for markup."""
    return re.sub(r"([\\`*_\[\]<>]|^[#+-]|&(?=#?\w+;))", r"\\\1", printable(text))


def _word(bible: Bible, locator: Locator) -> bytes:
    from docx.enum.text import WD_COLOR_INDEX

    document = blank_document()
    # Appending makes python-docx search the whole body each time, and inserting before a paragraph does not.
    end, styles = document.add_paragraph(), {style.name: style.style_id for style in document.styles}

    def paragraph(text: str, style: str) -> Any:
        added = end.insert_paragraph_before(one_line(text))
        added._p.style = styles[style]
        return added

    for block in blocks(bible, WORD_INSTRUCTIONS, locator):
        if isinstance(block, Title):
            paragraph(block.text, f"Heading {block.level}")
        elif isinstance(block, Bullet):
            claim = paragraph(f"{block.statement} {block.mark}".rstrip(), "List Bullet")
            for run in claim.runs if block.mark else ():
                run.font.highlight_color = WD_COLOR_INDEX.YELLOW
            for quote in block.quotes:
                paragraph(quote, "List Continue").runs[0].italic = True
        elif isinstance(block, Table):
            table = document.add_table(0, len(block.rows[0]), "Light List")
            for texts in (list(block.rows[0]), *(list(row.values()) for row in block.rows)):
                for cell, text in zip(table.add_row().cells, texts, strict=True):
                    cell.text = one_line(text)
            paragraph("", "Normal")._p.addprevious(table._tbl)
        else:
            paragraph(block, "Normal")
    return document_bytes(document)


def _timeline_csv(bible: Bible) -> str:
    rows = [
        (scene.number, scene.chapter, one.frame, one.kind, one.text, *_PLACE(one.span), _TIMELINE_VERSION)
        for scene in bible.scenes
        for one in scene.times or [SceneTime("", "", "", scene.opening)]
    ]
    return BOM + csv_table([_TIMELINE_COLUMNS, *rows])
