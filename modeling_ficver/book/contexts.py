"""The words and people around each detail of a story, with the detail itself hidden."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

from ficclaim_core.text.cast import Mention
from ficclaim_core.text.details import Detail
from ficclaim_core.text.lexicon import words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import Token

NEAR_TOKENS = 7
SENTENCES_AROUND = (-3, -2, -1, 1)
EMPTY_WORDS = words("be have do say get go come make not so very just then now there here too also s t")
_BETWEEN_VALUE_AND_NOUN = words(", - and of the his her their my")


class Contexts:
    """Bags of lemmas and entities, a row for each detail. `near`, `sentence` and `around` look ever further."""

    def __init__(self, story: Story, details: Sequence[Detail]) -> None:
        self.story, self.details = story, details
        self.columns: dict[Hashable, int] = {}
        terms = [list(_terms(story, index)) for index in range(len(story))]
        by_sentence = self._rows({term: 1.0 for _, term in row} for row in terms)
        # A term that few other sentences have counts for much, which means the same in a story and in a novel.
        self.others = np.maximum(by_sentence.sum(axis=0) - 1, 1).astype(np.float32)
        gaps = [
            [
                (term, max(one.first - at, at - one.last + 1))
                for at, term in terms[one.sentence]
                if not one.first <= at < one.last or _is_compound_part(story, one, term)
            ]
            for one in details
        ]
        self.near = self._rows({term: max(gap, 1) ** -0.5 for term, gap in row if gap <= NEAR_TOKENS} for row in gaps)
        self.sentence = self._rows({term: 1.0 for term, _ in row} for row in gaps)
        self.places = np.array([one.sentence for one in details], dtype=np.int64)
        offsets = [offset for offset in SENTENCES_AROUND if abs(offset) < len(story)]
        window = sparse.diags_array(
            [1 / abs(n) for n in offsets] + [0.0], offsets=[*offsets, 0], shape=(len(story),) * 2
        )
        self.around = sparse.csr_array(window.tocsr()[self.places] @ by_sentence, dtype=np.float32)
        self.heads = np.array([self.columns.get(head_of(story.tokens[one.sentence], one), -1) for one in details])
        self.owners = np.array([self.columns.get(("entity", owner_of(story, one)), -1) for one in details])

    def by_rarity(self, bags: sparse.csr_array, power: float = 0.5) -> sparse.csr_array:
        return sparse.csr_array(bags.multiply(self.others**-power), dtype=np.float32)

    def neighbours(self, offset: int) -> np.ndarray:
        """A number for the lemma that stands `offset` tokens after each detail, or before it if negative."""
        numbers: dict[str, int] = {}
        lemmas = (token.lemma if (token := beside(self.story, one, offset)) else "" for one in self.details)
        return np.array([numbers.setdefault(lemma, len(numbers)) for lemma in lemmas])

    def _rows(self, bags: Iterable[Mapping[Hashable, float]]) -> sparse.csr_array:
        starts, columns, weights = [0], list[int](), list[float]()
        for bag in bags:
            columns += [self.columns.setdefault(term, len(self.columns)) for term in bag]
            weights += bag.values()
            starts.append(len(columns))
        shape = (len(starts) - 1, max(1, len(self.columns)))
        return sparse.csr_array((weights, columns, starts), shape=shape, dtype=np.float32)


def beside(story: Story, detail: Detail, offset: int) -> Token | None:
    tokens, position = story.tokens[detail.sentence], detail.last - 1 + offset if offset > 0 else detail.first + offset
    return tokens[position] if 0 <= position < len(tokens) else None


def mention_of(story: Story, detail: Detail) -> Mention:
    """The whole name that a detail of the slot `name` is a word of."""
    return next(m for m in story.cast.mentions[detail.sentence] if m.is_name and m.first <= detail.first < m.last)


def parts(token: Token) -> list[str]:
    """`grey-haired` speaks of grey and of hair."""
    return [token.lemma, *token.lemma.split("-")] if "-" in token.lemma else [token.lemma]


def is_content(token: Token) -> bool:
    return token.tag[:2] in ("NN", "VB", "JJ", "CD", "RB")


def content_words(tokens: Sequence[Token]) -> set[str]:
    return {part for token in tokens if is_content(token) for part in parts(token)} - EMPTY_WORDS


def _terms(story: Story, index: int) -> Iterator[tuple[int, Hashable]]:
    for position, token in enumerate(story.tokens[index]):
        if is_content(token):
            yield from ((position, part) for part in parts(token) if part and part not in EMPTY_WORDS)
    for mention in story.cast.mentions[index]:
        yield mention.first, ("entity", mention.entity)


def _is_compound_part(story: Story, detail: Detail, term: Hashable) -> bool:
    """The rest of the detail's own token is context: "floor" in "second-floor"."""
    value = story.sentences[detail.sentence].text[detail.start : detail.end].lower()
    is_compound = "-" in story.tokens[detail.sentence][detail.last - 1].text
    return is_compound and isinstance(term, str) and "-" not in term and term not in value


def head_of(tokens: Sequence[Token], detail: Detail) -> str | None:
    """The noun that the value qualifies."""
    own = tokens[detail.last - 1]
    if own.end > detail.end:
        return own.text[detail.end - own.start :].strip("-").lower().split("-")[0]
    head = None
    for token in tokens[detail.last : detail.last + 5]:
        if token.tag[:2] == "NN":
            head = token.lemma
        elif head or not (
            token.tag[:2] == "JJ" or token.tag in ("VBN", "VBG") or token.lemma in _BETWEEN_VALUE_AND_NOUN
        ):
            break
    return head


def owner_of(story: Story, detail: Detail) -> str | None:
    """Whoever was mentioned last before the value, or else first after it."""
    mentions = [m for m in story.cast.mentions[detail.sentence] if not m.first <= detail.first < m.last]
    nearest = [m for m in mentions if m.first < detail.first][::-1] or mentions
    for index in range(detail.sentence - 1, max(-1, detail.sentence - 4), -1):
        nearest = nearest or story.cast.mentions[index]
    return nearest[0].entity if nearest else None


def overlap(left: sparse.csr_array, right: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The dot product of each `left[rows[n]]` with `right[columns[n]]`, on a log scale."""
    return np.log1p(3 * left[rows].multiply(right[columns]).sum(axis=1))


def highest(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of each row's `count` highest scores, leaving out those that are not above 0."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    rows = np.broadcast_to(np.arange(len(scores))[:, None], columns.shape)
    kept = scores[rows, columns] > 0
    return rows[kept], columns[kept]
