"""A story's details as a graph. An edge joins two values of one slot that may state the same fact."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.text.details import NUMBER, ORDINAL, Detail, slot_kinds
from ficclaim_core.text.story import Story
from modeling_ficver.book.contexts import Contexts, beside, highest, overlap
from modeling_ficver.book.sentence_features import relatedness

EDGES_PER_DETAIL = 8
# Numbers are many, and often stand bare.
EDGES_PER_NUMBER = 24
ROWS_PER_BLOCK = 512
SLOT_GROUPS = ("time", "appearance", "object", "place", "kinship", "event")
COMMON_SLOTS = (NUMBER, ORDINAL, "weekday", "month", "daytime", "period", "colour", "side", "body", "material", "kin")
# What a number measures, from the words before and after it, where # stands for the number.
UNITS = {
    unit: re.compile(pattern)
    for unit, pattern in {
        "age": r"#[- ]years?[- ]o(?:ld|f age)|# birthday|(?:aged?|age of|turn(?:ed|ing)?) #"
        r"|(?:was|is|'s|'m|'re|am|were|be|been|only|at) #(?:[.,;?!\"]| (?:and|when|then|now|years)\b)|^\"?#[.,]",
        "hour": r"# ?(?:o'clock|[ap]\.?m\b|in the (?:morning|afternoon|evening)|at night)"
        r"|(?:past|at|by|until|till|to) #(?! \w+s\b)",
        "years": r"#[- ](?:years?|winters|summers|decades?|centur)",
        "duration": r"#[- ](?:second|minute|hour|day|night|week|month)",
        "money": r"[£$€] ?#"
        r"|# (?:pound|dollar|euro|guinea|shilling|crown|quid|buck|cent|pence|rupee|franc|mark|credit|grand)",
        "measure": r"#[- ](?:mile|kilo|met|f[eo]+t|inch|yard|acre|ton|league|degree|per ?cent|stone|litre|gallon)",
        "label": r"(?:number|no\.|room|flat|platform|deck|ward|cell|level|page|bay|gate) #|#[- ](?:floor|storey)",
        "times": r"# (?:times?|of (?:them|us|you))\b",
    }.items()
}
NODE_FEATURES = len(SLOT_GROUPS) + len(COMMON_SLOTS) + len(UNITS) + 16
CONTEXT_FEATURES = 33
VALUE_FEATURES = 9


@dataclass
class DetailGraph:
    details: Sequence[Detail]
    nodes: np.ndarray
    """(details, NODE_FEATURES)"""
    edges: np.ndarray
    """(2, edges): the earlier detail and the later."""
    contexts: np.ndarray
    """(edges, CONTEXT_FEATURES): how alike the two settings are, with both values hidden."""
    values: np.ndarray
    """(edges, VALUE_FEATURES): how the two values compare. The first column says whether they are equal."""


def detail_graph(story: Story, details: Sequence[Detail], embedder: Embedder) -> DetailGraph | None:
    """None if no two sentences fill one slot."""
    if not details:
        return None
    contexts = Contexts(story, details)
    vectors = _Vectors(contexts, embedder)
    units = np.array(
        [[unit in found for unit in UNITS] for found in (units_of(story, one) for one in details)], dtype=np.float32
    )
    edges = np.unique(np.sort(np.concatenate(list(_candidates(contexts, vectors, units)), axis=1), axis=0), axis=1)
    if not edges.shape[1]:
        return None
    return DetailGraph(
        details,
        _node_features(contexts, units),
        edges,
        _context_features(contexts, vectors, units, *edges),
        _value_features(contexts, vectors, *edges),
    )


class _Vectors:
    """The contexts by meaning, since a fact is seldom restated in the same words."""

    def __init__(self, contexts: Contexts, embedder: Embedder) -> None:
        lemmas = {column: term for term, column in contexts.columns.items() if isinstance(term, str)}
        # The last row stays zero, for the details that have no head.
        self.words = np.zeros((contexts.near.shape[1] + 1, embedder.embed(["word"]).shape[1]), dtype=np.float32)
        self.words[list(lemmas)] = embedder.embed([*lemmas.values(), "word"])[:-1]
        self.related = relatedness(self.words[:-1])
        centred = np.where(self.words.any(axis=1, keepdims=True), self.words - self.words.mean(axis=0), 0)[:-1]
        self.near, self.wide = (
            _unit(contexts.by_rarity(bags, 0.25) @ centred)
            for bags in (contexts.near, contexts.sentence + contexts.around)
        )
        texts = [contexts.story.sentences[one.sentence].text for one in contexts.details]
        self.sentences = embedder.embed(texts)
        self.values = embedder.embed([one.value for one in contexts.details])


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _candidates(contexts: Contexts, vectors: _Vectors, units: np.ndarray) -> Iterator[np.ndarray]:
    by_slot = defaultdict(list)
    for number, detail in enumerate(contexts.details):
        by_slot[detail.slot].append(number)
    bags = sparse.csr_array(2 * contexts.near + contexts.sentence + 0.4 * contexts.around)
    rare, meanings = contexts.by_rarity(bags), np.hstack([vectors.near, vectors.wide, vectors.sentences, 0.8 * units])
    for slot, numbers in by_slot.items():
        members, count = np.array(numbers), EDGES_PER_NUMBER if slot == NUMBER else EDGES_PER_DETAIL
        columns, column_meanings = bags[members].T.tocsr(), meanings[members].T
        for rows in np.split(members, range(ROWS_PER_BLOCK, len(members), ROWS_PER_BLOCK)):
            scores = 3 + np.log1p((rare[rows] @ columns).toarray()) + meanings[rows] @ column_meanings
            gaps = np.abs(contexts.places[rows, None] - contexts.places[members])
            # Neighbours share their surroundings without sharing a fact.
            found = highest((scores - 1.5 * (gaps <= 3)) * (gaps > 0), count)
            yield np.stack([rows[found[0]], members[found[1]]])


def units_of(story: Story, detail: Detail) -> set[str]:
    if detail.slot not in (NUMBER, ORDINAL):
        return set()
    text = story.sentences[detail.sentence].text.replace("#", "")
    shown = f"{text[max(0, detail.start - 20) : detail.start]}#{text[detail.end : detail.end + 20]}".lower()
    return {unit for unit, pattern in UNITS.items() if pattern.search(shown)}


def _node_features(contexts: Contexts, units: np.ndarray) -> np.ndarray:
    story, rows, kinds = contexts.story, [], slot_kinds()
    for number, detail in enumerate(contexts.details):
        tokens = story.tokens[detail.sentence]
        before = tokens[max(0, detail.first - 3) : detail.first]
        after, size = beside(story, detail, 1), _size(detail)
        rows.append(
            [
                *(kinds[detail.slot] == group for group in SLOT_GROUPS),
                *(detail.slot == slot for slot in COMMON_SLOTS),
                story.spoken[detail.sentence][detail.first],
                any(token.lemma in ("the", "that", "those") for token in before),
                any(token.lemma in ("a", "an") for token in before),
                any(token.tag in ("PRP$", "POS") for token in before),
                any(token.lemma in ("another", "other", "next", "last", "new", "more", "every") for token in before),
                any(
                    token.lemma in ("about", "nearly", "almost", "or", "like", "than", "not", "if") for token in before
                ),
                bool(before) and before[-1].tag == "IN",
                after is None or not after.text[0].isalnum(),
                after is not None and after.lemma in ("later", "or", "more", "other"),
                contexts.heads[number] >= 0,
                tokens[detail.first].tag[:2] == "NN",
                np.log1p(len(tokens)) / 3,
                min(np.log1p(size), 8) / 4,
                0 < size <= 2,
                1000 < size < 2200 and size % 100 > 0,
                tokens[detail.first].text[0].isdigit(),
            ]
        )
    return np.hstack([np.array(rows, dtype=np.float32), units])


def _size(detail: Detail) -> float:
    digits = re.match(r"\d+", detail.value) if detail.slot in (NUMBER, ORDINAL) else None
    return float(digits[0][:15]) if digits else 0.0


def _context_features(
    contexts: Contexts, vectors: _Vectors, units: np.ndarray, earlier: np.ndarray, later: np.ndarray
) -> np.ndarray:
    def same(numbers: np.ndarray) -> np.ndarray:
        return (numbers[earlier] == numbers[later]) & (numbers[earlier] >= 0)

    def cosine(rows: np.ndarray) -> np.ndarray:
        blocks = pairwise([*range(0, len(earlier), 8192), len(earlier)])
        return np.concatenate([(rows[earlier[a:b]] * rows[later[a:b]]).sum(axis=1) for a, b in blocks])

    def both_ways(left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
        return overlap(left, right, earlier, later) + overlap(left, right, later, earlier)

    def rivals(numbers: np.ndarray) -> np.ndarray:
        """With two "eyes" in a book, both are likely one person's. With two hundred, they are not."""
        keys = list(zip((detail.slot for detail in contexts.details), numbers.tolist(), strict=True))
        counts = Counter(keys)
        return np.array([counts[key] for key in keys])[earlier]

    near, sentence, around, rare = contexts.near, contexts.sentence, contexts.around, contexts.by_rarity
    is_entity = np.array([not isinstance(term, str) for term in contexts.columns] or [False], dtype=np.float32)
    people, related = sparse.csr_array(sentence.multiply(is_entity)), rare(near, 0.25) @ vectors.related
    left, right = ([same(contexts.neighbours(sign * step)) for step in (1, 2, 3)] for sign in (-1, 1))
    head_rows = np.flatnonzero(contexts.heads >= 0)
    heads = sparse.csr_array((np.ones(len(head_rows)), (head_rows, contexts.heads[head_rows])), shape=near.shape)
    paragraphs = np.array([contexts.story.sentences[index].paragraph for index in contexts.places])
    gap = contexts.places[later] - contexts.places[earlier]
    columns = [
        *(overlap(rare(bags, power), bags, earlier, later) for bags in (near, sentence) for power in (0.5, 1)),
        overlap(rare(around), around, earlier, later),
        both_ways(rare(near), sentence) / 2,
        both_ways(rare(near), around) / 2,
        both_ways(rare(sentence), around) / 2,
        both_ways(rare(heads), sentence + around) / 2,
        both_ways(related, rare(sentence, 0.25)) / 2,
        overlap(people, people, earlier, later),
        overlap(rare(people), people + around, later, earlier),
        *(2 * cosine(rows) for rows in (vectors.near, vectors.wide, vectors.sentences, vectors.words[contexts.heads])),
        same(contexts.heads),
        same(contexts.heads) * 2 / np.sqrt(rivals(contexts.heads)),
        same(contexts.owners),
        same(contexts.owners) * 2 / np.sqrt(rivals(contexts.owners)),
        (contexts.owners[earlier] >= 0) & (contexts.owners[later] >= 0) & ~same(contexts.owners),
        left[0],
        left[0] & left[1],
        right[0],
        right[0] & right[1],
        (sum(left) + sum(right)) / 3,
        (units[earlier] * units[later]).sum(axis=1),
        np.abs(units[earlier] - units[later]).sum(axis=1) / 2,
        np.log(rivals(np.zeros(len(contexts.details)))) / 4,
        np.log(np.minimum(gap, 400)) / 3,
        gap <= 3,
        gap <= 12,
        same(paragraphs),
    ]
    return np.stack(columns, axis=1).astype(np.float32)


