"""Names that a reader might take for each other, and a writer might have."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations

from ficclaim_core.text.cast import GIVEN_NAMES, Entity, parse_name
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN
from ficclaim_core.text.lexicon import unaccented
from ficclaim_core.text.tagging import is_common_word

_SHORTEST_WORD = 4
_ENDINGS = ("s", "an", "er", "ic", "ish", "ism", "man", "men")
_LEAST_LIKENESS = 0.8
# A list of everyone who is called John helps nobody.
_LARGEST_GROUP = 6


def find_look_alikes(entities: Sequence[Entity]) -> dict[str, list[str]]:
    """For each name, those that are spelt nearly the same, or that give the same first name another surname."""
    bearers: dict[str, set[str]] = defaultdict(set)
    surnames: dict[str, set[str]] = defaultdict(set)
    for entity in entities:
        for words in (parse_name(form).words for form in entity.forms):
            for word in words:
                if len(word) >= _SHORTEST_WORD and word.lower() not in KIND_OF_NOUN:
                    bearers[word.lower()].add(entity.name)
            is_full_name = len(words) > 1 and entity.kind == "person"
            if is_full_name and (words[0].lower() in GIVEN_NAMES or not is_common_word(words[0])):
                surnames[words[0]].add(entity.name)
    pairs = [pair for names in surnames.values() if len(names) <= _LARGEST_GROUP for pair in combinations(names, 2)]
    # Only words that are equal but for a letter or two are compared, which keeps a long cast quick.
    by_remnant = defaultdict(set)
    for word in bearers:
        for remnant in _remnants(word):
            by_remnant[remnant].add(word)
    groups = (sorted(words, key=lambda word: (len(word), word)) for words in by_remnant.values())
    for one, other in {pair for group in groups for pair in combinations(group, 2)}:
        if _are_alike(one, other):
            pairs += [(name, rival) for name in bearers[one] for rival in bearers[other] if name != rival]
    alike: dict[str, set[str]] = {entity.name: set() for entity in entities}
    for one, other in pairs:
        alike[one].add(other)
        alike[other].add(one)
    return {name: sorted(others) for name, others in alike.items()}


def _are_alike(one: str, other: str) -> bool:
    """Not if one is made from the other, as Nantucketer is, or if both are plain words, as Whale and Wales are."""
    is_derived = other.startswith(one.rstrip("aeiouy")) and other.endswith(_ENDINGS) and len(other) > len(one)
    are_plain = all(is_common_word(word) and word not in GIVEN_NAMES for word in (one, other))
    likeness = SequenceMatcher(None, unaccented(one), unaccented(other)).ratio()
    return not is_derived and not are_plain and likeness >= _LEAST_LIKENESS - 0.05 * (one[0] == other[0])


def _remnants(word: str) -> set[str]:
    found = {unaccented(word)[:30]}
    for _ in range(1 if len(word) < 6 else 2):
        found |= {whole[:place] + whole[place + 1 :] for whole in found for place in range(len(whole))}
    return found
