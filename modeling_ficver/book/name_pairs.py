"""Pairs of name words of which the rarer may stand where the other belongs, with what the whole book says of them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import DamerauLevenshtein
from scipy import sparse

from ficclaim_core.text.cast import TITLES, is_nickname
from ficclaim_core.text.details import Detail
from ficclaim_core.text.lexicon import FEMALE, KIN, MALE, by_gender, words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import is_common_word
from modeling_ficver.book.contexts import Contexts, beside, highest, mention_of
from modeling_ficver.book.sentence_features import incidence

# So many uses of a word stand for all of them, which keeps the work in step with the book's length.
SAMPLED_USES = 6
REACHES = (2, 8, 30)
WORD_FEATURES = 34
PAIR_FEATURES = 2 * WORD_FEATURES + 65

_PRONOUNS = by_gender("he him his", "she her")
_SPEECH = words("say ask answer reply cry whisper shout tell add mutter snap")
_NAMING = words("call name christen introduce know sign nickname born née alias")
_CHANGE = words("name marry maiden née alias married call nickname spell pronounce")
# Endings that make another word of a name on purpose: a plural, a pet name, a people, a woman's form.
_ENDING = re.compile(r"(?:e?s|ie|e?y|i?an?s?|ish|ese|ic|o|i|m[ae]n)$")


@dataclass
class NamePairs:
    uses: dict[str, list[Detail]]
    pairs: list[tuple[Detail, Detail]]
    """A use of the rarer word, and the use of the other that is most like it."""
    features: np.ndarray
    """(pairs, PAIR_FEATURES)"""


def name_pairs(story: Story, names: Sequence[Detail]) -> NamePairs | None:
    """`names` are the story's details of the slot `name`. None if no two are worth comparing."""
    uses = defaultdict(list)
    for detail in names:
        uses[detail.value].append(detail)
    # The commonest first, so that a word is only ever held against those before it.
    known = [_Word(story, found) for found in sorted(uses.values(), key=lambda found: (-len(found), found[0]))]
    if len(known) < 2:
        return None
    likeness = _Likeness(story, known)
    pairs, rows = [], []
    for number, word in enumerate(known[1:], start=1):
        if word.is_family(uses):
            continue
        for other, pair, measures in likeness.candidates(number):
            pairs.append(pair)
            between = (value for part in (_spelling, _placing, _handover, _sharing) for value in part(word, other))
            rows.append([*word.features, *other.features, *measures, *between, np.log(len(known)) / 3])
    return NamePairs(dict(uses), pairs, np.array(rows, dtype=np.float32)) if rows else None


class _Word:
    """One word of a name, and how the book uses it."""

    def __init__(self, story: Story, uses: list[Detail]) -> None:
        self.story, self.uses, self.text = story, uses, uses[0].value
        self.mentions = [mention_of(story, use) for use in uses]
        self.places = np.array([use.sentence for use in uses])
        self.longest_absence = int(np.diff(self.places).max(initial=0))
        self.entity = story.cast.entities[Counter(m.entity for m in self.mentions).most_common(1)[0][0]]
        self.partners = Counter(
            (side, token.text)
            for use, mention in zip(uses, self.mentions, strict=True)
            for side in (-1, 1)
            if mention.first <= use.first + side < mention.last and (token := beside(story, use, side))
        )

    def is_family(self, names: Container[str]) -> bool:
        """As "the Bennets" and "the Miss Lucases" are."""
        is_plural = any(self.text.endswith(end) and self.text.removesuffix(end) in names for end in ("s", "es"))
        before = (self.story.tokens[use.sentence][: use.first][-2:] for use in self.uses)
        return is_plural and any(token.lemma == "the" for tokens in before for token in tokens)

    @cached_property
    def named_partners(self) -> dict[int, dict[str, int]]:
        """On each side, its partners that are not titles."""
        names = {key: count for key, count in self.partners.items() if key[1].lower().rstrip(".") not in TITLES}
        return {side: {name: count for (at, name), count in names.items() if at == side} for side in (-1, 1)}

    @cached_property
    def gender(self) -> float:
        """From 1 for "he" to -1 for "she", by the pronouns that follow."""
        votes = Counter[str]()
        for use in self.uses[:40]:
            following = self.story.tokens[use.sentence][use.last :]
            following += self.story.tokens[min(use.sentence + 1, len(self.story) - 1)][:3]
            votes[next((_PRONOUNS[token.lemma] for token in following if token.lemma in _PRONOUNS), "")] += 1
        votes[self.entity.gender or ""] += 1
        return (votes[MALE] - votes[FEMALE]) / (votes[MALE] + votes[FEMALE] + 1)

    @cached_property
    def roles(self) -> np.ndarray:
        """The share of its uses that are of each sort."""
        return np.mean([self._role(number) for number in range(min(len(self.uses), 60))], axis=0)

    @cached_property
    def introduction(self) -> list[bool]:
        """Whether its first use introduces it, or takes it as known."""
        return self._role(0)[:8]

    @cached_property
    def features(self) -> list[float]:
        return [
            np.log(min(len(self.uses), 60)) / 2,
            len(self.uses) == 1,
            np.log(min(self.entity.count, 60)) / 2,
            np.log1p(min(self.places[-1] - self.places[0], 1000)) / 4,
            self.places[0] / len(self.story),
            self.places[-1] / len(self.story),
            self.entity.kind == "person",
            self.entity.kind == "place",
            is_common_word(self.text),
            abs(self.gender),
            *self.roles,
            *self.introduction,
        ]

    def _role(self, number: int) -> list[bool]:
        use, mention = self.uses[number], self.mentions[number]
        tokens = self.story.tokens[use.sentence]
        before, after = tokens[max(0, mention.first - 3) : mention.first][::-1], tokens[mention.last : mention.last + 2]
        last, following = (before[0] if before else None), (after[0] if after else None)
        is_spoken, is_possessive = (
            self.story.spoken[use.sentence][use.first],
            bool(following and following.tag == "POS"),
        )
        is_set_off = (not last or not last.text[0].isalnum()) and (not following or not following.text[0].isalnum())
        nouns = [token for token in before[:2] if token.tag == "NN" or token.lemma in KIN]
        return [
            any(token.lemma in _NAMING for token in before),
            bool(nouns) and bool(last and (last in nouns or last.text == ",")),
            len(after) == 2 and after[0].text == "," and after[1].tag in ("DT", "WP", "PRP$", "NNP"),
            bool(following and following.lemma in ("of", "from", "at", "in", "who", "be")),
            mention.last - mention.first == 1,
            is_spoken,
            not is_spoken and bool(following and following.tag[:2] == "VB"),
            any(token.lemma in _SPEECH for token in before[:1] + after[:1]),
            is_spoken and is_set_off,
            is_possessive,
            bool(last and last.lemma in ("in", "at", "from", "to", "near", "on")),
            bool(last and last.lemma in ("the", "a", "an")),
            use.first > mention.first,
            use.last < mention.last,
            any(token.lemma in ("and", "or") for token in before[:1] + after[:1]),
            any(token.lemma in _CHANGE for token in tokens),
        ]


