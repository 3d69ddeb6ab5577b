"""Front and back matter, told by its wording. In doubt, a paragraph is part of the story."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from ficclaim_core.readers.draft import BACK_MATTER, CONTENTS, FRONT_MATTER
from ficclaim_core.text.lines import is_chapter_line, is_prose, is_title, mentions_time, numbered

_GUTENBERG = re.compile(r"(?i)\W*(START|END) OF (?:THE|THIS) PROJECT GUTENBERG")
_CONTENTS = re.compile(r"(?i)(?:table of )?contents[.:]?")
_LEGAL = re.compile(
    r"(?i)(?:copyright )?(?:©|\(c\) \d{4})|copyright \d{4}|all rights reserved\.|isbn[- :]+[\d-]{2}"
    r"|this (?:book |novel )?is a work of fiction\. (?:any|names|all)|no part of this (?:book|publication) may"
)
_IMPRINT = re.compile(r"(?i)first published (?:in|by) .*\d{4}")
# A label alone proves nothing, since a chapter may be called "Dedication". Each paragraph under it must fit it.
_SECTIONS = {
    r"acknowledge?ments?": r"(?i)\b(?:thanks?|grateful|gratitude|indebted|(?:this|the) (?:book|novel))\b",
    r"about the (?:author|translator|publisher)s?": r"(?i)\b(?:lives|author|writes|writer|novels?|born in|published)\b",
    r"author'?s note": r"(?i)\b(?:thanks?|readers?|fiction(?:al)?|this (?:book|novel|story|chapter))\b",
    r"colophon|copyright": r"(?i)©|\b(?:copyright|rights|typeset|set in|printed|published|edition)\b",
    r"dedication": r"^(?:(?:For|To) (?:[A-Z]\w+|my \w+|all)(?:[,.]| and | who|$)|In memory of|Dedicated to).{0,120}$",
    r"(?:also|other books|books) by [^.]{1,50}": r"^[^.!?]{1,100}$",
}
_CREDIT = re.compile(r"(?i:(?:a novel |written |translated |published )?by|for|to) (.{1,60})")
_FRONT_PARAGRAPHS = 60
_LONGEST_PARAGRAPH = 1_000
_LONGEST_LICENCE = 150


def outer_matter(lines: Sequence[str]) -> dict[int, str]:
    """What is plain from its own words, whether or not the text has chapters: why each paragraph is left out."""
    reasons = _gutenberg(lines)
    start = next((index for index in range(len(lines)) if index not in reasons), len(lines))
    front = range(start, min(len(lines), start + _FRONT_PARAGRAPHS))
    short = [index for index in front if len(lines[index]) <= _LONGEST_PARAGRAPH]
    if legal := [index for index in short if _LEGAL.match(lines[index])]:
        imprint = [index for index in short if legal[0] - 3 <= index <= legal[-1] + 3 and _IMPRINT.match(lines[index])]
        reasons |= dict.fromkeys([*legal, *imprint], FRONT_MATTER)
    if (label := next((index for index in front if _CONTENTS.fullmatch(lines[index])), None)) is not None:
        reasons |= dict.fromkeys(_contents(lines, label), CONTENTS)
    return reasons


def matter_around(lines: Sequence[str], chapters: set[int], headings: set[int]) -> dict[int, str]:
    """The title page and the author's own sections. Only a book with `chapters` is taken to have a title page."""
    labels = {index: wording for index, line in enumerate(lines) if (wording := _wording_under(line))}
    last, stops = max(headings - labels.keys(), default=0), headings | labels.keys()
    reasons: dict[int, str] = {}
    story_began = False
    for index, line in enumerate(lines):
        if index in labels and (not story_began or index > last):
            section = _section(lines, index, labels[index], stops)
            reasons |= dict.fromkeys(section, BACK_MATTER if story_began else FRONT_MATTER)
        story_began = story_began or (index not in reasons and is_prose(line))
    if chapters and min(chapters) <= _FRONT_PARAGRAPHS:
        reasons |= dict.fromkeys(_title_page(lines, min(chapters), reasons), FRONT_MATTER)
    return reasons


def story_within(lines: Sequence[str]) -> int:
    """Where a chapter begins in paragraphs that their file calls front matter or contents; else their number."""
    for index, (line, after) in enumerate(pairwise(lines)):
        is_entry = is_chapter_line(after) or is_title(after.rstrip(".!?"))
        if is_chapter_line(line) and is_prose(after) and not is_entry:
            return index
    return len(lines)


def _gutenberg(lines: Sequence[str]) -> dict[int, str]:
    """The header and the licence. One file may hold several books, or go on after the licence."""
    reasons: dict[int, str] = {}
    outside = 0
    for index, line in enumerate(lines):
        if (marker := _GUTENBERG.match(line)) and marker[1].upper() == "START":
            header = range(outside, index + 1)
            reasons |= dict.fromkeys(header if len(header) <= _LONGEST_LICENCE else [index], FRONT_MATTER)
            outside = index + 1
        elif marker:
            outside = index
            rest = range(index, len(lines))
            ends = len(rest) <= _LONGEST_LICENCE and not any(_GUTENBERG.match(lines[later]) for later in rest[1:])
            reasons |= dict.fromkeys(rest if ends else [index], BACK_MATTER)
    return reasons


def _wording_under(line: str) -> str | None:
    labels = _SECTIONS if len(line) <= 70 else {}
    return next((wording for label, wording in labels.items() if re.fullmatch(f"(?i)(?:{label})[.:]?", line)), None)


def _section(lines: Sequence[str], label: int, wording: str, stops: set[int]) -> list[int]:
    def fits(index: int) -> bool:
        line = lines[index]
        is_plain = index not in stops and len(line) <= _LONGEST_PARAGRAPH and not line.startswith(('"', "'", "—"))
        return is_plain and bool(re.search(wording, line))

    body = list(takewhile(fits, range(label + 1, len(lines))))
    return [label, *body] if body else []


def _contents(lines: Sequence[str], label: int) -> range:
    """The list under "Contents". It ends where its first entry comes again, or at the last heading before prose."""
    end = next((index for index in range(label + 1, len(lines)) if is_prose(lines[index])), len(lines))
    entries = range(label + 1, end)
    if len(entries) < 2:
        return range(0)
    first = _words(lines[label + 1])
    for index in entries[1:]:
        if (words := _words(lines[index])) and first[: len(words)] == words:
            return range(label, index)
    headings = [index for index in entries if is_chapter_line(lines[index]) or numbered(lines[index])]
    return range(label, headings[-1]) if len(headings) > 1 else range(0)


def _words(line: str) -> list[str]:
    return re.findall(r"\w+", line.lower())


def _title_page(lines: Sequence[str], first_chapter: int, known: dict[int, str]) -> Iterator[int]:
    """The titles and credits that come before any prose."""
    for index, line in enumerate(lines[:first_chapter]):
        credit = _CREDIT.fullmatch(line)
        if not mentions_time(line) and (is_title(line) or (credit and is_title(credit[1]))):
            yield index
        elif is_prose(line) and index not in known:
            return
