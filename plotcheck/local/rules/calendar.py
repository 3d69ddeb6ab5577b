"""Dates and weekdays that do not add up."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from ficclaim_core.text.facts.outline import NUMBER, Outline, number_value
from ficclaim_core.text.lexicon import MONTHS, ORDINALS, WEEKDAYS, any_of
from plotcheck.local.rules.ages import YEARS_PASS
from plotcheck.local.rules.clash import Clash, Reading

WEEKDAY, MONTH = any_of(WEEKDAYS), any_of(MONTHS)
_DAY = rf"(?P<day>\d{{1,2}}(?:st|nd|rd|th)?|{'|'.join(ORDINALS)})(?![\w:-])"
_WEEKDAY_FIRST = rf"\b(?P<weekday>{WEEKDAY}) (?:(?:morning|afternoon|evening|night) )?(?:, )?(?:the )?"
_YEAR = r"(?: ,)?(?: (?P<year>\d{4}))?"
_DATES = (
    re.compile(rf"{_WEEKDAY_FIRST}(?P<month>{MONTH}) (?:the )?{_DAY}{_YEAR}"),
    re.compile(rf"{_WEEKDAY_FIRST}{_DAY} (?:of )?(?P<month>{MONTH}){_YEAR}"),
)
_TODAY = re.compile(rf"(?:^|\b(?:it was|it is|today is|today was|that) (?:a )?|^on )(?P<weekday>{WEEKDAY})\b")
_DAYS_ON = re.compile(
    rf"\b(?:(?:the )?(?:next|following) (?:day|morning)|(?P<days>{NUMBER}) days later)"
    rf" (?:, |was |, on |being )(?:a )?(?P<weekday>{WEEKDAY})\b"
)
_DAYS_PASS = re.compile(rf"\b(?:days?|weeks?|months?|years?|next morning|tomorrow|{WEEKDAY})\b")
WEEKDAY_REACH = 40
DAYS_IN_A_SEASON = 100


def dates(reading: Reading) -> Iterator[Clash]:
    """Two dates of one season, each with its weekday, must fit the same calendar."""
    dated = [(o.index, match) for o in reading.outlines for pattern in _DATES if (match := pattern.search(o.text))]
    just_clashed = False
    for (earlier, one), (later, other) in pairwise(dated):
        same_year = one["year"] == other["year"] or not (one["year"] and other["year"])
        # A leap day matters only across February, and then either kind of year may be meant.
        gaps = {gap for year in (2023, 2024) if (gap := _days_between(one, other, year)) is not None}
        due = [WEEKDAYS[(WEEKDAYS.index(one["weekday"]) + gap) % 7] for gap in sorted(gaps)]
        is_near = bool(gaps) and 0 <= min(gaps) <= DAYS_IN_A_SEASON
        clashes = same_year and is_near and other["weekday"] not in due
        # One wrong date disagrees with both its neighbours, but is one slip.
        just_clashed = clashes and not just_clashed and not reading.says(YEARS_PASS, earlier + 1, later - 1)
        if just_clashed:
            why = f"Counting from the earlier date, this one is a {due[0].title()}, not a {other['weekday'].title()}."
            yield Clash(earlier, later, "time", why, (other["weekday"], due[0]))


def weekdays(reading: Reading) -> Iterator[Clash]:
    today: tuple[int, str] | None = None
    for outline in reading.outlines:
        step = _DAYS_ON.search(outline.text)
        if (
            step
            and today
            and outline.index - today[0] <= WEEKDAY_REACH
            and outline.asserts(outline.word_at(step.end()))
        ):
            days = number_value(step["days"]) if step["days"] else 1
            due = WEEKDAYS[(WEEKDAYS.index(today[1]) + days) % 7]
            if due != step["weekday"] and not reading.says(_DAYS_PASS, today[0] + 1, outline.index - 1):
                after = "The day" if days == 1 else f"{days} days"
                why = f"{after} after {today[1].title()} is {due.title()}, not {step['weekday'].title()}."
                yield Clash(today[0], outline.index, "time", why, (step["weekday"], due))
        today = _weekday_set(outline, step) or today


def _weekday_set(outline: Outline, step: re.Match[str] | None) -> tuple[int, str] | None:
    match = step or _TODAY.search(outline.text)
    return (outline.index, match["weekday"]) if match and outline.asserts(outline.word_at(match.end())) else None


def _days_between(one: re.Match[str], other: re.Match[str], year: int) -> int | None:
    def as_date(match: re.Match[str]) -> date:
        day = ORDINALS.index(match["day"]) + 1 if match["day"] in ORDINALS else int(match["day"].rstrip("stndrh"))
        return date(year, MONTHS.index(match["month"]) + 1, day)

    try:
        return (as_date(other) - as_date(one)).days
    except ValueError:
        return None
