"""A style sheet's facts: an engine's, and beside them what the story says in its own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ficclaim_core.text.cast import NARRATOR
from ficclaim_core.text.story import Story
from plotcheck.bible.facts.clauses import DOINGS, read_clauses
from plotcheck.bible.facts.owners import is_sure
from plotcheck.bible.model import BACKGROUND, DESCRIPTION, EVENTS, FAMILY, HABITS, HAS, INVOLVED
from plotcheck.engine import Fact
from plotcheck.local.facts import CATEGORIES, read_facts

# A walk-on with fewer facts than this is known by what he does, and by what is done to him.
_ENOUGH = 3
_SLIGHT = (DOINGS, INVOLVED)
# Of two that say the same, the fuller is taken first.
_TURN = {FAMILY: 1, HAS: 1, DOINGS: 2, INVOLVED: 3}
_EMPTY_WORDS = "a an the 's had has been lived lives in at on his her and man woman person fellow child place"


def sheet_facts(story: Story, given: Sequence[Fact]) -> list[Fact]:
    """In reading order. A model's notes all stay, and the patterns' facts unless they are doubtful."""
    place = {sentence.span: index for index, sentence in enumerate(story)}
    clauses = list(_clause_facts(story))
    # Where a pattern keeps a phrase's first words, a clause has all of it.
    whole = {(fact.entity, fact.span) for fact in clauses if fact.attribute not in _SLIGHT}
    nouns = Counter(token.lemma for tokens in story.tokens for token in tokens)
    dropped = {
        fact
        for fact in read_facts(story)
        if fact.attribute == BACKGROUND
        or (fact.attribute in (DESCRIPTION, HAS) and (fact.entity, fact.span) in whole)
        or _is_doubtful(story, place[fact.span], fact, nouns)
    }
    known = defaultdict(list)
    for fact in (fact for fact in given if fact not in dropped):
        known[fact.entity].append(fact)
    for fact in sorted(clauses, key=lambda fact: _TURN.get(fact.attribute, 0)):
        others = known[fact.entity]
        is_wanted = fact.attribute not in _SLIGHT or len({one.value for one in others}) < _ENOUGH
        if is_wanted and not _is_told(fact, others):
            others.append(replace(fact, attribute=EVENTS) if fact.attribute == DOINGS else fact)
    return sorted((fact for facts in known.values() for fact in facts), key=lambda fact: place.get(fact.span, -1))


def _clause_facts(story: Story) -> Iterator[Fact]:
    entities = story.cast.entities
    for index, sentence in enumerate(story):
        speaker = story.speakers[index]
        for owner, attribute, value, is_spoken in read_clauses(story, index):
            asserted_by = (speaker if speaker and speaker in entities else "dialogue") if is_spoken else "narrator"
            category = CATEGORIES.get(entities[owner].kind, "object") if owner in entities else "character"
            yield (fact := Fact(owner, attribute, value, asserted_by, sentence.span, category))
            if attribute in (EVENTS, DOINGS, BACKGROUND, HABITS):
                for other in sorted(_named_in(story, index, value) - {owner}):
                    yield replace(fact, entity=other, attribute=INVOLVED, value=f"{owner} {value}")


def _named_in(story: Story, index: int, value: str) -> set[str]:
    entities = (story.cast.entities.get(mention.entity) for mention in story.cast.mentions[index])
    said = _words(value)
    return {
        one.name for one in entities if one and one.is_character and any(_words(form) <= said for form in one.forms)
    }


def _is_doubtful(story: Story, index: int, fact: Fact, nouns: Counter[str]) -> bool:
    if fact.entity != NARRATOR and fact.entity not in story.cast.entities:
        # A thing that never comes back cannot change, and "Ann's son" may be anyone who has a name.
        is_passing = fact.entity.startswith("the ") and fact.entity.islower() and nouns[fact.entity[4:]] < 2
        return (
            is_passing or fact.value == "lead" or (fact.category == "character" and fact.value in story.cast.entities)
        )
    is_bare_garment = fact.attribute == "clothing" and " " not in fact.value.removeprefix("own ")
    if is_bare_garment or fact.attribute.startswith(f"relation to {fact.entity}'s"):
        return True
    # "Red hair." mentions nobody, and has its owner from the sentence before.
    mentions = [mention for mention in story.cast.mentions[index] if mention.entity == fact.entity]
    return bool(mentions) and not any(is_sure(story, index, mention) for mention in mentions)


def _is_told(fact: Fact, others: Sequence[Fact]) -> bool:
    """Whether its words add nothing: "a sister" beside "sister: Nuala", or "a miller" beside "occupation: miller"."""
    said = _words(fact.value) - _words(_EMPTY_WORDS)
    is_bare = fact.attribute in (FAMILY, HAS) or len(said) == 1
    rivals = [f"{other.attribute} {other.value}" for other in others if is_bare or other.span == fact.span]
    if not is_bare:
        rivals = [" ".join(rivals)]
    return not said or any(said <= _words(rival) for rival in rivals)


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w+", text.casefold()))
