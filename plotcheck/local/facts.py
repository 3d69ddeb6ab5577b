"""The facts of a story bible, read by pattern: the rules' statements, and looser descriptions besides."""

import re
from collections.abc import Iterator, Sequence

from ficclaim_core.text.document import Sentence
from plotcheck.engine import Fact
from plotcheck.local.outline import WHO, Outline, outline_story
from plotcheck.local.statements import MONTH, WEEKDAY, read_statements
from plotcheck.local.story import ATTRIBUTE_WORDS, Story

# Entity, attribute, value, category, and whether a character says it.
Row = tuple[str, str, str, str, bool]


def _any_of(*attributes: str) -> str:
    return "|".join(sorted(word for attribute in attributes for word in ATTRIBUTE_WORDS[attribute]))


_QUALITY = rf"(?:{_any_of('colour', 'build')}|long|curly|thick|round|square|sharp|old|young)"
_QUALITIES = rf"(?P<value>(?:[a-z-]+ , )?(?:{_QUALITY} (?:, |and )?){{0,2}}{_QUALITY})"
_PERSON = rf"(?:man|woman|lady|gentleman|fellow|{_any_of('work', 'family', 'marriage')}|boy|girl)"
_FEATURE = "(?P<attribute>face|nose|chin|cheeks|beard|moustache|mustache|figure|fingers|hands|skin|complexion|teeth)"
_DESCRIPTIONS = [
    ("", rf"{WHO} (?:'s|had|has) (?:an? )?{_QUALITIES} {_FEATURE}\b"),
    ("", rf"{WHO} 's {_FEATURE} (?:was|were|is|are) {_QUALITIES}(?= [,.;])"),
    ("description", rf"(?<!of ){WHO} (?:was|is|,) (?P<value>an? (?:[a-z-]+ (?:, )?){{0,4}}?{_PERSON})(?![\w-])(?! 's)"),
    ("description", rf"(?<!of ){WHO} (?:was|is) (?:very )?{_QUALITIES}(?= [,.;])"),
    ("clothing", rf"{WHO} (?:wore|wears|was wearing) (?P<value>(?:[a-z-]+ ){{1,4}}?(?:{_any_of('clothes')})s?)\b"),
]
_COMPILED = [(attribute, re.compile(pattern)) for attribute, pattern in _DESCRIPTIONS]
_THING = "door|gate|car|truck|boat|ship|ring|sword|key|box|house|coat|cloak|dress|hat|bag|watch|knife|book"
_OBJECT = re.compile(rf"(?:{WHO} 's|\b(?:the|an?)) (?P<value>{_any_of('colour', 'material')}) (?P<thing>{_THING})\b")
_DATE = re.compile(
    rf"\b(?:{WEEKDAY}\b(?:(?: ,)? {MONTH} \d{{1,2}}\w*)?|{MONTH} \d{{1,4}}\w*|\d\w* (?:of )?{MONTH}"
    r"|(?<=in )[12]\d{3}|(?<=year )[12]\d{3})\b"
)


def read_facts(sentences: Sequence[Sentence]) -> list[Fact]:
    """In reading order."""
    story, facts = Story(sentences), []
    for sentence, outline in zip(sentences, outline_story(story), strict=True):
        for entity, attribute, value, category, is_spoken in dict.fromkeys(_rows(story, outline)):
            asserted_by = sentence.speaker or ("dialogue" if is_spoken else "narrator")
            facts.append(Fact(entity, attribute, value.replace(" ,", ","), asserted_by, sentence.span, category))
    return facts


def _rows(story: Story, outline: Outline) -> Iterator[Row]:
    for statement in read_statements(outline):
        yield statement.entity, statement.attribute, statement.value, "character", statement.is_spoken
        if statement.attribute == "home":
            yield statement.value, "home of", statement.entity, "place", statement.is_spoken
    for attribute, pattern in _COMPILED if outline.people and not outline.is_unsure else ():
        for match in pattern.finditer(outline.text):
            if name := outline.who(match):
                is_place = name in story.cast.entities and story.cast.entities[name].kind == "place"
                category = "place" if is_place else "character"
                yield name, attribute or match["attribute"], match["value"], category, outline.is_spoken(match)
    for match in _OBJECT.finditer(outline.text):
        owner = outline.who(match) if match["who"] else None
        name = f"{owner}'s {match['thing']}" if owner else f"the {match['thing']}"
        yield name, "look", match["value"], "object", outline.is_spoken(match)
    for match in _DATE.finditer(outline.text):
        date = re.sub(f"{WEEKDAY}|{MONTH}", lambda word: word[0].title(), match[0])
        yield "Timeline", "date", date, "timeline", outline.is_spoken(match)
