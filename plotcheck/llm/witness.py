"""The manuscript as witness: the excerpts that it gives in answer to a suspicion or a question."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from plotcheck.llm.job import Candidate, Job

HITS_PER_SEARCH = 6
SURROUNDINGS_SHARE = 0.7
# What a gap adds to an excerpt: its mark, and perhaps a chapter's title.
TOKENS_PER_GAP = 25


class Witness:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._total = sum(job.sizes)

    def excerpts(self, candidate: Candidate, searches: Sequence[str], room: int) -> list[int]:
        """The whole story if it fits. Else the text around each quote, and what the rest says on the same matter."""
        if self._total <= room:
            return list(range(len(self._job.sentences)))
        shown = set(candidate.sentences)
        room -= self._job.size(shown) + TOKENS_PER_GAP * len(shown)
        for index in candidate.sentences:
            self._add(shown, self._outward(index), room * SURROUNDINGS_SHARE / len(candidate.sentences))
        queries = [*searches, candidate.why]
        for query in queries:
            hits = self._search(query, shown)
            self._add(shown, (self._around(hit) for hit in hits), room * (1 - SURROUNDINGS_SHARE) / len(queries))
        return sorted(shown)

    def _add(self, shown: set[int], runs: Iterable[range], room: float) -> None:
        for run in runs:
            is_apart = run.start - 1 not in shown and run.stop not in shown
            room -= self._job.size(index for index in run if index not in shown) + TOKENS_PER_GAP * is_apart
            if room < 0:
                return
            shown.update(run)

    def _outward(self, index: int) -> Iterator[range]:
        count = len(self._job.sentences)
        for distance in range(1, count):
            yield from (range(near, near + 1) for near in (index - distance, index + distance) if 0 <= near < count)

    def _around(self, index: int) -> range:
        return range(max(index - 1, 0), min(index + 2, len(self._job.sentences)))

    def _search(self, query: str, shown: set[int]) -> list[int]:
        """The sentences that share most rare words with `query`. Weights are whole, so a far edit seldom moves them."""
        scores: Counter[int] = Counter()
        for word in _stems(query):
            if holders := self._index.get(word):
                weight = int(math.log2(len(self._job.sentences) / len(holders)))
                scores.update(dict.fromkeys(holders, weight) if weight > 2 else {})
        unseen = (index for index in scores if index not in shown)
        return heapq.nsmallest(HITS_PER_SEARCH, unseen, key=lambda index: (-scores[index], index))

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, sentence in enumerate(self._job.sentences):
            for word in _stems(sentence.text):
                holders[word].append(index)
        return holders


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in re.findall(r"\w+", text.casefold())}
