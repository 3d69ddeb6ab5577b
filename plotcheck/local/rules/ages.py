"""Ages, years and lengths of time that do not add up."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ficclaim_core.text.facts import StoryFact
from ficclaim_core.text.facts.outline import NUMBER, YEAR, number_value
from plotcheck.local.rules.clash import Clash, Reading, capitalised

YEARS_PASS = re.compile(rf"(?<!\w)years?\b(?! old| of age|-old)|\b(?:decades?|birthdays?|grew up|{YEAR})")
_YEARS_ON = re.compile(rf"\b(?P<years>{NUMBER}) years (?:later|passed|went by|had passed|afterwards)\b")
_IN_YEAR = re.compile(rf"\b(?:in|of) (?P<year>{YEAR})")
_AGO = (
    re.compile(rf"\b(?P<years>{NUMBER}) years ago , in (?:\w+ (?:of )?)?(?P<year>{YEAR})"),
    re.compile(rf"\bin (?P<year>{YEAR}) , (?P<years>{NUMBER}) years ago\b"),
)
_LATER_IN = (
    re.compile(rf"\b(?P<years>{NUMBER}) years (?:later|afterwards) , in (?P<year>{YEAR})"),
    re.compile(rf"\bin (?P<year>{YEAR}) , (?P<years>{NUMBER}) years (?:later|afterwards)\b"),
)
_ANY_YEAR = re.compile(rf"\b{YEAR}")
_FOR_YEARS = re.compile(rf"^ha(?:d|s|ve) .*\bfor (?P<years>{NUMBER}) years$")
# "Ten years later" counts from a year that was stated at most so many sentences before.
_YEAR_REACH = 12


def changing_ages(reading: Reading) -> Iterator[Clash]:
    for facts in reading.narrated("age"):
        for one, other in pairwise(facts):
            growth, name = int(other.value) - int(one.value), capitalised(one.owner)
            passing = reading.matching(YEARS_PASS, one.sentence + 1, other.sentence)
            step = _YEARS_ON.search(reading.outlines[passing[0]].text) if len(passing) == 1 else None
            # Whoever tells a story is one age in the telling and another in the tale.
            is_teller = one.owner == reading.story.narrators[one.sentence]
            if step and growth >= 0 and abs(growth - (years := number_value(step["years"]))) > 1:
                why = (
                    f"{name} is {one.value}, and so about {int(one.value) + years} after "
                    f"{years} years, not {other.value}."
                )
                yield Clash(one.sentence, other.sentence, "number", why)
            elif _tense(reading, one) == _tense(reading, other) and (
                (growth < 0 and not (is_teller and passing)) or (growth > 1 and not passing)
            ):
                yield Clash(
                    one.sentence, other.sentence, "number", f"{name} is {one.value} earlier and {other.value} here."
                )


def ages_and_years(reading: Reading) -> Iterator[Clash]:
    """An age in a stated year must fit the year of birth."""
    births = {facts[0].owner: facts[0] for facts in reading.narrated("year of birth")}
    for facts in reading.narrated("age", "age at the time"):
        for fact in facts:
            years, birth = _IN_YEAR.findall(reading.outlines[fact.sentence].text), births.get(fact.owner)
            if birth and len(years) == 1 and not 0 <= (due := int(years[0]) - int(birth.value)) - int(fact.value) <= 1:
                why = f"Born in {birth.value}, {fact.owner} would be about {due} in {years[0]}, not {fact.value}."
                yield _between(birth, fact, "time", why)


def age_gaps(reading: Reading) -> Iterator[Clash]:
    """Someone who is six years older than another must be so by their ages too."""
    ages = {facts[0].owner: facts[0] for facts in reading.narrated("age") if len({fact.value for fact in facts}) == 1}
    gaps = {fact.attribute for fact in reading.story.facts if fact.attribute.startswith("years ")}
    for gap, *_ in reading.narrated(*gaps):
        _, direction, _, name = gap.attribute.split(" ", 3)
        one, other = ages.get(gap.owner), ages.get(name)
        if one and other and not _years_pass(reading, one, other):
            found = (int(one.value) - int(other.value)) * (1 if direction == "older" else -1)
            if abs(found - int(gap.value)) > 1:
                why = (
                    f"{capitalised(gap.owner)} is {one.value} and {name} is {other.value}, so "
                    f"not {gap.value} years {direction}."
                )
                yield _between(max(one, other), gap, "number", why)


def lifetimes(reading: Reading) -> Iterator[Clash]:
    """Nobody has worked somewhere for longer than they have lived."""
    ages = {facts[0].owner: max(facts, key=lambda fact: int(fact.value)) for facts in reading.narrated("age")}
    for facts in reading.narrated("background"):
        for fact in facts:
            span, age = _FOR_YEARS.match(fact.value), ages.get(fact.owner)
            if span and age and number_value(span["years"]) > int(age.value):
                first, last = sorted((age.sentence, fact.sentence))
                if not reading.says(YEARS_PASS, first + 1, last - 1):
                    yield _between(age, fact, "time", f"{capitalised(fact.owner)} is {age.value}, but {fact.value}.")


def counted_years(reading: Reading) -> Iterator[Clash]:
    """ "Ten years ago, in 1990" fixes the present year, and "ten years later, in 1990" counts from the last one."""
    present: tuple[int, int] | None = None
    for index in reading.matching(_ANY_YEAR, 0, len(reading.outlines)):
        text = reading.outlines[index].text
        if ago := next(filter(None, (pattern.search(text) for pattern in _AGO)), None):
            year = int(ago["year"]) + number_value(ago["years"])
            if present and abs(year - present[1]) > 1 and not reading.says(_YEARS_ON, present[0], index):
                why = f"This makes the present year {year}, and the earlier passage makes it {present[1]}."
                yield Clash(present[0], index, "time", why)
            present = present or (index, year)
        elif later := next(filter(None, (pattern.search(text) for pattern in _LATER_IN)), None):
            dated = reading.matching(YEARS_PASS, index - _YEAR_REACH, index - 1)
            starts = _IN_YEAR.findall(reading.outlines[dated[0]].text) if len(dated) == 1 else []
            years = number_value(later["years"])
            if (
                len(starts) == 1
                and len(_ANY_YEAR.findall(text)) == 1
                and abs(int(starts[0]) + years - int(later["year"])) > 1
            ):
                due = int(starts[0]) + years
                why = f"{years} years after {starts[0]} is {due}, not {later['year']}."
                yield Clash(dated[0], index, "time", why, (later["year"], str(due)))


def _tense(reading: Reading, fact: StoryFact) -> bool:
    return not {"is", "am"}.isdisjoint(reading.outlines[fact.sentence].words)


def _years_pass(reading: Reading, one: StoryFact, other: StoryFact) -> bool:
    first, last = sorted((one.sentence, other.sentence))
    return any(
        "older" not in (text := reading.outlines[n].text) and "younger" not in text
        for n in reading.matching(YEARS_PASS, first + 1, last)
    )


def _between(one: StoryFact, other: StoryFact, kind: str, why: str) -> Clash:
    return Clash(min(one.sentence, other.sentence), max(one.sentence, other.sentence), kind, why)
