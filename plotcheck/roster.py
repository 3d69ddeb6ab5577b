"""The cast as a writer would list it: one entry for each person or place, under all its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ficclaim_core.characters import TITLES, Entity, find_cast
from ficclaim_core.document import Sentence
from ficclaim_core.tagging import tag_sentence
from ficclaim_core.terminal import progress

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
    members: dict[str, Member] = {}
    for group in _groups(list(cast.entities.values())):
        member = _member(group, sum((signs[entity.name] for entity in group), Counter()))
        members |= {entity.name: member for entity in group}
    return Roster(
        sorted(dict.fromkeys(members.values()), key=lambda member: -member.mentions),
        [[members[mention.entity] for mention in mentions if mention.entity in members] for mentions in cast.mentions],
    )


def _member(group: list[Entity], signs: Counter[str]) -> Member:
    commonest = max(group, key=lambda entity: entity.count)
    aliases, mentions = {alias for entity in group for alias in entity.aliases}, sum(entity.count for entity in group)
    category: str | None
    if any(map(_title, aliases)) or (signs["speaks"] > signs["where"]):
        category = "character"
    elif commonest.is_place or signs["where"] > 0.3 * mentions or any(map(_PLACE_NAME.search, aliases)):
        category = "place"
    else:
        category = "character" if commonest.gender and signs["article"] < 0.2 * mentions else None
    return Member(commonest.name, aliases - {commonest.name}, mentions, category)


def _groups(entities: list[Entity]) -> list[list[Entity]]:
    """`Mr. Sherlock Holmes` joins `Sherlock Holmes`, and so does `Holmes` unless another Holmes competes for it."""
    groups: dict[object, list[Entity]] = defaultdict(list)
    holders: dict[str, Counter[object]] = defaultdict(Counter)
    bare = []
    for entity in entities:
        fullest = max(sorted(entity.aliases), key=lambda alias: (len(_untitled(alias)), len(alias)))
        words = _untitled(fullest)
        if len(fullest.split()) == 1:
            bare.append(entity)
            continue
        # Mrs. John Smith is not John Smith.
        key = (words, _title(fullest).startswith("mrs")) if len(words) > 1 else fullest
        groups[key].append(entity)
        for word in words:
            holders[word][key] += entity.count
    for entity in bare:
        rivals = holders[entity.name]
        owner = next((key for key, count in rivals.items() if count > 0.8 * rivals.total()), entity.name)
        groups[owner].append(entity)
    return list(groups.values())


def _title(name: str) -> str:
    first = name.split()[0].lower()
    return first if first in TITLES else ""


def _untitled(name: str) -> tuple[str, ...]:
    return tuple(word for word in name.split() if word.lower() not in TITLES)
