"""Plain facts, read by pattern: they fill the story bible and feed the rules."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ficclaim_core.document import Sentence
from plotcheck.engine import Fact
from plotcheck.local.outline import NUMBER, WHO, Outline, number_value, outline_story
from plotcheck.local.story import ATTRIBUTE_WORDS, Story

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = "january february march april may june july august september october november december".split()
WEEKDAY, MONTH = f"(?:{'|'.join(WEEKDAYS)})", f"(?:{'|'.join(MONTHS)})"
RELATIVES = {
    **{f"{word}s": word for word in ("son", "daughter", "brother", "sister")},
    **{"children": "child", "kids": "child"},
}

_COLOUR = r"(?P<value>blue|green|brown|gr[ae]y|hazel|black|amber|violet|red|blonde?|golden|auburn|ginger|white|silver)"
_SHADE = r"(?:(?:very|pale|dark|light|deep|bright|clear|a|the|as) )*"
_ADJECTIVES = r"(?:(?!and |or |of |with |in |to )[a-z-]+ (?:, )?){0,2}?"
_RELATION = r"(?P<attribute>wife|husband|mother|father|brother|sister|son|daughter|uncle|aunt|cousin|niece|nephew|dog|cat|horse)"
_THING = r"(?P<thing>door|gate|car|truck|boat|ship|ring|sword|key|box|house|coat|cloak|dress|hat|bag|watch|knife|book)"
_LOOK = "|".join(sorted(ATTRIBUTE_WORDS["colour"] | ATTRIBUTE_WORDS["material"]))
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
_OWNED_THING = re.compile(rf"(?:{WHO} 's|\bthe) (?P<value>{_LOOK}) {_THING}\b")
_TIME = re.compile(
    rf"\b(?:{WEEKDAY}\b(?: ,)?(?: {MONTH} \d{{1,2}}\w*)?|{MONTH} \d{{1,4}}\w*|\d\w* (?:of )?{MONTH}|(?<=in )[12]\d{{3}})\b"
)


class Statement(NamedTuple):
    index: int
    entity: str
    attribute: str
    value: str
    words: str
    """The stretch of the outline that says it."""
    is_spoken: bool


def read_statements(outlines: Sequence[Outline]) -> list[Statement]:
    """What sentences state about people whose identity is sure."""
    return [statement for outline in outlines if outline.people for statement in dict.fromkeys(_statements(outline))]


def read_facts(sentences: Sequence[Sentence]) -> list[Fact]:
    """The facts of a story bible, in reading order."""
    story = Story(sentences)
    facts = []
    for outline in outline_story(story):
        sentence = sentences[outline.index]
        rows = [(s.entity, s.attribute, s.value, "character", s.is_spoken) for s in _statements(outline)]
        for match in _OWNED_THING.finditer(outline.text):
            owner = outline.who(match) if match["who"] else None
            name = f"{owner}'s {match['thing']}" if owner else f"the {match['thing']}"
            rows.append((name, "look", match["value"], "object", outline.is_spoken(match)))
        for match in _TIME.finditer(outline.text):
            when = match[0].replace(" ,", ",").title().replace(" Of ", " of ")
            rows.append(("Timeline", "date", when, "timeline", outline.is_spoken(match)))
        rows += [(home, "home of", name, "place", spoken) for name, about, home, _, spoken in rows if about == "home"]
        facts += [
            Fact(
                entity,
                attribute,
                value,
                sentence.speaker or ("dialogue" if spoken else "narrator"),
                sentence.span,
                kind,
            )
            for entity, attribute, value, kind, spoken in dict.fromkeys(rows)
        ]
    return facts


def _statements(outline: Outline) -> Iterator[Statement]:
    if outline.is_unsure:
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
