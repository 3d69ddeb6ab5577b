"""What sentences state about people, read by pattern for the rules and the story bible."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ficclaim_core.text.lexicon import MONTHS, WEEKDAYS
from plotcheck.local.outline import NUMBER, WHO, Outline, number_value

WEEKDAY, MONTH = f"(?:{'|'.join(WEEKDAYS)})", f"(?:{'|'.join(MONTHS)})"
RELATIVES = {
    **{f"{word}s": word for word in ("son", "daughter", "brother", "sister")},
    **{"children": "child", "kids": "child"},
}

_COLOUR = r"(?P<value>blue|green|brown|gr[ae]y|hazel|black|amber|violet|red|blonde?|golden|auburn|ginger|white|silver)"
_SHADE = r"(?:(?:very|pale|dark|light|deep|bright|clear|a|the|as) )*"
_ADJECTIVES = r"(?:(?!and |or |of |with |in |to )[a-z-]+ (?:, )?){0,2}?"
_RELATION = (
    r"(?P<attribute>wife|husband|mother|father|brother|sister|son|daughter|uncle|aunt|cousin|niece|nephew|"
    r"dog|cat|horse)"
)
_NOT_A_MEASURE = r"(?= [,.;:!\"]| and | then\b| now\b| that (?:year|summer|winter|spring|autumn)|$)"


def _colour_patterns(noun: str, adjective: str) -> list[str]:
    return [
        rf"{WHO} (?:'s|had|has) {_ADJECTIVES}{_COLOUR} (?:[a-z]+ )??{noun}\b",
        rf"{WHO} 's {noun} (?:were|was|are|is) {_SHADE}{_COLOUR}(?![\w-])(?! with| from)",
        rf"{_COLOUR}-{adjective} {WHO}",
        rf"{WHO} (?:was|is) (?:a )?{_ADJECTIVES}{_COLOUR}-{adjective}",
    ]


_PATTERNS = {
    "eye colour": _colour_patterns("eyes", "eyed"),
    "hair colour": _colour_patterns("(?:hair|curls|braids?)", "haired"),
    "age": [
        rf"{WHO} (?:was|is|am|had turned|turned|,) (?:now |only |just |then )?(?P<value>{NUMBER}) years (?:old|of age)",
        rf"{WHO} (?:was|is|am|had just turned|had turned) (?:now |only |just )?(?P<value>{NUMBER}){_NOT_A_MEASURE}",
        rf"{WHO} , (?:aged|who was|now) (?P<value>{NUMBER}) ,",
        rf"\b(?P<value>{NUMBER})-year-old {WHO}",
    ],
    "year of birth": [rf"{WHO} (?:was|had been|, who was|,) born (?:[\w@,]+ ){{0,5}}?in (?P<value>\d{{4}})\b"],
    "death": [
        rf"(?<!'s )(?<!of ){WHO} (?:had )?(?P<value>died|drowned|perished)\b(?! (?:laughing|a little|inside|of shame))",
        rf"(?<!'s )(?<!of ){WHO} (?:was|is|lay|fell|dropped|had been) (?P<value>dead|killed|murdered|hanged)"
        r"(?![\w-])(?! (?:tired|drunk|set|right|wrong|serious|certain|sure|to|on|against|last|asleep|silent|still)\b)",
        rf"\b(?:they|we|@\d+) (?:had )?(?P<value>buried) {WHO}(?! 's)",
        rf"\b(?:after|at|since) {WHO} 's (?P<value>funeral|death)\b",
    ],
    "home": [rf"{WHO} (?:lived|lives|grew up|was born) in @(?P<other>\d+)"],
    "relation": [rf"{WHO} 's (?:(?:little|older|younger|elder|big) )?{_RELATION} (?:, )?@(?P<other>\d+)(?! 's)"],
    "relatives": [
        rf"{WHO} (?:had|has|have|'s) (?:only )?(?P<value>{NUMBER}|no) (?P<attribute>{'|'.join(RELATIVES)})\b",
        rf"{WHO} (?:had|has|have) (?:only )?(?P<value>one|no) (?P<attribute>{'|'.join(RELATIVES.values())})(?![\w-])",
    ],
}
_COMPILED = [(attribute, re.compile(pattern)) for attribute, patterns in _PATTERNS.items() for pattern in patterns]


@dataclass(frozen=True)
class Statement:
    index: int
    entity: str
    attribute: str
    value: str
    words: str
    """The stretch of the outline that says it."""
    is_spoken: bool


def read_statements(outline: Outline) -> Iterator[Statement]:
    """What a sentence states as fact about people whose identity is sure."""
    if not outline.people or outline.is_unsure:
        return
    for attribute, pattern in _COMPILED:
        for match in pattern.finditer(outline.text):
            found = match.groupdict()
            entity, value = outline.who(match), outline.who(match, "other") if "other" in found else found["value"]
            if entity is None or value is None:
                continue
            name = found.get("attribute", attribute)
            if attribute in ("age", "relatives"):
                value = "0" if value == "no" else str(number_value(value))
            if attribute == "relatives":
                name = f"{RELATIVES.get(name, name)} count"
            if attribute != "age" or int(value) > 1:
                yield Statement(outline.index, entity, name, value, match[0], outline.is_spoken(match))
