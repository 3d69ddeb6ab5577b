"""A stored bible: its seal, and what it gives as canon once the writer has edited it."""

import hashlib
import re
import unicodedata
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.parsing import parse_json
from ficclaim_core.storage.versions import require_known_format
from ficclaim_core.text.cast import Identities
from ficclaim_core.text.sentences import Bounds
from plotcheck.bible.layout import APART, DIFFERS, DISPUTED, SAME
from plotcheck.bible.model import HAPPENINGS, SECTIONS
from plotcheck.bible.statements import statement

FORMAT_VERSION = 2
BLANK_CHECKSUM = "0" * 8
WORD_INSTRUCTIONS = (
    "Written by plotcheck, for reading. A highlighted fact comes from a flagged "
    "passage, or has another value elsewhere."
)
_UNNAMED_SPEAKERS = ("narrator", "the narrator", "dialogue")
_HEADER = re.compile(r"\s*<!-- plotcheck bible, format (\d+)[^>]*-->")
_CHECKSUM = re.compile(r'(checksum(?:"\s*:\s*"| ))([0-9a-f]{8})')
_BULLET = re.compile(r"^[ \t]*[-*+][ \t]+(\S.*(?:\n[ \t]+(?![-*+>][ \t])\S.*)*)", re.MULTILINE)
_IDENTITY = re.compile(rf"^[ \t]*(?:[-*+][ \t]+)?({SAME}|{APART})(.*)", re.MULTILINE | re.IGNORECASE)


def sealed(text: str) -> str:
    """`text` with its blank checksum filled in."""
    return _CHECKSUM.sub(rf"\g<1>{_checksum(text)}", text, count=1)


def is_untouched_bible(text: str) -> bool:
    """Whether this is a bible that has not changed since plotcheck wrote it."""
    written = _CHECKSUM.search(text)
    if written is None or "plotcheck bible" not in text:
        return False
    return written[2] == _checksum(_CHECKSUM.sub(rf"\g<1>{BLANK_CHECKSUM}", text, count=1))


def is_markdown_bible(text: str) -> bool:
    return _HEADER.match(text) is not None


def read_markdown_bible(text: str, name: str) -> tuple[list[Bounds], Identities]:
    """Where the facts stand, and who is who. The quotes are left, since they still say what the writer corrected."""
    if header := _HEADER.match(text):
        require_known_format(int(header[1]), FORMAT_VERSION, name)
    lines = re.sub("\r(?!\n)", "\n", text)
    bullets = (match for match in _BULLET.finditer(lines) if not _IDENTITY.match(match[0]))
    merges, splits = [], []
    for word, rest in _IDENTITY.findall(lines):
        names = [re.sub(r"\\(.)", r"\1", part).strip() for part in rest.split("=")]
        if word.title() == APART:
            splits += names
        elif len(names) > 1 and all(names):
            merges.append(names)
        else:
            raise FicClaimError(
                f"{name}: {f'{word}{rest}'.strip()[:60]!r} needs two names. Write it as {SAME} Peggy = Margaret"
            )
    facts = [match.span(1) for match in bullets if DISPUTED not in match[1] and DIFFERS not in match[1]]
    return facts, Identities(merges, splits)


def read_json_bible(text: str, name: str) -> tuple[list[str], Identities]:
    """The facts as sentences, and who is who."""
    stored = parse_json(text, name, object_hook=lambda row: {_keyword(key): value for key, value in row.items()})
    try:
        require_known_format(stored.get("format_version", 1), FORMAT_VERSION, name)
        entries = [entry for section in SECTIONS for entry in stored.get(section, ())]
        facts = [{"entity": entry["name"], **fact} for entry in entries for fact in entry.get("facts", ())]
        if stored.get("format_version", 1) != 1:
            facts = [fact for fact in facts if fact.get("attribute") not in HAPPENINGS or "quote" not in fact]
        # That a scene mentions Monday binds no later draft.
        facts += [fact for fact in stored.get("timeline", ()) if "scene" not in fact]
        unmarked = (
            fact for fact in facts if not any(_is_marked(fact, field, name) for field in ("disputed", "differs"))
        )
        pins = [" ".join(pin.split()) for pin in _texts(stored.get("pins", []))]
        identities = Identities([_texts(names) for names in stored.get("merges", [])], _texts(stored.get("splits", [])))
        return [*pins, *(_stated(fact, name) for fact in unmarked)], identities
    except (AttributeError, KeyError, TypeError):
        raise FicClaimError(f"{name}: not a story bible. Edit one that --bible wrote, or give plain notes.") from None


def _texts(stored: object) -> list[str]:
    if not isinstance(stored, list):
        raise TypeError(stored)
    return [text.strip() for text in stored]


def _stated(fact: dict[str, Any], name: str) -> str:
    if fact["value"] is None or not str(fact["value"]).strip():
        raise FicClaimError(f"{name}: a fact about {fact['entity']} has no value. Give it one, or delete the fact.")
    speaker = fact.get("asserted_by") or ""
    speaker = _keyword(speaker) if _keyword(speaker) in _UNNAMED_SPEAKERS else speaker.strip()
    return statement(fact["entity"].strip(), (fact.get("attribute") or "").strip(), str(fact["value"]).strip(), speaker)


def _is_marked(fact: dict[str, Any], field: str, name: str) -> bool:
    mark = _keyword(fact.get(field) or "")
    if mark not in ("true", "yes", "1", "false", "no", "0", ""):
        raise FicClaimError(
            f"{name}: `{field}` is {mark[:40]!r} in a fact about {fact['entity']}. Write true or false."
        )
    return mark in ("true", "yes", "1")


def _keyword(typed: object) -> str:
    """A key or a fixed word, however the writer typed it."""
    return unicodedata.normalize("NFKC", str(typed)).casefold().strip().rstrip(".")


def _checksum(text: str) -> str:
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]
