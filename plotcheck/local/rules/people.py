"""Eyes and hair that change colour, families that change size, and the dead who walk."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ficclaim_core.text.cast import NARRATOR
from plotcheck.local.rules.clash import Clash, Reading, possessive

_SAME_COLOUR = {
    **dict.fromkeys(("gray", "silver"), "grey"),
    **dict.fromkeys(("blonde", "golden"), "blond"),
    **dict.fromkeys(("auburn", "ginger"), "red"),
    **dict.fromkeys(("hazel", "amber"), "brown"),
    "violet": "blue",
}
# Eyes redden and hair greys without anyone's slip.
_PASSING_COLOURS = {"eye colour": ("red", "white"), "hair colour": ("grey", "white")}
_RECOLOURED = re.compile(
    r"\b(?:dye[ds]?|dyeing|bleach\w*|wig|henna|contact lens\w*|contacts|turned \w+ (?:eyes|hair))\b"
)
_FAMILY_CHANGES = re.compile(r"\b(?:born|birth|bore|died|killed|adopt\w+|baby)\b")
_YEARS_LATER = re.compile(r"\byears (?:later|passed|went)\b")
_NOT_REALLY_DEAD = re.compile(
    r"\b(?:ghosts?|spirit|phantom|spectre|apparition|dream\w*|remember\w*|recall\w*|memor(?:y|ies)|flashback|"
    r"alive|reviv\w+|resurrect\w+|to life|faked?|surviv\w+|heaven|afterlife|recording|video|letter|diary|"
    r"(?:years?|months?|weeks?|days?) (?:ago|before|earlier)|before @\d+ (?:died|'s death)|used to|once)\b"
)
_ACTS = re.compile(
    r"(?<!'s )(?<!of )@(?P<who>\d+) (?:\w+ly )?(?:said|says|asked|asks|replied|answered|shouted|whispered|laughed|"
    r"smiled|grinned|nodded|waved|waves|walked|walks|ran|came|entered|arrived|sat|stood|poured|opened|knocked|handed|"
    r"shrugged|stepped|carried|brought|joined|drove|rowed|cooked|ate|drank)\b"
)
# Someone who goes on acting this often is being told of in retrospect, or has a namesake.
MOST_ACTS_OF_A_SLIP = 3
FLASHBACK_REACH = 5


def colours(reading: Reading) -> Iterator[Clash]:
    for statements in reading.narrated(*_PASSING_COLOURS):
        first, seen = None, set()
        for statement in statements:
            colour = _SAME_COLOUR.get(statement.value, statement.value)
            if colour in _PASSING_COLOURS[statement.attribute] or colour in seen:
                continue
            seen.add(colour)
            if first is None:
                first = statement
            elif seen != {"black", "brown"} and not reading.says(
                _RECOLOURED, first.index, statement.index, first.entity
            ):
                why = (
                    f"{possessive(first.entity)} {first.attribute} is {first.value} earlier and {statement.value} here."
                )
                yield Clash(first.index, statement.index, "appearance", why, (statement.value, first.value))


def counts(reading: Reading) -> Iterator[Clash]:
    for statements in reading.narrated("son count", "daughter count", "brother count", "sister count", "child count"):
        # "Her two sisters" may be two of five, but "had two sisters" is the whole number.
        total = next((statement for statement in statements if "'s" not in statement.words), None)
        for statement in statements:
            if total is None or statement.index <= total.index or statement.value == total.value:
                continue
            text = reading.outlines[statement.index].text
            is_whole = "'s" not in statement.words or f"all {statement.words}" in text
            too_many = int(statement.value) > int(total.value)
            since = (total.index + 1, statement.index)
            has_changed = reading.says(_FAMILY_CHANGES, *since, about=total.entity) or reading.says(
                _YEARS_LATER, *since
            )
            if (is_whole or too_many) and not has_changed:
                why = (
                    f"{possessive(total.entity)} {total.attribute} is {total.value} earlier and {statement.value} here."
                )
                yield Clash(total.index, statement.index, "number", why)
                break


def walking_dead(reading: Reading) -> Iterator[Clash]:
    acts = defaultdict(list)
    for outline in reading.outlines:
        for match in _ACTS.finditer(outline.text):
            if not outline.is_unsure and not outline.is_spoken(match) and " had " not in outline.text[: match.start()]:
                acts[outline.who(match)].append(outline.index)
    for death, *_ in reading.narrated("death"):
        after = [index for index in acts[death.entity] if index > death.index]
        if death.entity == NARRATOR or not 0 < len(after) <= MOST_ACTS_OF_A_SLIP:
            continue
        is_named = any(m.entity == death.entity and not m.is_pronoun for m in reading.story.cast.mentions[after[0]])
        if is_named and not reading.says(
            _NOT_REALLY_DEAD, max(death.index + 1, after[0] - FLASHBACK_REACH), after[0] + 2
        ):
            yield Clash(death.index, after[0], "presence", f"{death.entity} acts here, but has died earlier.")
