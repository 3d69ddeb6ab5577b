"""`grounded` from the bundled stories, in which details that are given twice have been marked.

Changing a detail at its last mention alone makes an error. Changing it at every mention makes a harmless twin, whose
last mention is the very same sentence. Only the rest of the story tells the two apart.
"""

import random
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise, permutations

from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import split_sentences
from ficclaim_dataset.grounded.edits import Edit
from ficclaim_dataset.sources.bundled import bundled_stories
from ficclaim_dataset.tables import Row

Change = tuple[int, int, str]


def marked_pairs(story_id: str, rng: random.Random) -> list[tuple[list[Edit], list[Edit]]]:
    """The error and the harmless edit of each row. A detail is the error in one row, and harmless in another."""
    edits = _marked_edits(bundled_stories()[story_id])
    rng.shuffle(edits)
    for ring in (ring for size in range(len(edits), 1, -1) for ring in permutations(edits, size)):
        pairs = list(pairwise([*ring, ring[0]]))
        if not any(error.clashes(harmless) for error, harmless in pairs):
            return [([error], [harmless]) for error, harmless in pairs]
    return []


def _marked_edits(story: Row) -> list[Edit]:
    text = story["text"]
    bounds = [(start, end) for start, end in split_sentences(text) if any(map(str.isalnum, text[start:end]))]

    def rewritten(changes: Sequence[Change]) -> dict[int, str]:
        sentences: dict[int, str] = {}
        for first, last, words in sorted(changes, reverse=True):
            index = bisect_right(bounds, first, key=lambda sentence: sentence[0]) - 1
            start, end = bounds[index]
            sentences[index] = text[start:first] + words + sentences.get(index, text[start:end])[last - start :]
        return {index: plain(sentence) for index, sentence in sorted(sentences.items())}

    edits = []
    for mark in story.get("errors", ()):
        [(index, sentence)] = rewritten([mark["change"]]).items()
        agreeing = rewritten(mark["evidence"])
        edits.append(Edit(mark["kind"], index, sentence, sentence, list(agreeing), agreeing=list(agreeing.values())))
    return edits
