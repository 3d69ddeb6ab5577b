"""What a finding says of a model's suspect: the thing, its two values, and the fix."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ficclaim_core.text.cast import TITLES
from ficclaim_core.text.details import CAPITALISED_SLOTS, NAME, NUMBER, ORDINAL, Detail, slot_kinds
from ficclaim_core.text.story import Story
from modeling_ficver.book.contexts import beside, content_words, head_of, mention_of, owner_of
from modeling_ficver.book.detail_graph import units_of
from modeling_ficver.book.sentence_features import ATTRIBUTE_WORDS
from plotcheck.inputs.canon import is_canon
from plotcheck.local.rules.clash import capitalised

_TOPICS = {
    "appearance": "how someone looks",
    "name": "what someone or something is called",
    "kinship": "how people are related, or who someone is",
    "number": "a number or an age",
    "time": "when something happens, or how long it takes",
    "place": "where something is or happens",
    "object": "what an object is like, or what became of it",
    "presence": "who is alive or present",
    "knowledge": "what someone knows or can do",
    "event": "what happened",
}
_SLOT_NAMES = {
    ORDINAL: "number",
    "weekday": "day",
    "daytime": "time of day",
    "period": "length of time",
    "body": "part of the body",
    "jewel": "piece of jewellery",
    "tool": "object",
    "furniture": "piece of furniture",
    "nation": "nationality or language",
    "compass": "direction",
    "level": "position",
    "land": "place",
    "building": "place",
    "kin": "relationship",
    "seniority": "order of birth",
}
_UNIT_NAMES = {
    "age": ("age", "number"),
    "years": ("number of years", "time"),
    "duration": ("length of time", "time"),
    "money": ("sum", "number"),
    "measure": ("measurement", "number"),
    "hour": ("hour", "time"),
}
_LOOKS = frozenset().union(*(ATTRIBUTE_WORDS[name] for name in ("hair", "face", "limb", "clothes")))


class Explanation(NamedTuple):
    kind: str
    text: str
    suggestion: str | None = None


def explain_values(story: Story, doubtful: Detail, other: Detail) -> Explanation:
    """Such as: Owen's age is “twenty-six” earlier, and “thirty-one” here."""
    subject, kind = _subject(story, doubtful, other)
    wrong, right = _words(story, doubtful), _words(story, other)
    right = right if doubtful.slot in CAPITALISED_SLOTS else right.lower()
    where = "in your notes" if is_canon(story[other.sentence]) else "earlier" if other < doubtful else "later"
    text = f"{capitalised(subject)} is “{right}” {where}, and “{wrong}” here."
    tags = {story.tokens[one.sentence][one.last - 1].tag.endswith("S") for one in (doubtful, other)}
    fits = len(tags) == 1 or doubtful.slot == NUMBER
    return Explanation(kind, text, replaced(story[doubtful.sentence].span.quote, wrong, right) if fits else None)


def explain_names(story: Story, doubtful: Detail, other: Detail, counts: tuple[int, int]) -> Explanation:
    """Such as "Owen's surname is Pruitt 3 times, and Prentice here." `counts` are the two words' uses."""
    wrong, right, entity = doubtful.value, other.value, story.cast.entities[mention_of(story, other).entity]
    uses = f"{right} {_times(counts[1])}, and {wrong} {'here' if counts[0] == 1 else _times(counts[0])}"
    text = f"{wrong} seems to stand for {right}: the story has {uses}."
    for side, part in ((-1, "surname"), (1, "first name")):
        partners = {_partner(story, detail, side) for detail in (doubtful, other)}
        if len(partners) == 1 and (partner := partners.pop()):
            is_full_name = entity.kind == "person" and partner.lower() not in TITLES and partner[-1] != "."
            text = f"{partner}'s {part} is {uses}." if is_full_name else text
    suggestion = replaced(story[doubtful.sentence].span.quote, wrong, right, everywhere=True)
    return Explanation("place" if entity.kind == "place" else "name", text, suggestion)


