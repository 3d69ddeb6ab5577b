"""A story with slips in it, and which of its sentences and details show them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ficclaim_core.readers import document_from_text
from ficclaim_core.text.details import NAME, Detail
from ficclaim_core.text.document import Span
from ficclaim_core.text.story import Story

Bounds = tuple[int, int]


class Change(NamedTuple):
    start: int
    end: int
    new: str


class Slip(NamedTuple):
    """Offsets are those of the clean text."""

    kind: str
    changes: Sequence[Change]
    evidence: Sequence[Bounds]
    twin: str | None = None
    """Harmless words that could stand in place of its one change."""


def changed(text: str, changes: Iterable[Change]) -> str:
    for start, end, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


@dataclass
class FaultyStory:
    id: str
    clean: str
    slips: Sequence[Slip] = ()
    facts: Sequence[Sequence[Bounds]] = ()
    """For each fact that is known to be stated more than once, where its value stands."""
    _changes: list[Change] = field(init=False)

    def __post_init__(self) -> None:
        self._changes = sorted(change for slip in self.slips for change in slip.changes)

    @cached_property
    def text(self) -> str:
        return changed(self.clean, self._changes)

    @cached_property
    def story(self) -> Story:
        return Story(document_from_text(self.text).sentences)

    def moved(self, bounds: Sequence[int]) -> Bounds:
        """Where a stretch of the clean text now stands."""
        growth = [(start, end, len(new) - (end - start)) for start, end, new in self._changes]
        first = bounds[0] + sum(change for start, _, change in growth if start < bounds[0])
        return first, bounds[1] + sum(change for _, end, change in growth if end <= bounds[1])

    def sentence_at(self, bounds: Sequence[int]) -> int:
        middle = sum(self.moved(bounds)) // 2
        return max(0, bisect_right(self.story.sentences, middle, key=lambda sentence: sentence.span.start) - 1)

    def details_at(self, bounds: Sequence[int]) -> list[Detail]:
        index = self.sentence_at(bounds)
        start, end = (offset - self.story[index].span.start for offset in self.moved(bounds))
        first, last = (bisect_right(self.story.details, index - back, key=lambda one: one.sentence) for back in (1, 0))
        return [detail for detail in self.story.details[first:last] if detail.start < end and detail.end > start]

    @cached_property
    def passages(self) -> list[set[int]]:
        """For each slip, the sentences that make it."""
        return [{self.sentence_at(change[:2]) for change in slip.changes} for slip in self.slips]

    @cached_property
    def evidence(self) -> list[list[int]]:
        found = ([self.sentence_at(bounds) for bounds in slip.evidence] for slip in self.slips)
        return [[index for index in row if index not in own] for row, own in zip(found, self.passages, strict=True)]

    @cached_property
    def sentence_pairs(self) -> list[set[tuple[int, int]]]:
        """For each slip, the pairs `(earlier, later)` that show it."""
        return [
            {(min(one, other), max(one, other)) for one in passages for other in evidence}
            for passages, evidence in zip(self.passages, self.evidence, strict=True)
        ]

    @cached_property
    def detail_pairs(self) -> dict[tuple[Detail, Detail], int]:
        """Each wrong value with a right one that it contradicts, in reading order, and the number of their slip."""
        pairs = {}
        for number, slip in enumerate(self.slips):
            wrong = [one for change in slip.changes for one in self.details_at(change[:2]) if self._is_new(one, change)]
            right = [detail for bounds in slip.evidence for detail in self.details_at(bounds)]
            for one in wrong:
                rivals = [other for other in right if other.slot == one.slot and other.value != one.value]
                # Evidence may be a whole sentence. The value that the slip replaced tells which of its details counts.
                replaced = [other for other in rivals if not any(self._is_new(other, c) for c in slip.changes)]
                for other in replaced or (rivals if len({other.value for other in rivals}) == 1 else ()):
                    pairs[min(one, other), max(one, other)] = number
        return pairs

    @cached_property
    def name_pairs(self) -> dict[frozenset[str], int]:
        """Each wrong word of a name with the right one, and the number of their slip."""
        return {
            frozenset(one.value for one in pair): n for pair, n in self.detail_pairs.items() if pair[0].slot == NAME
        }

    def slip_quoted(self, quotes: Sequence[Span]) -> int | None:
        """The number of a slip that `quotes` show together with its evidence."""
        quoted = {bisect_right(self.story.sentences, q.start, key=lambda one: one.span.start) - 1 for q in quotes}
        shown = (
            quoted & passages and quoted.intersection(self.evidence[n]) for n, passages in enumerate(self.passages)
        )
        return next((number for number, is_shown in enumerate(shown) if is_shown), None)

    def _is_new(self, detail: Detail, change: Change) -> bool:
        words = self.story[detail.sentence].text[detail.start : detail.end]
        return not re.search(rf"\b{re.escape(words)}(?![\w-])", self.clean[change.start : change.end], re.IGNORECASE)