def _value_features(contexts: Contexts, vectors: _Vectors, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    places, places_by_head = defaultdict(list), Counter[tuple[str, str, int]]()
    for detail, head in zip(contexts.details, contexts.heads.tolist(), strict=True):
        places[detail.slot, detail.value].append(detail.sentence)
        places_by_head[detail.slot, detail.value, head] += 1
    where = {key: np.array(indices) for key, indices in places.items()}
    rows = []
    for one, other in zip(earlier.tolist(), later.tolist(), strict=True):
        first, second = contexts.details[one], contexts.details[other]
        own = [where[detail.slot, detail.value] for detail in (first, second)]
        gap = min(np.abs(own[0] - second.sentence).min(), np.abs(own[1] - first.sentence).min())
        repeats = sorted(
            places_by_head[detail.slot, detail.value, contexts.heads[number]] if contexts.heads[number] >= 0 else 1
            for detail, number in ((first, one), (second, other))
        )
        rows.append(
            [
                first.value == second.value,
                min(abs(np.log1p(_size(first)) - np.log1p(_size(second))), 3),
                abs(_size(first) - _size(second)) == 1,
                gap == 0,
                gap <= 4,
                np.log(min(map(len, own))) / 2,
                np.log(repeats[0]),
                np.log(repeats[1]),
                2 * vectors.values[one] @ vectors.values[other],
            ]
        )
    return np.array(rows, dtype=np.float32)