def explain_sentences(story: Story, passage: int, evidence: int, guess: str, details: Sequence[Detail]) -> Explanation:
    """For a pair that was judged whole. `details` are those of both sentences, and `guess` is the judge's kind."""
    sides = [[one for one in details if one.sentence == index and one.slot != NAME] for index in (passage, evidence)]
    values = [{(one.slot, one.value) for one in side} for side in sides]
    own = [[one for one in side if (one.slot, one.value) not in values[1 - n]] for n, side in enumerate(sides)]
    clashes = [(one, other) for one in own[0] for other in own[1] if one.slot == other.slot]
    alike = [pair for pair in clashes if len({head_of(story.tokens[one.sentence], one) for one in pair}) == 1]
    measured = [(one, other) for one, other in alike if units_of(story, one) & units_of(story, other)]
    if len(best := measured or alike or clashes) == 1:
        return explain_values(story, *best[0])
    words = content_words(story.tokens[passage]) | content_words(story.tokens[evidence])
    is_of_a_thing = words.isdisjoint(_LOOKS | ATTRIBUTE_WORDS["build"] | ATTRIBUTE_WORDS["age"])
    kind = "object" if guess == "appearance" and is_of_a_thing else guess
    return Explanation(kind, f"These sentences seem to disagree about {_TOPICS[kind]}.")


def replaced(quote: str, wrong: str, right: str, everywhere: bool = False) -> str | None:
    """`quote` with `right` for `wrong`, and its "a" or "an" mended. None if it is not clear which words are meant."""
    pattern = re.compile(rf"(?:\b(an?)( ))?(?<!\w)({re.escape(wrong)})(?!\w)", 0 if everywhere else re.IGNORECASE)

    def mended(match: re.Match[str]) -> str:
        word = right if everywhere else capitalised(right) if match[3][0].isupper() else right
        article = match[1] and match[1][0] + "n" * bool(re.match(r"(?i)[aeiu]|o(?!ne)", word)) + match[2]
        return (article or "") + word

    text, count = pattern.subn(mended, quote)
    return text if count == 1 or (count and everywhere) else None


def _subject(story: Story, doubtful: Detail, other: Detail) -> tuple[str, str]:
    """What the two values are of, and the kind of slip. An owner is named only if both sentences point to one."""
    pair, slot = (doubtful, other), doubtful.slot
    heads, owners = {head_of(story.tokens[one.sentence], one) for one in pair}, {owner_of(story, one) for one in pair}
    head = next(iter(heads)) if len(heads) == 1 else None
    owner = next(iter(owners)) if len(owners) == 1 else None
    units = units_of(story, doubtful) & units_of(story, other)
    if unit := next((unit for unit in _UNIT_NAMES if unit in units), None):
        name, kind = _UNIT_NAMES[unit]
        return f"{owner}'s age" if owner and unit == "age" else f"the {name}", kind
    if all(re.fullmatch(r"(?:1\d|20)\d\d", _words(story, one)) for one in pair):
        return "the year", "time"
    name, kind = _SLOT_NAMES.get(slot, slot), slot_kinds()[slot]
    things = {head} if head else content_words(story.tokens[doubtful.sentence]) | heads
    if slot in ("colour", "side") and _LOOKS.isdisjoint(things):
        kind = "object" if slot == "colour" else "place"
    if head and slot in (NUMBER, "colour", "side", "material"):
        following = story.tokens[other.sentence][other.last :]
        noun = next((token.text for token in following if token.lemma == head), None)
        whose = "" if slot == NUMBER else f"{owner}'s " if owner and kind == "appearance" else "the "
        name += f" of {whose}{noun}" if noun else ""
    return f"the {name}", kind


def _partner(story: Story, detail: Detail, side: int) -> str | None:
    mention, token = mention_of(story, detail), beside(story, detail, side)
    return token.text if token and mention.first <= detail.first + side < mention.last else None


def _words(story: Story, detail: Detail) -> str:
    return story[detail.sentence].text[detail.start : detail.end]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
