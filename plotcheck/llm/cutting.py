"""Content-defined cuts: whether a place is a cut depends only on what lies near it, so an edit moves few of them."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ficclaim_core.text.document import Sentence

Strength = tuple[int, int]


def strength(rank: int, text: str) -> Strength:
    """How good a place is to cut: by its rank, then by a hash of the text that follows it."""
    return rank, zlib.crc32(text.encode(errors="replace"))


def cut(sizes: Sequence[int], strengths: Sequence[Strength], limit: int) -> list[range]:
    """Runs of items that total `limit` at most, and about two thirds of it on average. A larger item stands alone."""
    starts = [0, *accumulate(sizes)]
    if starts[-1] <= limit:
        return [range(len(sizes))] if sizes else []
    reach, cuts = limit // 3, [0]
    for place in range(1, len(sizes)):
        if not reach <= starts[place] <= starts[-1] - reach:
            continue
        nearby = range(bisect_right(starts, starts[place] - reach), bisect_left(starts, starts[place] + reach))
        if all(strengths[other] < strengths[place] for other in nearby if other != place):
            cuts.append(place)
    return [
        run for bounds in pairwise([*cuts, len(sizes)]) for run in _within(range(*bounds), starts, strengths, limit)
    ]


def _within(run: range, starts: list[int], strengths: Sequence[Strength], limit: int) -> Iterator[range]:
    first, last = starts[run.start], starts[run.stop]
    if last - first <= limit or len(run) == 1:
        yield run
        return
    margin = (last - first) // 3
    middle = [place for place in run[1:] if first + margin <= starts[place] <= last - margin]
    halfway = min(run[1:], key=lambda place: abs(2 * starts[place] - first - last))
    place = max(middle, key=strengths.__getitem__, default=halfway)
    yield from _within(range(run.start, place), starts, strengths, limit)
    yield from _within(range(place, run.stop), starts, strengths, limit)


def sentence_strength(sentences: Sequence[Sentence], index: int) -> Strength:
    """A new chapter is a better place to cut than a new paragraph, and that than a new sentence."""
    before, sentence = sentences[index - 1], sentences[index]
    if (before.span.file, before.span.chapter) != (sentence.span.file, sentence.span.chapter):
        return strength(2, sentence.text)
    return strength(int(before.paragraph != sentence.paragraph), sentence.text)
