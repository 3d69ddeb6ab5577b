"""What a story says of its people, places and things. `Story.facts` has the values that patterns find.

The style sheet also reads `clauses` for whole phrases, `times`, and `owners` and `kinds`, which doubt the cast.
"""

from typing import TYPE_CHECKING

from ficclaim_core.text.facts.belongings import read_belongings
from ficclaim_core.text.facts.descriptions import read_descriptions
from ficclaim_core.text.facts.outline import Outline, StoryFact
from ficclaim_core.text.facts.people import read_people

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story

__all__ = ["Outline", "StoryFact", "find_facts"]


def find_facts(story: "Story") -> list[StoryFact]:
    """In reading order. Wishes, questions and denials state nothing."""
    found = [*read_people(story), *read_descriptions(story), *read_belongings(story)]
    # "Lived in Sligo" need not stand twice.
    placed = {(fact.sentence, fact.owner) for fact in found if fact.attribute in ("home", "origin")}
    found = [fact for fact in found if fact.attribute != "background" or (fact.sentence, fact.owner) not in placed]
    distinct = {(fact.sentence, fact.owner, fact.attribute, fact.value): fact for fact in found}
    return sorted(distinct.values(), key=lambda fact: fact.sentence)
