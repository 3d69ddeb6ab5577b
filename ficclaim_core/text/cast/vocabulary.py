"""The words by which names and people are known, from `vocabulary.toml`."""

import tomllib
from collections import defaultdict
from importlib.resources import files

from ficclaim_core.text.lexicon import KIN, OCCUPATIONS, by_gender, words

_LISTS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))

TITLES = by_gender(**_LISTS["titles"])
GIVEN_NAMES = by_gender(**_LISTS["given_names"])
PEOPLE = dict.fromkeys(OCCUPATIONS, "") | by_gender(**_LISTS["people"]) | KIN
PARTICLES = words(_LISTS["particles"])
NOT_NAMES = words(_LISTS["not_names"])
PEOPLES = words(_LISTS["peoples"])
PLACES = frozenset(name.replace("_", " ") for name in _LISTS["places"].split())
KIND_OF_NOUN = {noun: kind for kind, nouns in _LISTS["nouns"].items() for noun in nouns.split()}

_FULL_NAMES = defaultdict(set)
for _entry in _LISTS["nicknames"].split():
    _full, _short = _entry.split(":")
    for _nickname in _short.split(","):
        _FULL_NAMES[_nickname].update(_full.split(","))


def full_names(nickname: str) -> set[str]:
    """The given names, in lower case, for which `nickname` is a usual short form."""
    return _FULL_NAMES.get(nickname.lower(), set())


def is_nickname(one: str, other: str) -> bool:
    """Whether either given name is a usual short form of the other, as Peggy is of Margaret."""
    return one.lower() in full_names(other) or other.lower() in full_names(one)
