"""Front and back matter that only its words give away. In doubt, a paragraph is part of the story."""

import re
from collections.abc import Iterator, Sequence

from ficclaim_core.readers.draft import BACK_MATTER, CONTENTS, FRONT_MATTER
from ficclaim_core.text.lines import is_chapter_line, is_prose, is_title, mentions_time, numbered

_GUTENBERG = re.compile(r"(?i)\W*(START|END) OF (?:THE|THIS) PROJECT GUTENBERG")
_CONTENTS = re.compile(r"(?i)(?:table of )?contents[.:]?")
_SECTION = re.compile(
    r"(?i)(?:acknowledge?ments?|about the (?:author|translator|publisher)s?|author'?s note|colophon|copyright"
    r"|dedication|(?:also|other books|books) by [^.]{1,50})[.:]?"
)
_LEGAL = re.compile(
    r"(?i)(?:copyright )?(?:©|\(c\) \d{4})|copyright \d{4}|all rights reserved\.|isbn[- :]+[\d-]{2}"
    r"|this (?:book |novel )?is a work of fiction\. (?:any|names|all)|no part of this (?:book|publication) may"
    r"|first published (?:in|by) .*\d{4}"
)
_CREDIT = re.compile(r"(?i:(?:a novel |written |translated |published )?by|for|to) (.{1,60})")
_FRONT_PARAGRAPHS = 60
_LONGEST_FRONT_SECTION = 3_000
_LONGEST_BACK_MATTER = 20_000


def outer_matter(lines: Sequence[str]) -> dict[int, str]:
    """What is plain from its own words, whether or not the text has chapters: why each paragraph is left out."""
    reasons: dict[int, str] = {}
    start = 0
    for index, line in enumerate(lines):
        if marker := _GUTENBERG.match(line):
            if marker[1].upper() == "END":
                reasons |= dict.fromkeys(range(index, len(lines)), BACK_MATTER)
                break
            if not start:
                start = index + 1
                reasons |= dict.fromkeys(range(start), FRONT_MATTER)
    front = range(start, min(len(lines), start + _FRONT_PARAGRAPHS))
    reasons |= {index: FRONT_MATTER for index in front if _LEGAL.match(lines[index])}
    if (label := next((index for index in front if _CONTENTS.fullmatch(lines[index])), None)) is not None:
        reasons |= dict.fromkeys(_contents(lines, label), CONTENTS)
    return reasons


def matter_around(lines: Sequence[str], lengths: Sequence[int], chapters: set[int], titles: set[int]) -> dict[int, str]:
    """The title page and the author's notes, before the first of the numbered `chapters` and after the last."""
    first = min(chapters | titles) if chapters else 0
    reasons = dict.fromkeys(_front(lines, lengths, first), FRONT_MATTER)
    last = max(chapters, default=0)
    start = next((index for index in range(last + 2, len(lines)) if _SECTION.fullmatch(lines[index])), None)
    if start is not None and sum(lengths[start:]) <= min(_LONGEST_BACK_MATTER, sum(lengths[:start])):
        reasons |= dict.fromkeys(range(start, len(lines)), BACK_MATTER)
    return reasons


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


def _front(lines: Sequence[str], lengths: Sequence[int], first_chapter: int) -> Iterator[int]:
    if first_chapter > _FRONT_PARAGRAPHS:
        return
    story_began = False
    for index in range(first_chapter):
        line = lines[index]
        if _SECTION.fullmatch(line) and sum(lengths[index:first_chapter]) <= _LONGEST_FRONT_SECTION:
            yield from range(index, first_chapter)
            return
        credit = _CREDIT.fullmatch(line)
        if not story_began and not mentions_time(line) and (is_title(line) or (credit and is_title(credit[1]))):
            yield index
        elif is_prose(line):
            story_began = True
