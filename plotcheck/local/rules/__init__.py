"""Plain logic, for the slips where it beats a model."""

from plotcheck.local.rules.calendar import ages, dates, weekdays
from plotcheck.local.rules.clash import Clash, Reading
from plotcheck.local.rules.names import drifting_names, renamed_relatives
from plotcheck.local.rules.people import colours, counts, walking_dead
from plotcheck.local.story import Story

RULES = (colours, counts, walking_dead, ages, dates, weekdays, drifting_names, renamed_relatives)

__all__ = ["RULES", "Clash", "Reading", "find_clashes"]


def find_clashes(story: Story) -> list[Clash]:
    reading = Reading(story)
    return [clash for rule in RULES for clash in rule(reading) if clash.earlier != clash.later]
