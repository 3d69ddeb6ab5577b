"""What a line that stands alone looks like: a chapter's head, a title, a dateline, a scene break or prose."""

import re
from typing import NamedTuple

from ficclaim_core.text.lexicon import ANY_DIGIT, ANY_TEN, MONTHS, UNITS, WEEKDAYS, spelled_value

LONGEST_HEADING = 320

_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_ROMAN = r"(?=[CLXVI])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[CLXVI])"
_SPELLED = rf"(?i:(?:{ANY_TEN})(?:[- ](?:{ANY_DIGIT}))?|{'|'.join(UNITS[1:])})"
_ORDINAL = r"(?i:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|last)"
_DIVISION = r"(?i:chapter|chap\.|ch\.|book|part|volume|vol\.|act|canto|stave|episode)"
_THEN_TITLE = r"(?:\.?|(?:\s?[:.—–]\s?|\s-+\s|\s(?=[\"'“‘(]?[A-Z0-9]))(?P<title>\S.*))"
_CHAPTER = re.compile(
    rf"(?:{_DIVISION}\s(?:\d{{1,4}}|(?i:{_ROMAN})|{_SPELLED}|(?i:the\s)?{_ORDINAL})\b"
    rf"|(?:{_ORDINAL}\s)?(?i:prologue|epilogue|interlude)){_THEN_TITLE}"
)
_NUMBERED = re.compile(rf"(?P<number>\d{{1,3}}|{_ROMAN}|{_SPELLED}(?!\.$))\b{_THEN_TITLE}")
_SCENE_BREAK = re.compile(r"(?:[*#~⁂•·§◆◇❖✦❦❧]\s*)+|(?:[-_=+—–―]\s*){3,}|-*o0o-*|-*oOo-*")
_SMALL_WORDS = frozenset(
    "a an and as at but by de for from in into near nor of on or over s t the to upon van von vs with".split()
)
_MONTH = "|".join(MONTHS).title()
_TIME = re.compile(
    rf"\b(?:(?i:(?:{'|'.join(WEEKDAYS)})s?)|{_MONTH}|{_MONTH.upper()}|(?:1\d|2[01])\d\d"
    r"|(?i:(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.? \d+)|\d+[:/]\d+|\d+ ?(?i:[ap]\.?m)"
    rf"|(?i:(?:day|night|week|year) (?:\d+|{_SPELLED}))"
    r"|(?i:(?:minute|hour|day|night|week|month|year)s? (?:later|earlier|ago|before|after))"
    r"|(?i:(?:next|that|following) (?:morning|day|evening|night)))\b"
)
_SENTENCE_END = re.compile(r"[.!?…,;:—][\"'”’)*_]*$")


class Numbered(NamedTuple):
    """A line that starts with a bare number, such as "IV The Storm"."""

    value: int
    style: str
    title: str


def is_scene_break(line: str) -> bool:
    return len(line) <= LONGEST_HEADING and bool(_SCENE_BREAK.fullmatch(line))


def is_chapter_line(line: str) -> bool:
    """Whether `line` says in so many words that it heads a chapter: "Chapter 3", "Part Two: Winter", "Prologue"."""
    return len(line) <= LONGEST_HEADING and not line[:1].islower() and bool(_CHAPTER.fullmatch(line))


def numbered(line: str) -> Numbered | None:
    match = _NUMBERED.fullmatch(line) if len(line) <= LONGEST_HEADING and not line[:1].islower() else None
    if not match:
        return None
    number, title = match["number"], match["title"] or ""
    if number.isdigit():
        return Numbered(int(number), "digits", title)
    if set(number) <= _ROMAN_VALUES.keys():
        values = [_ROMAN_VALUES[letter] for letter in number]
        pairs = zip(values, [*values[1:], 0], strict=True)
        return Numbered(sum(-value if value < after else value for value, after in pairs), "roman", title)
    return Numbered(spelled_value(number), "words", title)


def is_title(line: str) -> bool:
    """Short, unfinished, and capitalised but for its small words."""
    return len(line) <= 100 and not _SENTENCE_END.search(line) and _is_capitalised(line)


def mentions_time(line: str) -> bool:
    return bool(_TIME.search(line))


def is_dateline(line: str) -> bool:
    """A short line that gives a date or a time and little else: "Tuesday morning", "Three years later"."""
    if len(line) > 80 or _SENTENCE_END.search(line) or not mentions_time(line):
        return False
    rest = re.sub(r"\b(?:morning|afternoon|evening|night|noon|dawn|dusk|late|early)\b", "X", _TIME.sub("X", line))
    return _is_capitalised(rest)


def is_prose(line: str) -> bool:
    """Whether `line` reads as a sentence, or is too long to be anything else."""
    if len(line) > LONGEST_HEADING:
        return True
    if match := _CHAPTER.fullmatch(line) or _NUMBERED.fullmatch(line):
        title = match["title"] or ""
        return bool(_SENTENCE_END.search(title)) and not _is_capitalised(title)
    return bool(_SENTENCE_END.search(line))


def _is_capitalised(line: str) -> bool:
    words = re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", line)
    if not words or words[0][0].islower() or words[-1][0].islower():
        return False
    return all(not word[0].islower() or word in _SMALL_WORDS for word in words)
