"""The text that bears on a suspicion: what lies around its quotes, and what the rest says on the same matter."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property

from plotcheck.llm.job import Job, Suspicion
from plotcheck.llm.quotes import stems

HITS_PER_SEARCH = 5
# What a gap adds to an excerpt: its mark, and perhaps a chapter's title.
TOKENS_PER_GAP = 15


class ExcerptFinder:
    def __init__(self, job: Job) -> None:
        self._job = job

    def size(self, shown: Set[int]) -> int:
        return self._job.size(shown) + TOKENS_PER_GAP * sum(index - 1 not in shown for index in shown)

    def excerpts(self, suspect: Suspicion, searches: Sequence[str], room: int) -> set[int]:
        """At most `room` tokens, unless the quotes alone are more. The model's own searches are answered first."""
        shown, around = set(suspect.sentences), self._job.settings.around_quote
        for query in searches:
            hits = (range(max(hit - 1, 0), min(hit + 2, len(self._job.story))) for hit in self._search(query, shown))
            self._add(shown, hits, min(room, self.size(shown) + 3 * around))
        for place, index in enumerate(suspect.sentences):
            share = min(around if place < 2 else around // 3, (room - self.size(shown)) // (2 if place == 0 else 1))
            self._add(shown, self._outward(index), self.size(shown) + share)
        related = ([hit] for hit in self._search(" ".join([suspect.why, *suspect.values]), shown))
        self._add(shown, related, min(room, self.size(shown) + around))
        return shown

    def _add(self, shown: set[int], runs: Iterable[Sequence[int]], room: int) -> None:
        for run in runs:
            if self.size(shown.union(run)) > room:
                return
            shown.update(run)

    def _outward(self, index: int) -> Iterator[list[int]]:
        """Two sentences before for each one after, since what comes before says who and when."""
        for step in range(1, self._job.settings.around_quote):
            nearby = (index - 2 * step + 1, index + step, index - 2 * step)
            yield from ([near] for near in nearby if 0 <= near < len(self._job.story))

    def _search(self, query: str, shown: set[int]) -> list[int]:
        """The sentences that share most rare words with `query`. Weights are whole, so a far edit seldom moves them."""
        scores: Counter[int] = Counter()
        for word in stems(query):
            if holders := self._index.get(word):
                weight = int(math.log2(len(self._job.story) / len(holders)))
                scores.update(dict.fromkeys(holders, weight) if weight > 2 else {})
        unseen = (index for index in scores if index not in shown)
        return heapq.nsmallest(HITS_PER_SEARCH, unseen, key=lambda index: (-scores[index], index))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, sentence in enumerate(self._job.story):
            for word in stems(sentence.text):
                holders[word].append(index)
        return holders
