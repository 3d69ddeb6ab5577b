"""Finding the passages of a user's own documents that bear on a claim."""

import logging
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from evigenerate.text import leans_back, stems
from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.readers import read_document
from ficclaim_core.text.document import Document, Span
from ficclaim_core.text.lexicon import words
from ficclaim_core.text.story import Story

logger = logging.getLogger(__name__)

_REPLACED = words("he she him his her")
_GLOSSED = words("i me my you your")


@dataclass(frozen=True)
class RetrievalConfig:
    """Chosen on StorySumm's validation stories.

    Args:
        sentences: How many of the nearest sentences are read for a fact.
        words: The most words in them and their neighbours.
        pronoun_confidence: How sure the story's analysis must be of a pronoun to put a name in its place.
        support_bar: Where there is no UNCERTAIN, the probability that every fact must pass.
    """

    sentences: int = 7
    words: int = 210
    pronoun_confidence: float = 0.7
    support_bar: float = 0.93


FOR_AN_LLM = RetrievalConfig(sentences=60, words=950, support_bar=0.5)
"""An LLM reads more at once, and says UNKNOWN by itself."""


class SourcePassage(NamedTuple):
    span: Span
    text: str
    """What models read: the sentence, with who is meant in place of its pronouns."""


class Retriever:
    """The sentences of some documents, searched by meaning and by their rare words together.

    Args:
        documents: What to search.
        config: How much is read for each fact.
        embedder: The sentence encoder.
    """

    def __init__(
        self, documents: Sequence[Document], config: RetrievalConfig | None = None, embedder: Embedder | None = None
    ) -> None:
        self.config, self._embedder = config or RetrievalConfig(), embedder or Embedder()
        self._stories = [Story(document.sentences) for document in documents if document.sentences]
        if not self._stories:
            raise FicClaimError("The sources hold no sentence. Give a file with text in it.")

    @classmethod
    def read(cls, paths: Sequence[Path | str], config: RetrievalConfig | None = None) -> Self:
        documents = [read_document(path) for path in dict.fromkeys(map(Path, paths))]
        for document in documents:
            for reason in dict.fromkeys(part.reason for part in document.left_out):
                logger.warning(f"{document.file}: not searched: {reason}.")
        return cls(documents, config)

    @cached_property
    def passages(self) -> list[SourcePassage]:
        return [
            SourcePassage(sentence.span, _with_names(story, index, self.config.pronoun_confidence))
            for story in self._stories
            for index, sentence in enumerate(story)
        ]

    def find(self, facts: Sequence[str]) -> list[list[int]]:
        """For each fact, the indices of the nearest `passages`, with their neighbours while there is room, in order."""
        found = []
        for fact, vector in zip(facts, self._embedder.embed(facts), strict=True):
            scores = self._vectors @ vector + self._shared_words(fact)
            nearest = np.argsort(-scores, kind="stable")[: self.config.sentences].tolist()
            wanted = [self._with(index, -1 if leans_back(self.passages[index].text) else 0) for index in nearest]
            wanted += [self._with(index, step) for index in nearest for step in (1, -1)]
            chosen = wanted[0]
            for more in wanted:
                if sum(len(self.passages[index].text.split()) for index in chosen | more) <= self.config.words:
                    chosen = chosen | more
            found.append(sorted(chosen))
        return found

    def _with(self, index: int, step: int) -> set[int]:
        """A sentence and its neighbour in the same file."""
        other = min(max(index + step, 0), len(self.passages) - 1)
        return {index, other} if self.passages[other].span.file == self.passages[index].span.file else {index}

    def _shared_words(self, fact: str) -> np.ndarray:
        """The share of the fact's words that each sentence has, a rare word counting for more."""
        shared, total = np.zeros(len(self.passages)), 0.0
        for stem in sorted(stems(fact)):
            holders = self._holders.get(stem, [])
            rarity = math.log(1 + len(self.passages) / (1 + len(holders)))
            shared[holders] += rarity
            total += rarity
        return shared / (total or 1)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self._embedder.embed([passage.text for passage in self.passages])

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for index, passage in enumerate(self.passages):
            for stem in stems(passage.text):
                holders[stem].append(index)
        return holders


def _with_names(story: Story, index: int, least_confidence: float) -> str:
    """Each person's first pronoun in a sentence gives way to the name. After "I" or "you" it goes in brackets."""
    text, tokens = story[index].text, story.tokens[index]
    firsts = {mention.entity: mention for mention in sorted(story.cast.mentions[index], reverse=True)}
    for name, mention in sorted(firsts.items(), key=lambda item: -item[1].first):
        token = tokens[mention.first]
        if not mention.is_pronoun or mention.confidence < least_confidence:
            continue
        if token.text.lower() in _REPLACED:
            following = tokens[mention.last : mention.last + 1]
            owns = token.tag == "PRP$" and any(each.tag[:2] in ("NN", "JJ", "CD") for each in following)
            text = text[: token.start] + name + "'s" * owns + text[token.end :]
        elif token.text.lower() in _GLOSSED and text[token.end :].startswith(" "):
            text = f"{text[: token.end]} ({name}){text[token.end :]}"
    return text
