"""English's words for numbers and dates, in lower case and in order."""

import re

UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = "january february march april may june july august september october november december".split()

_VALUES = {word: value for value, word in enumerate(UNITS)} | {word: 10 * n for n, word in enumerate(TENS, 2)}


def spelled_value(text: str) -> int:
    """42 for "Forty-two" or "forty two"."""
    return sum(_VALUES.get(word, 0) for word in re.split("[- ]", text.lower()))
