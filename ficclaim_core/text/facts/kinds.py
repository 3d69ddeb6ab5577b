"""A second look at names that the analysis takes for people, but that never behave like one."""

from collections import Counter, defaultdict

from ficclaim_core.text.cast import GIVEN_NAMES, Entity, parse_name
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN
from ficclaim_core.text.facts.phrases import is_person_noun
from ficclaim_core.text.lexicon import SPEECH_VERBS, words
from ficclaim_core.text.story import Story

_BEFORE_A_PLACE = words("in near around into outside across through")
_PLAIN_TITLES = words("mr mrs miss ms dr")
_OCCASIONS = words("day night eve week festival")


def kinds_of(story: Story) -> dict[str, str]:
    """By name, one of the cast's `KINDS`."""
    signs: dict[str, Counter[str]] = defaultdict(Counter)
    for tokens, mentions in zip(story.tokens, story.cast.mentions, strict=True):
        for mention in (mention for mention in mentions if mention.is_name):
            before = tokens[mention.first - 1].lemma if mention.first else ""
            after = tokens[mention.last].lemma if mention.last < len(tokens) else ""
            earlier = tokens[mention.first - 2].lemma if before == "the" and mention.first > 1 else ""
            sign = "speaks" if {earlier, before, after} & SPEECH_VERBS else "owns" if after == "'s" else before
            signs[mention.entity]["place" if sign in _BEFORE_A_PLACE else sign] += 1
    return {name: _kind(entity, signs[name]) for name, entity in story.cast.entities.items()}


def _kind(entity: Entity, signs: Counter[str]) -> str:
    said = [word.lower() for form in entity.forms for word in form.split()]
    last = entity.name.split()[-1].lower()
    if entity.kind != "person" or signs["speaks"]:
        return entity.kind
    if last in _OCCASIONS and said[0] not in GIVEN_NAMES and said[0].rstrip(".") not in _PLAIN_TITLES:
        return "thing"
    is_titled = any(parse_name(form).titles for form in entity.forms)
    if is_titled or any(word in GIVEN_NAMES or is_person_noun(word) for word in said):
        return entity.kind
    if signs["place"] and 3 * (signs["place"] + signs["at"] + signs["from"]) >= entity.count + signs["owns"]:
        return "place"
    if 3 * signs["the"] >= 2 * entity.count and not last.endswith(("s", "or")):
        return KIND_OF_NOUN.get(last, "thing")
    return entity.kind
