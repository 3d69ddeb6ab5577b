"""Finding a model's quote in the text. What the user sees is always the manuscript's own sentence."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

# A shorter quote could match by chance, so it counts only on the line that the model named or as a whole sentence.
FEWEST_LETTERS = 8


def letters(text: str) -> str:
    """`text` without case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


class QuoteFinder:
    def __init__(self, texts: Sequence[str]) -> None:
        self._sentences = [letters(text) for text in texts]
        self._starts = [0, *accumulate(map(len, self._sentences))]
        self._text = "".join(self._sentences)

    def find(self, quote: str, line: int | None) -> int | None:
        """The index of the one sentence that holds `quote`. `line`, counted from 1, settles ties and nothing else."""
        named = -1 if line is None else line - 1
        parts = [part for part in map(letters, re.split(r"\[\d+\]|\.\.\.|…", quote)) if part]
        if not parts:
            return None
        if 0 <= named < len(self._sentences) and all(part in self._sentences[named] for part in parts):
            return named
        if not all(part in self._text for part in parts):
            return None
        longest = max(parts, key=len)
        found = [self._holder(*match.span(), named) for match in re.finditer(re.escape(longest), self._text)]
        if len(longest) < FEWEST_LETTERS:
            found = [index for index in found if self._sentences[index] == longest]
        return min(found, key=lambda index: abs(index - named), default=None)

    def _holder(self, start: int, end: int, named: int) -> int:
        """Of the sentences that a quote runs over, the one that the model named, or else the one with most of it."""
        touched = range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1))
        if named in touched:
            return named
        return max(touched, key=lambda index: min(end, self._starts[index + 1]) - max(start, self._starts[index]))


def stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in re.findall(r"\w+", text.casefold())}
