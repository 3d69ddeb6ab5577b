"""LitBank (Bamman et al. 2020; Sims and Bamman 2020; CC BY 4.0): the openings of 100 novels, labelled by people.

Its words are split otherwise than ours, so a position is the number of letters and digits before it.
"""

import re
import zlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ficclaim_core.errors import FicClaimError

ARCHIVE = "https://github.com/dbamman/litbank/archive/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8.zip"
# The project measures its engine on these novels, so nothing may learn from them.
_MEASURED_NOVELS = ("1342", "1661", "2489")
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Labelled(NamedTuple):
    """A mention or a quotation, and the entity that it means or is spoken by."""

    start: int
    end: int
    entity: str
    type: str = ""
    """PER, FAC, GPE, LOC, VEH or ORG."""
    form: str = ""
    """PROP, NOM or PRON."""
    text: str = ""


@dataclass
class LitBankBook:
    name: str
    text: str
    mentions: list[Labelled]
    quotations: list[Labelled]

    @property
    def is_held_out(self) -> bool:
        return self.name.split("_")[0] in _MEASURED_NOVELS or zlib.crc32(self.name.encode()) % 5 == 0

    def mention_at(self, position: int) -> Labelled | None:
        """The shortest mention that holds the letter at `position`."""
        return self._innermost.get(position)

    def speaker_between(self, start: int, end: int) -> str | None:
        first = bisect_right(self.quotations, start, key=lambda quotation: quotation.end)
        return next((one.entity for one in self.quotations[first : first + 1] if one.start < end), None)

    @cached_property
    def _innermost(self) -> dict[int, Labelled]:
        longest_first = sorted(self.mentions, key=lambda mention: mention.start - mention.end)
        return {position: mention for mention in longest_first for position in range(mention.start, mention.end)}


def letters(text: str) -> int:
    return len(_NOT_A_LETTER.sub("", text))


def read_litbank(folder: Path | None = None) -> list[LitBankBook]:
    """The books of a LitBank checkout. Without one, the pinned commit is downloaded and cached."""
    if folder is None:
        from datasets import DownloadManager

        [folder] = Path(DownloadManager().download_and_extract(ARCHIVE)).iterdir()
    names = sorted(path.name.removesuffix("_brat.ann") for path in folder.glob("coref/tsv/*_brat.ann"))
    if not names:
        raise FicClaimError(f"{folder} is no LitBank checkout: it has no coref/tsv/*.ann.")
    return [_read_book(folder, name) for name in names]


def _read_book(folder: Path, name: str) -> LitBankBook:
    def rows(path: str) -> list[list[str]]:
        return [line.split("\t") for line in (folder / path).read_text("utf-8").splitlines()]

    sentences = [line.split(" ") for [line] in rows(f"coref/tsv/{name}_brat.txt")]
    firsts = [0, *accumulate(map(len, sentences))]
    positions = [0, *accumulate(letters(word) for sentence in sentences for word in sentence)]

    def bounds(row: list[str]) -> tuple[int, int]:
        sentence, word, last_sentence, last_word = map(int, row[2:6])
        return positions[firsts[sentence] + word], positions[firsts[last_sentence] + last_word + 1]

    coreference, speech = rows(f"coref/tsv/{name}_brat.ann"), rows(f"quotations/tsv/{name}_brat.ann")
    entity = {row[1]: row[2] for row in coreference + speech if row[0] in ("COREF", "ATTRIB")}
    return LitBankBook(
        name,
        _as_printed(sentences, (folder / "original" / f"{name}.txt").read_text("utf-8")),
        [
            Labelled(*bounds(row), entity.get(row[1], row[1]), row[7], row[8], row[6])
            for row in coreference
            if row[0] == "MENTION"
        ],
        sorted(Labelled(*bounds(row), entity[row[1]]) for row in speech if row[0] == "QUOTE" and row[1] in entity),
    )


def _as_printed(sentences: Sequence[Sequence[str]], original: str) -> str:
    """The labelled words with the book's own spaces and paragraphs, which LitBank's labelled files drop."""
    parts, end = [], 0
    for sentence in sentences:
        pattern = re.compile(r"\s*".join(map(re.escape, sentence)))
        if found := pattern.search(original, end, end + 5000 if end else len(original)):
            gap = original[end : found.start()]
            parts += [gap if not gap.strip() else "\n\n", found[0]]
            end = found.end() if end or len(sentence) > 12 else 0
        else:
            parts += [" ", " ".join(sentence)]
    return "".join(parts).strip()
