"""Finds the chapters that a file does not mark, and gives each chapter a name that tells it from the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from ficclaim_core.text.lines import Numbered, is_chapter_line, is_prose, is_title, mentions_time, numbered

_SHORTEST_CHAPTER = 600
"""In characters. It is asked only of headings that could be something else, such as the items of a list."""
_NEIGHBOURS = 3


def numbered_headings(lines: Sequence[str], lengths: Sequence[int]) -> set[int]:
    """Which paragraphs head a chapter by word or number. A bare number must be one of a run."""
    found = {index for index, line in enumerate(lines) if is_chapter_line(line)}
    candidates = {index: number for index, line in enumerate(lines) if (number := numbered(line))}
    room = _room_after([*candidates], lengths)
    for style in ("digits", "roman", "words"):
        run = [
            (index, number)
            for index, number in candidates.items()
            if number.style == style and _may_head(number, lines[index], room[index])
        ]
        for place, (index, number) in enumerate(run):
            before = (other.value + 1 for _, other in run[max(0, place - _NEIGHBOURS) : place])
            after = (other.value - 1 for _, other in run[place + 1 : place + 1 + _NEIGHBOURS])
            if number.value in (*before, *after) or (index == 0 and _opens_chapter_file(number)):
                found.add(index)
    return found


def title_headings(lines: Sequence[str], lengths: Sequence[int], known: set[int]) -> set[int]:
    """Titles without numbers. They count only where they are how the book heads most of its chapters."""
    candidates = [
        index
        for index, line in enumerate(lines)
        if index not in known and is_title(line) and not (index and lines[index - 1].endswith((",", ":", "—")))
    ]
    room = _room_after(candidates, lengths)
    titles = {index for index in candidates if room[index] >= _SHORTEST_CHAPTER and index - 1 not in known}
    return titles if len(titles) >= max(3, len(known) + 1) else set()


def is_evidence(heading: str) -> bool:
    """Whether a heading says something that the story could contradict, and so is checked as well."""
    return mentions_time(heading) or is_prose(heading)


def chapter_names(titles: dict[int, str]) -> dict[int, str]:
    """A name for each heading. "III" becomes "Book II, III" where the book has more than one "III"."""
    counts = Counter(titles.values())
    names: dict[int, str] = {}
    outer: list[tuple[int, str]] = []
    for index, title in titles.items():
        rank = _rank(title)
        if rank == _TITLE and _is_bare_number(titles.get(index - 1, "")):
            names[index] = f"{names[index - 1]} {title}"
            continue
        outer = [(level, name) for level, name in outer if level < rank]
        names[index] = ", ".join([*(name for _, name in outer), title]) if counts[title] > 1 else title
        outer.append((rank, title))
    return names


_VOLUME, _BOOK, _PART, _TITLE, _CHAPTER = range(5)


def _rank(title: str) -> int:
    if not is_chapter_line(title):
        return _CHAPTER if numbered(title) else _TITLE
    word = re.split(r"\W", title.lower())[0]
    if re.search(r"(?i)^(?:\w+ )?(?:pro|epi)logue", title):
        return _BOOK
    return {"volume": _VOLUME, "vol": _VOLUME, "book": _BOOK, "part": _PART, "act": _PART}.get(word, _CHAPTER)


def _is_bare_number(title: str) -> bool:
    number = numbered(re.sub(r"(?i)^chapter ", "", title))
    return number is not None and not number.title


def _room_after(indexes: list[int], lengths: Sequence[int]) -> dict[int, int]:
    """How much text lies between each of `indexes` and the next."""
    totals = [0, *accumulate(lengths)]
    ends = [*indexes[1:], len(lengths)]
    return {index: totals[end] - totals[index + 1] for index, end in zip(indexes, ends, strict=False)}


def _may_head(number: Numbered, line: str, room: int) -> bool:
    if not number.title:
        return room > 0
    if number.style != "roman" and mentions_time(line):
        return False
    if is_title(number.title):
        return room > 0
    return room >= _SHORTEST_CHAPTER and (number.style == "roman" or (number.style == "digits" and not is_prose(line)))


def _opens_chapter_file(number: Numbered) -> bool:
    """A book kept as one file a chapter has a single number in each."""
    return not number.title or (number.style == "roman" and number.value > 1 and is_title(number.title))
