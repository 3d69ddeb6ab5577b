"""A story bible as Markdown or JSON, and the facts of one that the writer has edited."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.terminal import printable
from ficclaim_core.text.sentences import Bounds
from plotcheck.bible.building import SECTIONS, Bible, statement
from plotcheck.engine import Fact
from plotcheck.reports.wording import place
from plotcheck.stored import require_known_format

FORMAT_VERSION = 1
SUFFIXES = (".md", ".markdown", ".json")
DISPUTED = "(disputed)"
_UNNAMED_SPEAKERS = ("narrator", "the narrator", "dialogue")
_HEADER = re.compile(r"\s*<!-- plotcheck bible, format (\d+)[^>]*-->")
_CHECKSUM = re.compile(r'(checksum(?:"\s*:\s*"| ))([0-9a-f]{8})')
_BLANK_CHECKSUM = "0" * 8
_BULLET = re.compile(r"^[ \t]*[-*+][ \t]+(\S.*(?:\n[ \t]+(?![-*+>][ \t])\S.*)*)", re.MULTILINE)
_INSTRUCTIONS = (
    "Each line that starts with a dash is a fact. Correct, delete or add such lines, then give this file to "
    f"`plotcheck --canon`. A fact marked {DISPUTED} comes from a flagged passage, and counts only without that mark."
)


def bible_text(bible: Bible, path: Path) -> str:
    text = _json(bible) if path.suffix.lower() == ".json" else _markdown(bible)
    return _CHECKSUM.sub(rf"\g<1>{_checksum(text)}", text, count=1)


def is_edited_bible(text: str) -> bool:
    """Whether this is a bible that has changed since plotcheck wrote it."""
    written = _CHECKSUM.search(text)
    if written is None or "plotcheck bible" not in text:
        return False
    return written[2] != _checksum(_CHECKSUM.sub(rf"\g<1>{_BLANK_CHECKSUM}", text, count=1))


def is_markdown_bible(text: str) -> bool:
    return _HEADER.match(text) is not None


def markdown_facts(text: str, name: str) -> list[Bounds]:
    """Where the facts stand. The quotes under them are left, since they still say what the writer corrected."""
    if header := _HEADER.match(text):
        require_known_format(int(header[1]), FORMAT_VERSION, name)
    lines = re.sub("\r(?!\n)", "\n", text)
    return [match.span(1) for match in _BULLET.finditer(lines) if DISPUTED not in match[1]]


def json_facts(text: str, name: str) -> list[str]:
    try:
        stored = json.loads(text, object_hook=lambda row: {_keyword(key): value for key, value in row.items()})
    except json.JSONDecodeError as error:
        raise FicClaimError(f"{name}, line {error.lineno}: not JSON ({error.msg}). Mend that line.") from None
    try:
        require_known_format(stored.get("format_version", 1), FORMAT_VERSION, name)
        entries = [entry for section in SECTIONS.values() for entry in stored.get(section, ())]
        facts = [{"entity": entry["name"], **fact} for entry in entries for fact in entry.get("facts", ())]
        facts += stored.get("timeline", ())
        return [_stated(fact, name) for fact in facts if not _is_disputed(fact, name)]
    except (AttributeError, KeyError, TypeError):
        raise FicClaimError(f"{name}: not a story bible. Edit one that --bible wrote, or give plain notes.") from None


def _stated(fact: dict[str, Any], name: str) -> str:
    if fact["value"] is None or not str(fact["value"]).strip():
        raise FicClaimError(f"{name}: a fact about {fact['entity']} has no value. Give it one, or delete the fact.")
    speaker = fact.get("asserted_by") or ""
    speaker = _keyword(speaker) if _keyword(speaker) in _UNNAMED_SPEAKERS else speaker.strip()
    return statement(fact["entity"].strip(), (fact.get("attribute") or "").strip(), str(fact["value"]).strip(), speaker)


def _is_disputed(fact: dict[str, Any], name: str) -> bool:
    mark = _keyword(fact.get("disputed") or "")
    if mark not in ("true", "yes", "1", "false", "no", "0", ""):
        raise FicClaimError(
            f"{name}: `disputed` is {mark[:40]!r} in a fact about {fact['entity']}. Write true or false."
        )
    return mark in ("true", "yes", "1")


def _keyword(typed: object) -> str:
    """A key or a fixed word, however the writer typed it."""
    return unicodedata.normalize("NFKC", str(typed)).casefold().strip().rstrip(".")


def _checksum(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]


def _json(bible: Bible) -> str:
    def row(fact: Fact) -> dict[str, Any]:
        claim = {"attribute": fact.attribute, "value": fact.value, "asserted_by": fact.asserted_by}
        return claim | {"disputed": fact.span in bible.disputed} | asdict(fact.span)

    stored: dict[str, Any] = {"format": "plotcheck bible", "format_version": FORMAT_VERSION}
    stored |= {"checksum": _BLANK_CHECKSUM, "title": bible.title}
    for section, entries in bible.sections.items():
        stored[section] = [
            {"name": entry.name, "aliases": sorted(entry.aliases), "facts": [row(fact) for fact in entry.facts]}
            for entry in entries
        ]
    stored["timeline"] = [{"entity": fact.entity, **row(fact)} for fact in bible.timeline]
    return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def _markdown(bible: Bible) -> str:
    blocks = [f"<!-- plotcheck bible, format {FORMAT_VERSION}, checksum {_BLANK_CHECKSUM} -->"]
    blocks += [f"# Story bible: {_escaped(bible.title)}", _INSTRUCTIONS]
    for section, entries in bible.sections.items():
        blocks += [f"## {section.capitalize()}", *([] if entries else ["None found."])]
        for entry in entries:
            blocks.append(f"### {_escaped(entry.name)}")
            if entry.aliases:
                blocks.append(f"Also called: {_escaped(', '.join(sorted(entry.aliases)))}")
            blocks += _bullets(entry.facts, bible)
    blocks += ["## Timeline", *(list(_bullets(bible.timeline, bible)) or ["None found."])]
    return "\n\n".join(blocks) + "\n"


def _bullets(facts: list[Fact], bible: Bible) -> Iterator[str]:
    """A fact that the story repeats stands once, with all its quotes."""
    quotes: dict[str, list[str]] = {}
    for fact in facts:
        claim = _escaped(statement(fact.entity, fact.attribute, fact.value, fact.asserted_by))
        line = f"- {claim} {DISPUTED}" if fact.span in bible.disputed else f"- {claim}"
        quotes.setdefault(line, []).append(f"  > {_escaped(f'{fact.span.quote} ({place(fact.span)})')}")
    return (line + "\n" + "\n  >\n".join(dict.fromkeys(found)) for line, found in quotes.items())


def _escaped(text: str) -> str:
    """`text` on one line, with nothing that Markdown would take for markup."""
    return re.sub(r"([\\`*_\[\]<>]|^[#+-]|&(?=#?\w+;))", r"\\\1", printable(text))
