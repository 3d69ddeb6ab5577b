"""The cast as a writer would list it: one entry for each person or place, under all its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ficclaim_core.terminal import progress
from ficclaim_core.text.cast import TITLES, Entity, find_cast
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.tagging import tag_sentence

_SPEECH = frozenset("say ask answer reply cry whisper shout remark laugh nod smile".split())
_PLACE_NAME = re.compile(r"^(?:Lake|Mount) | (?:Street|Road|Avenue|Square|Yard|Hotel|Inn|Islands?|River|Bay|Point)$")
_WHERE = frozenset("in at near into across through from toward towards up down".split())


@dataclass(eq=False)
class Member:
    name: str
    aliases: set[str]
    mentions: int
    category: str | None
    """`character`, `place`, or None where the text leaves it open."""


@dataclass
class Roster:
    members: list[Member]
    """The most mentioned first."""
    by_sentence: list[list[Member]]
    """Who or what each sentence names, or means by a pronoun."""


def find_roster(sentences: Sequence[Sentence]) -> Roster:
    tagged = [tag_sentence(sentence.text) for sentence in progress(sentences, "Finding the characters")]
    cast = find_cast(tagged, [sentence.paragraph for sentence in sentences])
    signs: dict[str, Counter[str]] = defaultdict(Counter)
    for tokens, mentions in zip(tagged, cast.mentions, strict=True):
        for mention in (mention for mention in mentions if not mention.is_pronoun):
            before = [token.lemma for token in tokens[max(0, mention.first - 2) : mention.first]]
            after = [token.lemma for token in tokens[mention.last : mention.last + 1]]
            signs[mention.entity].update(
                speaks=not _SPEECH.isdisjoint(before[-1:] + after),
                where=not _WHERE.isdisjoint(before[:1] if before[1:] == ["the"] else before[-1:]) and after != ["'s"],
                article=before[-1:] in (["the"], ["a"], ["an"]),
            )
    members = {name: _member(entity, signs[name]) for name, entity in cast.entities.items()}
    return Roster(
        sorted(members.values(), key=lambda member: -member.mentions),
        [[members[mention.entity] for mention in mentions if mention.entity in members] for mentions in cast.mentions],
    )


def _member(entity: Entity, signs: Counter[str]) -> Member:
    aliases, mentions = set(entity.forms), entity.count
    category: str | None
    if any(map(_has_title, aliases)) or (signs["speaks"] > signs["where"]):
        category = "character"
    elif entity.is_place or signs["where"] > 0.3 * mentions or any(map(_PLACE_NAME.search, aliases)):
        category = "place"
    else:
        category = "character" if entity.gender and signs["article"] < 0.2 * mentions else None
    return Member(entity.name, aliases - {entity.name}, mentions, category)


def _has_title(name: str) -> bool:
    return name.split()[0].lower() in TITLES
