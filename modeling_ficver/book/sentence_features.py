"""Cheap signs that two sentences speak of the same fact."""

import tomllib
from collections.abc import Hashable, Iterable, Sequence
from importlib.resources import files

import numpy as np
from scipy import sparse

from ficclaim_core.models.embedding import Embedder, nearest
from ficclaim_core.text.lexicon import NEGATIONS, words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import Token
from modeling_ficver.book.contexts import content_words, parts

ATTRIBUTE_WORDS = {
    attribute: words(listed)
    for attribute, listed in tomllib.loads(files(__package__).joinpath("attributes.toml").read_text("utf-8")).items()
}
ATTRIBUTES = (*ATTRIBUTE_WORDS, "number", "name", "negation")
PAIR_FEATURES = 10
SHAPE_FEATURES = len(ATTRIBUTES) + 6
RELATED_WORDS = 10
UNRELATED_BELOW = 0.45
NEARBY_SENTENCES = 10


class SentenceFeatures:
    """Overlaps are weighted by how few other sentences share them, which means the same in a story and a novel."""

    def __init__(self, story: Story, embedder: Embedder) -> None:
        indices = range(len(story))
        attributes = list(map(_attributes, story.tokens))
        entities = [{mention.entity for mention in mentions} for mentions in story.cast.mentions]
        self.words, vocabulary = incidence(list(map(content_words, story.tokens)))
        self.word_vectors = embedder.embed([*map(str, vocabulary), "word"])[:-1]
        self.embeddings = embedder.embed([sentence.text for sentence in story.sentences])
        self.shapes = np.array([_shape(story, index, attributes[index]) for index in indices], dtype=np.float32)

        nouns = incidence([{token.lemma for token in row if token.tag in ("NN", "NNS")} for row in story.tokens])[0]
        people = incidence(entities)[0]
        classes = incidence(attributes)[0]
        traits = incidence(
            [
                {(entity, attribute) for entity in entities[index] for attribute in attributes[index]}
                for index in indices
            ]
        )[0]
        rare_words = _by_rarity(self.words, 0.25)
        self._overlaps = [
            (_by_rarity(self.words, 0.5), self.words),
            (_by_rarity(nouns, 1.0), nouns),
            (nouns, nouns),
            (rare_words @ relatedness(self.word_vectors), rare_words),
            (_by_rarity(people, 0.5), people),
            (people, people),
            (_by_rarity(classes, 0.5), classes),
            (_by_rarity(traits, 0.5), traits),
        ]

    def __len__(self) -> int:
        return len(self.embeddings)

    def of_pairs(self, first: int, last: int) -> np.ndarray:
        """For sentences `first` up to `last`, against every sentence before `last`: (later, earlier, feature)."""
        overlaps = [np.log1p((left[first:last] @ right[:last].T).toarray()) for left, right in self._overlaps]
        distance = np.arange(first, last)[:, None] - np.arange(last)
        # Neighbours share a topic without sharing a fact. In a very short text, everything is a neighbour.
        nearby = np.clip(1 - distance / min(NEARBY_SENTENCES, len(self) / 5), 0, 1).astype(np.float32)
        return np.stack([self.embeddings[first:last] @ self.embeddings[:last].T, *overlaps, nearby], axis=-1)


def _attributes(tokens: Sequence[Token]) -> set[str]:
    lemmas = {part for token in tokens for part in parts(token)}
    found = {attribute for attribute, listed in ATTRIBUTE_WORDS.items() if not listed.isdisjoint(lemmas)}
    if any((token.tag == "CD" and token.lemma != "one") or token.lemma in ("both", "dozen") for token in tokens):
        found.add("number")
    if any(token.tag == "NNP" for token in tokens):
        found.add("name")
    if any(token.lemma in NEGATIONS or token.lemma == "without" for token in tokens):
        found.add("negation")
    return found


def _shape(story: Story, index: int, attributes: set[str]) -> list[float]:
    tags = [token.tag[:2] for token in story.tokens[index]]
    return [
        *(attribute in attributes for attribute in ATTRIBUTES),
        np.log1p(len(tags)) / 2,
        np.log1p(tags.count("JJ")),
        np.log1p(tags.count("NN")),
        np.log1p(len({mention.entity for mention in story.cast.mentions[index]})),
        sum(story.spoken[index]) / max(1, len(tags)),
        "?" in story.sentences[index].text,
    ]


def incidence(sets: Sequence[Iterable[Hashable]]) -> tuple[sparse.csr_array, list[Hashable]]:
    """A row for each set and a column for each member."""
    columns: dict[Hashable, int] = {}
    cells = [
        (row, columns.setdefault(member, len(columns)))
        for row, members in enumerate(sets)
        for member in sorted(members, key=str)
    ]
    places = np.array(cells, dtype=np.int32).reshape(-1, 2).T
    ones = np.ones(len(cells), dtype=np.float32)
    return sparse.csr_array((ones, tuple(places)), shape=(len(sets), len(columns))), list(columns)


def _by_rarity(incidence: sparse.csr_array, power: float) -> sparse.csr_array:
    others = np.maximum(incidence.sum(axis=0) - 1, 1)
    return sparse.csr_array(incidence.multiply(others**-power), dtype=np.float32)


def relatedness(vectors: np.ndarray) -> sparse.csr_array:
    """How near each word is to its nearest other words: `cousin` to `sister`, `moonlit` to `sun`."""
    neighbours = nearest(vectors, vectors, RELATED_WORDS + 1)[:, 1:]
    strength = np.zeros(neighbours.shape, dtype=np.float32)
    for rank, column in enumerate(neighbours.T):
        strength[:, rank] = 4 * np.maximum((vectors * vectors[column]).sum(axis=1) - UNRELATED_BELOW, 0)
    rows = np.repeat(np.arange(len(vectors)), neighbours.shape[1])
    related = sparse.csr_array((strength.ravel(), (rows, neighbours.ravel())), shape=(len(vectors),) * 2)
    related.eliminate_zeros()
    return related
