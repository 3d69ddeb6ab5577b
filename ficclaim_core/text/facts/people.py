"""What sentences state outright of whoever they name: age, work, kin, home, birth and death."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ficclaim_core.text.cast import Entity, Mention
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN
from ficclaim_core.text.facts.outline import (
    IS,
    NUMBER,
    SUBJECT,
    WHO,
    YEAR,
    Outline,
    StoryFact,
    is_character,
    number_value,
)
from ficclaim_core.text.lexicon import KIN, any_of

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story

_OTHER = r"[^\s@]*@(?P<other>\d+)(?! 's)"
_ENDS = r"(?= [,.;:!)\"'—]| (?:and|but|when|then|now|at the time|that (?:year|summer|winter|spring|autumn))\b|$)"
_AGE = rf"(?P<value>{NUMBER})"
_ANIMALS = {noun for noun, kind in KIND_OF_NOUN.items() if kind == "animal"}
_SENIORITY = r"(?:(?:little|big|baby|older|younger|elder|eldest|oldest|youngest|only|own|late|twin|old|first|second) )*"
_KIN = rf"{_SENIORITY}(?P<kin>{any_of({*KIN, *_ANIMALS})})(?:@\d+)?(?!\S)"
_CHILDREN = {f"{word}s": word for word in ("son", "daughter", "brother", "sister", "grandson", "granddaughter")}
_CHILDREN |= {"children": "child", "kids": "child", "grandchildren": "grandchild"}
_PLURALS = {one: many for many, one in reversed(_CHILDREN.items())}
_SAME_KIN = dict.fromkeys(("mum", "mom", "mam", "mama"), "mother") | dict.fromkeys(("dad", "daddy", "papa"), "father")
_HOME = r"(?:in|at|on) (?:the )?"

_PATTERNS = [
    ("age", rf"{SUBJECT} (?:{IS}|had turned|turned|,) {_AGE} years (?:old|of age)\b"),
    ("age", rf"{SUBJECT} (?:{IS}|had (?:just )?turned|turned) {_AGE}{_ENDS}"),
    ("age", rf"{WHO} , (?:aged |now )?{_AGE}(?= [,.])(?! , {NUMBER})"),
    ("age", rf"\b{_AGE}-year-old {WHO}"),
    (
        "age",
        rf"{SUBJECT} (?:{IS}|,) an? (?:[a-z-]+ (?:, )?){{0,4}}(?:man|woman|boy|girl|child|widow|"
        rf"widower|lad)(?:@\d+)? of {_AGE}{_ENDS}",
    ),
    ("age", rf"{SUBJECT} died(?: in {YEAR})?(?: ,)? (?:aged|at the age of) {_AGE}"),
    ("rough age", rf"{SUBJECT} {IS} (?P<value>(?:about|nearly|almost|over|past) {NUMBER}){_ENDS}"),
    (
        "rough age",
        rf"{SUBJECT} (?:{IS}|,) (?:[a-z-]+ (?:, )?){{1,7}}(?:man|woman|boy|girl)(?:@\d+)? of "
        rf"(?P<value>(?:about|nearly|perhaps) {NUMBER})",
    ),
    ("rough age", rf"{SUBJECT} {IS} in @\d+ 's (?P<value>(?:early |late |mid-)?(?:teens|\w+ties))\b"),
    ("year of birth", rf"{SUBJECT} (?:was|had been|,) born (?:[\w@,]+ ){{0,5}}?in (?P<value>{YEAR})"),
    ("year of death", rf"{SUBJECT} (?:had )?(?:died|drowned|was killed) (?:[\w@]+ ){{0,4}}?in (?P<value>{YEAR})"),
    (
        "death",
        rf"{SUBJECT} (?:had )?(?P<value>died|drowned|perished)\b(?! (?:laughing|a little|"
        rf"inside|of shame|away|down|out|@\d|the\b))",
    ),
    (
        "death",
        rf"{SUBJECT} (?:was|is|lay|fell|dropped|had been|has been) (?P<value>dead|killed|murdered|hanged)(?![\w-])"
        r"(?! (?:tired|drunk|set|right|wrong|serious|certain|sure|to|on|against|last|asleep|silent|still)\b)",
    ),
    ("death", rf"(?:\bthey|\bwe|@\d+) (?:had )?(?P<value>buried) {WHO}(?! 's)"),
    ("death", rf"\b(?:after|at|since) {WHO} 's (?P<value>funeral|death)\b"),
    ("home", rf"{SUBJECT} (?:had |has |have |still )?(?:lived|lives|live) {_HOME}{_OTHER}"),
    (
        "origin",
        rf"{SUBJECT} (?:(?:was|is|am|are|comes) from |(?:grew up|was born|had been born|had "
        rf"grown up|was brought up) {_HOME}){_OTHER}",
    ),
    (
        "count",
        rf"{SUBJECT} (?:had|has|have) (?:only |got )?(?P<value>{NUMBER}|no) "
        rf"(?P<noun>{any_of({*_CHILDREN, *_CHILDREN.values()})})(?:@\d+)?(?!\S)(?! 's)",
    ),
    ("least count", rf"{WHO} 's (?P<value>{NUMBER}) (?P<noun>{any_of(_CHILDREN)})\b"),
    ("older", rf"{SUBJECT} {IS} (?P<value>{NUMBER}) years (?P<noun>older|younger) than {_OTHER}"),
    (
        "distance",
        rf"{WHO} (?:was|is|lay|lies|,) (?:only )?(?P<value>{NUMBER} (?:miles|kilometres|kilometers|"
        rf"leagues))(?: \w+)? (?:from|of) {_OTHER}",
    ),
    ("kin", rf"{WHO} 's {_KIN} (?:, |(?:was|is|,) (?:called|named) |'s name (?:was|is) )?{_OTHER}"),
    ("kin", rf"(?<!\S)(?<!of ){_OTHER} (?:, who )?(?:{IS}|,) {WHO} 's {_KIN}(?= [,.;!\"]| and\b|$)"),
]
_COMPILED = [(attribute, re.compile(pattern)) for attribute, pattern in _PATTERNS]
_LOOKS_BACK = re.compile(r"\b(?:when|since|until|till|before|after|time)\b")
_THEN = re.compile(r"\b(?:had been|when|then|at the time|that (?:year|summer|winter|spring|autumn))\b")
_HOW_OLD = re.compile(rf"\bhow old (?:is|are|was|were) (?:the |@\d+ 's )?{WHO}(?! 's)")
_BARE_AGE = re.compile(rf"^(?:[\"'—] )?{_AGE}(?: years old)? [.,]")


def read_people(story: "Story") -> Iterator[StoryFact]:
    for outline in story.outlines:
        yield from _answered_age(story.outlines, outline)
        for attribute, pattern in _COMPILED if outline.mentions else ():
            for match in pattern.finditer(outline.text):
                word = outline.word_at(match.start())
                if outline.asserts(word) and (attribute == "count" or outline.asserts(outline.word_at(match.end()))):
                    yield from _facts(story, outline, match, attribute, word)


def _facts(story: "Story", outline: Outline, match: re.Match[str], attribute: str, word: int) -> Iterator[StoryFact]:
    groups, entities = match.groupdict(), story.cast.entities
    owner = outline.who(match)
    other = outline.who(match, "other") if "other" in groups else None
    value = groups.get("value", "")
    if other and attribute == "distance":
        yield outline.fact(word, owner, f"distance from {other.entity}", value)
    elif not is_character(story, owner):
        return
    elif other and attribute == "kin":
        yield from _kin_facts(outline, match, owner, other, entities)
    elif other and attribute == "older":
        name = f"years {match['noun']} than {other.entity}"
        yield outline.fact(word, owner, name, str(number_value(value)), other.confidence)
    elif other:
        if other.is_name and not entities[other.entity].is_character:
            yield outline.fact(word, owner, attribute, other.entity)
    elif attribute == "age":
        # "She was one of them", and "Tom, two, three".
        is_age = owner.is_name or "," not in match[0] or "who" in match[0] or " of " in match[0]
        if is_age and number_value(value) > 1:
            before = " ".join(outline.words[max(0, word - 3) : word])
            looks_back = _LOOKS_BACK.search(before) or _THEN.search(outline.text, match.start())
            is_past = looks_back or (outline.tokens[word].lemma == "i" and "was" in match[0] and outline.spoken[word])
            yield outline.fact(word, owner, "age at the time" if is_past else "age", str(number_value(value)))
    elif attribute in ("count", "least count"):
        noun = _PLURALS[_CHILDREN.get(match["noun"], match["noun"])]
        is_total = attribute == "count" or "all" in outline.words[max(0, word - 2) : word]
        name = f"number of {noun}" if is_total else f"{noun} mentioned"
        yield outline.fact(word, owner, name, "0" if value == "no" else str(number_value(value)))
    elif attribute != "death" or not (owner.is_pronoun and outline.tokens[word].lemma in ("i", "you")):
        yield outline.fact(word, owner, attribute, value.replace(" ,", ","))


def _kin_facts(
    outline: Outline, match: re.Match[str], owner: Mention, other: Mention, entities: dict[str, Entity]
) -> Iterator[StoryFact]:
    kin, word = _SAME_KIN.get(match["kin"], match["kin"]), outline.word_at(match.start())
    entity, following = entities.get(other.entity), outline.text[match.end() :]
    if not entity or not entity.is_character or other.entity == owner.entity or entity.name.lower() in KIN:
        return
    if KIN.get(kin) and entity.gender not in (None, KIN[kin]):
        return
    if match.start("other") > match.start("who"):
        # "When he saw his sister, Tom stopped", and "That's my sister, Tom", where Tom is spoken to.
        after_comma = outline.text[: match.start("other")].endswith(", @")
        if not other.is_name or (after_comma and not re.match(r" [,.;!]|$", following)):
            return
        if (after_comma and outline.spoken[word] and not following.startswith(" , ")) or following.startswith(' , "'):
            return
    elif " , " in match[0] and not other.is_name:
        return
    yield outline.fact(word, other, f"relation to {owner.entity}", kin, owner.confidence)
    yield outline.fact(word, owner, kin, other.entity, other.confidence)


def _answered_age(outlines: Sequence[Outline], answer: Outline) -> Iterator[StoryFact]:
    """A bare number, a sentence or two after "How old is she?"."""
    if number := _BARE_AGE.match(answer.text):
        for question in outlines[max(0, answer.index - 3) : answer.index]:
            if asked := _HOW_OLD.search(question.text):
                age = str(number_value(number["value"]))
                yield answer.fact(answer.word_at(number.start("value")), question.who(asked), "age", age)
