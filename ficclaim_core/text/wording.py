"""A passage as a reader sees it, whatever marks, wraps and quotes its file spells it with."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_PLAIN_QUOTES = str.maketrans("“”„‘’\u2011", '"""\'\'-')
_UNSPOKEN = re.compile(
    r"(?P<space>\s{2,}|[^\S ])|[\u00ad\u200b\u2060\ufeff]+|(?P<accented>[^\W_][\u0300-\u036f]+)"
    # Emphasis marks touch a word on one side only, unlike those of "snake_case" and "2 * 3".
    r"|(?<![\w*])(?:\*{1,3}|_{1,2})(?=[^\s*_])|(?<=[^\s*_])(?:\*{1,3}|_{1,2})(?![\w*])"
)


class Markup(NamedTuple):
    """Characters that belong to the file's format, such as a link's address, and what a reader sees for them."""

    start: int
    end: int
    reads: str = ""


class Wording:
    """`text[start:end]` as `self.text`: on one line, with straight quotes and composed accents, and without markup."""

    def __init__(self, text: str, start: int, end: int, markup: Sequence[Markup] = ()) -> None:
        first, last = (bisect_left(markup, place, key=lambda mark: mark.start) for place in (start, end))
        marks = [Markup(mark.start - start, min(mark.end, end) - start, mark.reads) for mark in markup[first:last]]
        self._start = start
        unmarked = _Rewrite(text[start:end], marks)
        tidied = _Rewrite(unmarked.text, list(_unspoken(unmarked.text)))
        self._rewrites = (tidied, unmarked)
        self.text = tidied.text.translate(_PLAIN_QUOTES)

    def place(self, cut: int) -> int:
        """Where a cut in `self.text` falls in the whole text. Marks at the cut go with the words before it."""
        for rewrite in self._rewrites:
            cut = rewrite.source_of(cut)
        return self._start + cut


def plain(text: str) -> str:
    """`text` on one line, in NFC, with straight quotes, and without emphasis marks and invisible joiners."""
    return unicodedata.normalize("NFC", " ".join(_UNSPOKEN.sub(_reading, text).translate(_PLAIN_QUOTES).split()))


def _reading(match: re.Match[str]) -> str:
    return " " if match["space"] else unicodedata.normalize("NFC", match["accented"] or "")


def _unspoken(text: str) -> Iterator[Markup]:
    return (Markup(*match.span(), _reading(match)) for match in _UNSPOKEN.finditer(text))


class _Rewrite:
    def __init__(self, source: str, marks: Sequence[Markup]) -> None:
        parts, length = [], 0
        self._ends, self._source_ends = [0], [0]
        for mark in marks:
            parts.append(source[self._source_ends[-1] : mark.start] + mark.reads)
            length += len(parts[-1])
            self._ends.append(length)
            self._source_ends.append(mark.end)
        self.text = "".join(parts) + source[self._source_ends[-1] :]

    def source_of(self, cut: int) -> int:
        index = bisect_right(self._ends, cut) - 1
        return self._source_ends[index] + cut - self._ends[index]
