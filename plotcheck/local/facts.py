"""The facts of the analysed story, as an engine hands them to the bible."""

from collections.abc import Sequence

from ficclaim_core.text.cast import NARRATOR
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.story import Story
from plotcheck.engine import Fact

CATEGORIES = {
    "person": "character",
    "animal": "character",
    "family": "character",
    "place": "place",
    "business": "place",
}
# The least confidence in a fact's owner. In speech it rests on the speaker too, who is less often right.
_LEAST_NARRATED, _LEAST_SPOKEN = 0.45, 0.7


def read_facts(sentences: Sequence[Sentence]) -> list[Fact]:
    """In reading order. "The man" may be another man in each chapter, so what is said of him is left out."""
    story, facts = Story.of(sentences), []
    entities = story.cast.entities
    for fact in story.facts:
        entity, (owner, owns, _) = entities.get(fact.owner), fact.owner.partition("'s ")
        is_known = entity or owner == NARRATOR or owner in entities or (fact.is_thing and not owns)
        if is_known and fact.confidence >= (_LEAST_SPOKEN if fact.is_spoken else _LEAST_NARRATED):
            category = CATEGORIES.get(entity.kind, "object") if entity else "object" if fact.is_thing else "character"
            speaker = story.speakers[fact.sentence]
            asserted_by = (speaker if speaker in entities or story[fact.sentence].speaker else None) or "dialogue"
            span = story[fact.sentence].span
            facts.append(
                Fact(
                    fact.owner,
                    fact.attribute,
                    fact.value,
                    asserted_by if fact.is_spoken else "narrator",
                    span,
                    category,
                )
            )
    return facts
