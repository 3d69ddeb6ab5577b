"""Plain logic over the story's facts, for the slips where it beats a model."""

from ficclaim_core.text.story import Story
from plotcheck.local.rules import ages, calendar, canon, people, presence
from plotcheck.local.rules.clash import Clash, Reading

RULES = (
    *(people.colours, people.counts, people.renamed_relatives, canon.canon_names),
    *(ages.changing_ages, ages.ages_and_years, ages.age_gaps, ages.lifetimes, ages.counted_years),
    *(calendar.dates, calendar.weekdays, presence.walking_dead, presence.acting_after_leaving),
)

__all__ = ["RULES", "Clash", "Reading", "find_clashes"]


def find_clashes(story: Story) -> list[Clash]:
    reading = Reading(story)
    return [clash for rule in RULES for clash in rule(reading) if clash.earlier != clash.later]
