"""The facts of the analysed story, as an engine hands them to the bible."""

from collections.abc import Sequence

from ficclaim_core.text.cast import NARRATOR
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.facts import StoryFact
from ficclaim_core.text.story import Story
from plotcheck.engine import Fact

_CATEGORIES = {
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
    story = Story.of(sentences)
    return [as_fact(story, fact) for fact in story.facts if _has_known_owner(story, fact)]


def as_fact(story: Story, fact: StoryFact) -> Fact:
    entities, sentence, speaker = story.cast.entities, story[fact.sentence], story.speakers[fact.sentence]
    kind = entities[fact.owner].kind if fact.owner in entities else "thing" if fact.is_thing else "person"
    named = speaker if speaker in entities or sentence.speaker else None
    asserted_by = (named or "dialogue") if fact.is_spoken else "narrator"
    return Fact(fact.owner, fact.attribute, fact.value, asserted_by, sentence.span, _CATEGORIES.get(kind, "object"))


def _has_known_owner(story: Story, fact: StoryFact) -> bool:
    entities, (owner, owns, _) = story.cast.entities, fact.owner.partition("'s ")
    is_known = fact.owner in entities or owner in entities or owner == NARRATOR or (fact.is_thing and not owns)
    return is_known and fact.confidence >= (_LEAST_SPOKEN if fact.is_spoken else _LEAST_NARRATED)
