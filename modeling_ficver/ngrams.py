"""A sentence's words as hashed n-grams. A frozen embedding keeps its meaning, and loses most of its grammar."""

import zlib
from collections.abc import Sequence

from ficclaim_core.text.lexicon import NEGATIVES
from ficclaim_core.text.tagging import FINITE, Token

_OPEN_CLASSES = ("NN", "VB", "JJ", "CD", "PRP")
_AUXILIARIES = frozenset(("be", "have", "do"))
# The few features of a whole sentence would be lost among its many n-grams.
SUMMARY_WEIGHT = 4
# The neighbours of a negation that are read in order.
BEFORE, AFTER = 3, 4


def ngram_ids(tokens: Sequence[Token], buckets: int) -> list[int]:
    """Runs of up to two words, runs of up to four with tags for content words, and the first negation's context."""
    words = [token.text.lower() for token in tokens]
    shapes = [
        token.tag if token.tag.startswith(_OPEN_CLASSES) and token.lemma not in _AUXILIARIES else word
        for token, word in zip(tokens, words, strict=True)
    ]
    runs = {
        " ".join(items[first : first + size])
        for items, longest in ((["<", *words, ">"], 2), (["<", *shapes, ">"], 4))
        for size in range(1, longest + 1)
        for first in range(len(items) - size + 1)
    }
    features = [*runs, *_negation_context(tokens, words, shapes)]
    return sorted(zlib.crc32(feature.encode(errors="replace")) % buckets for feature in features)


def _negation_context(tokens: Sequence[Token], words: list[str], shapes: list[str]) -> list[str]:
    """What tells a planted negation from an author's own: its clause, its neighbours and the sentence's register."""
    places = [place for place, token in enumerate(tokens) if token.lemma in NEGATIVES]
    if not places:
        return []
    at = places[0]
    sides = {f"{'left' if place < at else 'right'} {shape}" for place, shape in enumerate(shapes) if place != at}
    views = ([token.lemma for token in tokens], shapes, [token.tag for token in tokens])
    windows = [(["<"] * BEFORE + view + [">"] * (AFTER + 1))[at:] for view in views]
    near = {
        f"near {step - BEFORE} {' '.join(window[step : step + size])}"
        for window in windows
        for step in range(BEFORE + 1 + AFTER)
        for size in (1, 2)
    }
    is_speech, apostrophes = '"' in words, sum("'" in word for word in words)
    summary = [
        f"speech {is_speech}",
        f"speech {is_speech} apostrophes {min(3, apostrophes)}",
        f"negations {len(places)}",
        f"verbs before {min(3, sum(token.tag in FINITE for token in tokens[:at]))}",
        f"commas before {min(2, words[:at].count(','))}",
        f"words before {min(12, at)}",
        f"words after {min(16, len(words) - at) // 2}",
    ]
    return [*near, *(f"{words[at]} | {each}" for each in [*sides, *summary * SUMMARY_WEIGHT])]
