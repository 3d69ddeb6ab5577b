"""People who act when they cannot be there: after their death, or after leaving a scene that goes on without them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ficclaim_core.text.facts import Outline
from ficclaim_core.text.facts.outline import SUBJECT
from plotcheck.local.rules.clash import SURE, Clash, Reading

_NOT_REALLY_DEAD = re.compile(
    r"\b(?:ghosts?|spirit|phantom|spectre|apparition|dream\w*|remember\w*|recall\w*|memor(?:y|ies)|flashback|"
    r"alive|reviv\w+|resurrect\w+|to life|faked?|surviv\w+|heaven|afterlife|recording|video|letter|diary|"
    r"(?:years?|months?|weeks?|days?) (?:ago|before|earlier)|before @\d+ (?:died|'s death)|used to|once)\b"
)
_SPEAKS = "said|says|asked|asks|replied|answered|whispered|muttered"
_STAYS = f"{_SPEAKS}|laughed|smiled|grinned|nodded|nods|shrugged|shrugs|frowned|poured|handed|sat|leaned|sipped"
_MOVES = "shouted|waved|waves|walked|walks|ran|came|entered|arrived|stood|opened|knocked|stepped|carried|brought|joined"
_ACTS = re.compile(rf"(?<!'s ){SUBJECT} (?:\w+ly )?(?:{_STAYS}|{_MOVES}|drove|rowed|cooked|ate|drank)\b")
_TAKES_PART = (
    re.compile(rf"(?<!'s ){SUBJECT} (?:\w+ly )?(?:{_STAYS})\b"),
    re.compile(rf"[\"'] (?:{_SPEAKS}) @(?P<who>\d+)(?! 's)"),
)
_LEAVES = re.compile(
    rf"(?<!'s ){SUBJECT} (?:[^@\".;]*(?:@\d+ 's [^@\".;]*)?(?: and|, then) )?"
    r"(?:(?:left|leaves)(?: the (?:room|house|office|shop|kitchen|building))?|(?:went|"
    r"goes) (?:home|out|off to bed|to bed)"
    r"|(?:drove|drives|rode) (?:off|away|home)|(?:walked|stormed|walks|storms) out)(?= \.| , "
    r"(?:slamming|closing|shutting|leaving)| and (?:shut|closed|slammed))"
)
# Someone may have come back, time may have passed, or the story may have gone along with whoever left.
_SCENE_MOVES = re.compile(
    r"\b(?:back|return\w*|again|re-?\w*enter\w*|reappear\w*|c[ao]mes?|coming|enter\w*|arriv\w+|follow\w*|join\w*|met|"
    r"found|later|after\w*|next|when|until|morning|evening|night|afternoon|hours?|minutes|days?|weeks?|o'clock|"
    r"outside|door(?:way)?|window|phone|rang|call\w*|(?:went|go(?:es)?)(?! on)|walk\w*|dr[io]ve\w*|had|used to)\b"
)
# Someone who goes on acting this often is being told of in retrospect, or has a namesake.
_MOST_ACTS_OF_A_SLIP = 3
_FLASHBACK_REACH = 5
_LEAST_ABSENCE, _LONGEST_ABSENCE = 3, 40


def walking_dead(reading: Reading) -> Iterator[Clash]:
    acts = defaultdict(list)
    for outline in reading.outlines:
        for match in _narrated(outline, _ACTS):
            acts[outline.who(match).entity].append((outline.index, outline.who(match).is_name))
    for death, *_ in reading.narrated("death"):
        after = [act for act in acts[death.owner] if act[0] > death.sentence]
        if 0 < len(after) <= _MOST_ACTS_OF_A_SLIP and after[0][1]:
            index = after[0][0]
            if not reading.says(_NOT_REALLY_DEAD, max(death.sentence + 1, index - _FLASHBACK_REACH), index + 2):
                yield Clash(death.sentence, index, "presence", f"{death.owner} acts here, but has died earlier.")


def acting_after_leaving(reading: Reading) -> Iterator[Clash]:
    story = reading.story
    for index in reading.matching(_LEAVES, 0, len(story)):
        for match in _narrated(reading.outlines[index], _LEAVES):
            name = reading.outlines[index].who(match).entity
            if (
                name in story.cast.entities
                and name != story.narrators[index]
                and (later := _next_part(reading, index, name))
            ):
                yield Clash(index, later, "presence", f"{name} has left, and takes part here without having come back.")


def _next_part(reading: Reading, leaving: int, name: str) -> int | None:
    """Where someone takes part by name again, if the narration has stayed with the others until then."""
    story, others_act = reading.story, False
    for outline in reading.outlines[leaving + 1 : leaving + _LONGEST_ABSENCE]:
        told = " ".join(word for word, is_spoken in zip(outline.words, outline.spoken, strict=True) if not is_spoken)
        if story[outline.index].scene != story[leaving].scene or _SCENE_MOVES.search(told):
            return None
        actors = [outline.who(match) for pattern in _TAKES_PART for match in _narrated(outline, pattern)]
        if any(actor.entity == name and actor.is_name for actor in actors):
            return outline.index if others_act and outline.index - leaving >= _LEAST_ABSENCE else None
        if any(
            mention.entity == name and not story.spoken[outline.index][mention.first] for mention in outline.mentions
        ):
            return None
        others_act = others_act or bool(actors)
    return None


def _narrated(outline: Outline, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    for match in pattern.finditer(outline.text) if outline.mentions else ():
        word = outline.word_at(match.start("who"))
        is_told = not outline.spoken[word] and outline.asserts(word) and "had" not in outline.words[:word]
        if is_told and outline.who(match).confidence >= SURE:
            yield match
