"""A style sheet's facts: an engine's, and beside them what the story says in its own words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ficclaim_core.text.document import Span
from ficclaim_core.text.facts.clauses import BACKGROUND, DESCRIPTION, DOINGS, EVENTS, FAMILY, HABITS, HAS, read_clauses
from ficclaim_core.text.facts.owners import doubtful_facts
from ficclaim_core.text.story import Story
from plotcheck.bible.model import INVOLVED
from plotcheck.engine import Fact
from plotcheck.local.facts import as_fact

# A walk-on with fewer facts than this is known by what he does, and by what is done to him.
_ENOUGH = 3
_SLIGHT = (DOINGS, INVOLVED)
# Of two that say the same, the fuller is taken first.
_TURN = {FAMILY: 1, HAS: 1, DOINGS: 2, INVOLVED: 3}
_EMPTY_WORDS = "a an the 's had has been lived lives in at on his her and man woman person fellow child place"


def sheet_facts(story: Story, given: Sequence[Fact]) -> list[Fact]:
    """In reading order. A model's notes all stay, and the patterns' facts unless they are doubtful or cut short."""
    place = {sentence.span: index for index, sentence in enumerate(story)}
    clauses = list(_clause_facts(story))
    dropped = _poor_facts(story, clauses)
    known = defaultdict(list)
    for fact in given:
        if fact.is_note or (fact.span, fact.entity, fact.attribute, fact.value) not in dropped:
            known[fact.entity].append(fact)
    for fact in sorted(clauses, key=lambda fact: _TURN.get(fact.attribute, 0)):
        others = known[fact.entity]
        is_wanted = fact.attribute not in _SLIGHT or len({one.value for one in others}) < _ENOUGH
        if is_wanted and not _is_told(fact, others):
            others.append(replace(fact, attribute=EVENTS) if fact.attribute == DOINGS else fact)
    return sorted((fact for facts in known.values() for fact in facts), key=lambda fact: place.get(fact.span, -1))


def _poor_facts(story: Story, clauses: Sequence[Fact]) -> set[tuple[Span, str, str, str]]:
    # Where a pattern keeps a phrase's first words, a clause has all of it.
    whole = {(fact.entity, fact.span) for fact in clauses if fact.attribute not in _SLIGHT}
    cut_short = {
        fact
        for fact in story.facts
        if fact.attribute == BACKGROUND
        or (fact.attribute in (DESCRIPTION, HAS) and (fact.owner, story[fact.sentence].span) in whole)
    }
    return {
        (story[one.sentence].span, one.owner, one.attribute, one.value) for one in cut_short | doubtful_facts(story)
    }


def _clause_facts(story: Story) -> Iterator[Fact]:
    for clause in (clause for index in range(len(story)) for clause in read_clauses(story, index)):
        yield (fact := as_fact(story, clause))
        if fact.attribute in (EVENTS, DOINGS, BACKGROUND, HABITS):
            for other in sorted(_named_in(story, clause.sentence, fact.value) - {fact.entity}):
                yield replace(fact, entity=other, attribute=INVOLVED, value=f"{fact.entity} {fact.value}")


def _named_in(story: Story, index: int, value: str) -> set[str]:
    entities = (story.cast.entities.get(mention.entity) for mention in story.cast.mentions[index])
    said = _words(value)
    return {
        one.name for one in entities if one and one.is_character and any(_words(form) <= said for form in one.forms)
    }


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
