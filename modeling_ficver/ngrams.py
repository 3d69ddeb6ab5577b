"""A sentence's words as hashed n-grams. A frozen embedding keeps its meaning, and loses most of its grammar."""

import zlib
from collections.abc import Sequence

from ficclaim_core.text.tagging import Token

_OPEN_CLASSES = ("NN", "VB", "JJ", "CD", "PRP")
_AUXILIARIES = frozenset(("be", "have", "do"))


def ngram_ids(tokens: Sequence[Token], buckets: int) -> list[int]:
    """Runs of up to two words, and of up to four with each content word replaced by its tag."""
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
    return sorted(zlib.crc32(run.encode(errors="replace")) % buckets for run in runs)