class _Likeness:
    """Finds, for a word, the commoner ones that are spelt like it, share its partner, or stand in like sentences."""

    def __init__(self, story: Story, known: list[_Word]) -> None:
        self.known = known
        self.starts = np.cumsum([0, *(len(word.uses) for word in known)])
        self.contexts = contexts = Contexts(story, [use for word in known for use in word.uses])
        bags = (contexts.near, contexts.sentence, sparse.csr_array(contexts.sentence + contexts.around))
        self.bags = [(contexts.by_rarity(bag), bag.T.tocsr()) for bag in bags]
        texts = [word.text.lower() for word in known]
        self.spelling = process.cdist(texts, texts, scorer=fuzz.ratio, dtype=np.uint8)
        sides = [
            {(side, token.text) for side in (-1, 1) if (token := beside(story, use, side))} for use in contexts.details
        ]
        both = incidence([*(word.partners for word in known), *sides])[0]
        partners = both[: len(known)]
        # (uses, words): whether the use stands beside one of the word's partners.
        self.shares_partner = (both[len(known) :] @ partners.T).astype(bool).toarray()
        self.partners = (partners.multiply(1 / np.maximum(partners.sum(axis=0) - 1, 1)) @ partners.T).tocsr()
        owners = np.repeat(np.arange(len(known)), np.diff(self.starts))
        members = sparse.csr_array((np.ones(len(owners), dtype=np.float32), (owners, np.arange(len(owners)))))
        self.company = _cosines(contexts.by_rarity((members @ bags[1]).sqrt(), 0.25))
        self.frames = _cosines(incidence([_frames(word) for word in known])[0])

    def candidates(self, number: int) -> Iterator[tuple[_Word, tuple[Detail, Detail], list[float]]]:
        end, word = self.starts[number], self.known[number]
        own = end + np.unique(np.linspace(0, len(word.uses) - 1, SAMPLED_USES).astype(int))
        gaps = np.abs(self.contexts.places[own, None] - self.contexts.places[:end])
        overlaps = [np.log1p(3 * (rare[own] @ columns).toarray()[:, :end]) * (gaps > 3) for rare, columns in self.bags]
        nearness = (gaps > 0) / np.sqrt(1 + gaps)
        best = [np.maximum.reduceat(table, self.starts[:number], axis=1) for table in (*overlaps, nearness)]
        presence = np.add.reduceat(nearness**2, self.starts[:number], axis=1).mean(axis=0)
        partners, spelling = self.partners[[number]].toarray()[0, :number], self.spelling[number, :number] / 100
        company, frames = self.company[number, :number], self.frames[number, :number]
        alike = (best[0] + best[1]).mean(axis=0)
        ways = ((presence, 9), (alike, 8), (partners, 5), (spelling - 0.55, 4), (company, 4), (frames, 3))
        others = np.unique(np.concatenate([highest(scores[None], count)[1] for scores, count in ways]))
        means = [table.mean(axis=0) for table in best]
        columns = [
            *(column for table, mean in zip(best, means, strict=True) for column in (table.max(axis=0), mean)),
            *(mean - mean.max() for mean in means),
            *(scores / max(scores.max(), 1e-6) for scores in (presence, company)),
            *(np.minimum(scores, 2) for scores in (presence, partners, company, frames)),
        ]
        measures = np.stack(columns, axis=1)[others]
        fits = overlaps[0] + 3 * nearness - 9 * (gaps == 0) + 2 * self.shares_partner[:end, number]
        for other, row_of_measures in zip(others.tolist(), measures.tolist(), strict=True):
            first, last = self.starts[other : other + 2]
            fit = fits[:, first:last] + 2 * self.shares_partner[own, other, None]
            row, column = divmod(fit.argmax(), last - first)
            if gaps[row, first + column]:
                uses = self.contexts.details[own[row]], self.contexts.details[first + column]
                yield self.known[other], uses, row_of_measures


