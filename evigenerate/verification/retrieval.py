"""Finding the passages of a user's own documents that bear on a claim."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from evigenerate.text import stems
from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.readers import read_document
from ficclaim_core.text.document import Document, Sentence

logger = logging.getLogger(__name__)

PASSAGES_PER_CLAIM = 5
WORDS_PER_CLAIM = 220
_PRONOUNS = frozenset("he she they it him her them his their its".split())


class Retriever:
    """The sentences of some documents, searched by meaning and by their rare words together."""

    def __init__(self, documents: Sequence[Document], embedder: Embedder | None = None) -> None:
        self.sentences = [sentence for document in documents for sentence in document.sentences]
        if not self.sentences:
            raise FicClaimError("The sources hold no sentence. Give a file with text in it.")
        self._embedder = embedder or Embedder()

    @classmethod
    def read(cls, paths: Sequence[Path | str]) -> "Retriever":
        documents = [read_document(path) for path in dict.fromkeys(map(Path, paths))]
        for document in documents:
            for reason in dict.fromkeys(part.reason for part in document.left_out):
                logger.warning(f"{document.file}: not searched: {reason}.")
        return cls(documents)

    def find(self, claims: Sequence[str]) -> list[list[Sentence]]:
        """For each claim, the sentences nearest to it, in reading order."""
        found = []
        for claim, vector in zip(claims, self._embedder.embed(claims), strict=True):
            scores = self._vectors @ vector + self._shared_words(claim)
            chosen: set[int] = set()
            for index in np.argsort(-scores, kind="stable")[:PASSAGES_PER_CLAIM].tolist():
                wider = chosen | self._passage(index)
                if not chosen or sum(len(self.sentences[each].text.split()) for each in wider) <= WORDS_PER_CLAIM:
                    chosen = wider
            found.append([self.sentences[index] for index in sorted(chosen)])
        return found

    def _passage(self, index: int) -> set[int]:
        """A sentence that opens on a pronoun comes with the one before, which is likely to say who is meant."""
        sentence = self.sentences[index]
        leans_back = _PRONOUNS.intersection(sentence.text.lower().split()[:4])
        follows = index > 0 and self.sentences[index - 1].span.file == sentence.span.file
        return {index - 1, index} if leans_back and follows else {index}

    def _shared_words(self, claim: str) -> np.ndarray:
        """The share of the claim's words that each sentence has, a rare word counting for more."""
        shared, total = np.zeros(len(self.sentences)), 0.0
        for stem in stems(claim):
            holders = self._holders.get(stem, [])
            rarity = math.log(1 + len(self.sentences) / (1 + len(holders)))
            shared[holders] += rarity
            total += rarity
        return shared / (total or 1)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._embedder.embed([sentence.text for sentence in self.sentences])

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, sentence in enumerate(self.sentences):
            for stem in stems(sentence.text):
                holders[stem].append(index)
        return holders
