"""Eyes and hair that change colour, families that change size, and relatives who change name."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ficclaim_core.text.cast import parse_name
from ficclaim_core.text.facts import StoryFact
from plotcheck.local.rules.clash import Clash, Reading, capitalised

_SAME_COLOUR = {
    **dict.fromkeys(("gray", "silver"), "grey"),
    **dict.fromkeys(("blonde", "golden"), "blond"),
    **dict.fromkeys(("auburn", "ginger"), "red"),
    **dict.fromkeys(("hazel", "amber"), "brown"),
    "violet": "blue",
}
_DISTINCT_COLOURS = ("blue", "green", "brown", "grey", "black", "red", "blond", "white")
# Eyes redden and hair greys without anyone's slip.
_PASSING_COLOURS = {"eye colour": ("red", "white"), "hair colour": ("grey", "white")}
_RECOLOURED = re.compile(
    r"\b(?:dye[ds]?|dyeing|bleach\w*|wig|henna|contact lens\w*|contacts|turned \w+ (?:eyes|hair))\b"
)
_FAMILY_CHANGES = re.compile(r"\b(?:born|birth|bore|died|killed|adopt\w+|baby)\b")
_YEARS_LATER = re.compile(r"\byears (?:later|passed|went)\b")
_REMARRIES = re.compile(r"\b(?:(?:re)?married|divorc\w+|widow\w*|(?:first|second|new|late) (?:wife|husband)|step\w+)\b")
_SHADES = re.compile(r"^(?:pale|dark|light|deep|bright) ")
_RELATIVES = ("sons", "daughters", "brothers", "sisters", "children")


def colours(reading: Reading) -> Iterator[Clash]:
    for facts in reading.narrated(*_PASSING_COLOURS):
        first, seen = None, set()
        for fact in facts:
            word = _SHADES.sub("", fact.value)
            colour = _SAME_COLOUR.get(word, word)
            if colour in _PASSING_COLOURS[fact.attribute] or colour in seen or colour not in _DISTINCT_COLOURS:
                continue
            seen.add(colour)
            if first is None:
                first = fact
            elif seen != {"black", "brown"} and not reading.says(
                _RECOLOURED, first.sentence, fact.sentence, first.owner
            ):
                yield _changed(first, fact, "appearance", (fact.value, first.value))


def counts(reading: Reading) -> Iterator[Clash]:
    """ "Her two sisters" may be two of five, but "had two sisters" is the whole number."""
    for noun in _RELATIVES:
        some = {facts[0].owner: facts for facts in reading.narrated(f"{noun} mentioned")}
        for total, *others in reading.narrated(f"number of {noun}"):
            wrong = [fact for fact in others if fact.value != total.value]
            wrong += [fact for fact in some.get(total.owner, ()) if int(fact.value) > int(total.value)]
            for fact in sorted(fact for fact in wrong if fact.sentence > total.sentence)[:1]:
                since = (total.sentence + 1, fact.sentence)
                if not reading.says(_FAMILY_CHANGES, *since, about=total.owner) and not reading.says(
                    _YEARS_LATER, *since
                ):
                    yield _changed(total, fact, "number")


def renamed_relatives(reading: Reading) -> Iterator[Clash]:
    for facts in reading.narrated("wife", "husband", "mother", "father"):
        for one, other in pairwise(facts):
            # "Mrs. Hale" may well be Anna.
            names = [parse_name(fact.value) for fact in (one, other)]
            may_be_one = set(names[0].words) & set(names[1].words) or bool(names[0].titles) != bool(names[1].titles)
            if not may_be_one and not reading.says(_REMARRIES, one.sentence, other.sentence, one.owner):
                yield _changed(one, other, "name", (other.value, one.value))
                break


def _changed(one: StoryFact, other: StoryFact, kind: str, mend: tuple[str, str] | None = None) -> Clash:
    why = f"{capitalised(one.owner)}'s {one.attribute} is {one.value} earlier and {other.value} here."
    return Clash(one.sentence, other.sentence, kind, why, mend)