def _frames(word: _Word) -> set[Hashable]:
    return {(side, token.lemma) for use in word.uses for side in (-1, 1) if (token := beside(word.story, use, side))}


def _cosines(rows: sparse.csr_array) -> np.ndarray:
    unit = sparse.csr_array(rows.multiply(1 / np.maximum(np.sqrt(rows.power(2).sum(axis=1)), 1e-6)[:, None]))
    return (unit @ unit.T).toarray()


def _spelling(word: _Word, other: _Word) -> list[float]:
    one, two = word.text.lower(), other.text.lower()
    return [
        max(0, fuzz.ratio(one, two) - 50) / 25,
        DamerauLevenshtein.distance(one, two) == 1,
        one[0] == two[0],
        _sound(one) == _sound(two),
        bool({one, _ENDING.sub("", one)} & {two, _ENDING.sub("", two)}),
        is_nickname(word.text, other.text) or is_nickname(other.text, word.text),
        min(len(one), len(two), 8) / 4,
    ]


@lru_cache(maxsize=4096)
def _sound(name: str) -> str:
    """The consonants, roughly as heard: Katherine and Catharine share them, Morton and Norton do not."""
    spelled = name.replace("ph", "f").replace("ck", "k").translate(str.maketrans("czv", "ksf"))
    return spelled[0] + re.sub(r"(.)\1+", r"\1", re.sub("[aeiouyh]", "", spelled[1:]))


def _placing(word: _Word, other: _Word) -> list[float]:
    after = other.places.searchsorted(word.places)
    sides = [np.abs(other.places.take(at, mode="clip") - word.places) for at in (after - 1, after)]
    gaps, shared = np.minimum(*sides), word.partners.keys() & other.partners.keys()
    inside = after[-1] - after[0]
    return [
        gaps.min() == 0,
        *(np.count_nonzero(gaps <= reach) / len(gaps) for reach in REACHES),
        np.count_nonzero(np.maximum(*sides) <= REACHES[-1]) / len(gaps),
        word.places[0] > other.places[-1] or word.places[-1] < other.places[0],
        np.log1p(inside) / 2,
        any(side < 0 for side, _ in shared),
        any(side > 0 for side, _ in shared),
        sum(count for partner, count in word.partners.items() if partner not in shared) / len(word.uses),
        word.entity.kind == other.entity.kind,
        word.entity is other.entity,
        word.gender * other.gender,
        np.abs(word.roles - other.roles).sum() / 3,
    ]


def _handover(word: _Word, other: _Word) -> list[float]:
    """Whether one word stops where the other starts, as it does when a name is changed half-way."""
    first, second = sorted((word, other), key=lambda one: one.places[0])
    is_second = np.argsort(np.concatenate([first.places, second.places]), kind="stable") >= len(first.places)
    turns, fewer = int(np.count_nonzero(is_second[1:] != is_second[:-1])), np.log(min(len(word.uses), 30))
    pause = second.places[0] - first.places[first.places <= second.places[0]][-1]
    longest_own = max(word.longest_absence, other.longest_absence)
    return [
        first is word,
        np.log(min(turns, 20)) / 2,
        (turns == 1) * fewer,
        (turns == 2) * fewer,
        np.log1p(pause) / 4,
        max(-3, min(3, math.log((pause + 10) / (longest_own + 10)))) / 2,
        np.log(len(word.uses) / len(other.uses)) / 3,
        *second.introduction,
    ]


def _sharing(word: _Word, other: _Word) -> list[float]:
    """Of a first name, and then of a surname, that stands beside both words. A shared title says far less."""
    features = []
    for side in (-1, 1):
        own = [one.named_partners[side] for one in (word, other)]
        shared = own[0].keys() & own[1].keys()
        counts = [sum(names[name] for name in shared) for names in own]
        features += [
            min(len(shared), 2),
            bool(shared) and own[0].keys() == own[1].keys(),
            np.log1p(min(counts)),
            *(count / len(one.uses) for count, one in zip(counts, (word, other), strict=True)),
        ]
    return features
