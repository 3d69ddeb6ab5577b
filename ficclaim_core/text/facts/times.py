"""The days, dates and hours that a story states."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ficclaim_core.text.facts.outline import NUMBER, YEAR
from ficclaim_core.text.lexicon import MONTHS, ORDINALS, WEEKDAYS, any_of
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import Token

PRESENT, FLASHBACK, SPOKEN = "present", "flashback", "spoken"

_WEEKDAY, _MONTH = (any_of(word.title() for word in names) for names in (WEEKDAYS, MONTHS))
_DAY = rf"(?:\d{{1,2}}(?:st|nd|rd|th)?|(?i:{any_of(ORDINALS)}))\b(?![:-])"
_DATE = rf"(?:(?:the )?{_DAY} (?:of )?{_MONTH}|{_MONTH} (?:the )?{_DAY})(?:,? {YEAR})?|{_MONTH},? (?:of )?{YEAR}"
_DAYTIME = "(?:morning|afternoon|evening|night)"
_HOUR = r"(?:1[0-2]|[1-9]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_SPAN = rf"(?:an?|{NUMBER}|a few|several) (?:minute|hour|day|night|week|fortnight|month|year)s?"
_TIME = re.compile(
    rf"\b(?:(?P<date>(?:{_WEEKDAY},? )?(?:{_DATE})|(?:(?<=\b[Ii]n )|(?<=\b[Bb]y )|"
    rf"(?<=\bof )|^)(?:{YEAR}|{_MONTH}(?!')))"
    rf"|(?P<day>{_WEEKDAY}(?: {_DAYTIME})?|Christmas (?:Eve|Day)|New Year's (?:Eve|Day))"
    rf"|(?P<hour>(?i:(?:(?:half|quarter|five|ten|twenty|twenty-five) (?:past|to) {_HOUR}(?= in the| o'|[,.;]| on| that)"
    rf"|half past {_HOUR}|{_HOUR}(?:[.:]\d\d)?(?: o'clock| ?[ap]\.?m\b)|\d{{1,2}}:\d\d|{_HOUR}(?= in the {_DAYTIME}))"
    rf"(?: in the {_DAYTIME})?|(?:(?<=\bat )|(?<=\bby ))(?:noon|midnight|midday|dawn|dusk)))"
    rf"|(?P<step>(?i:(?:the )?(?:next|following) (?:day|week|month|year|spring|summer|autumn|winter|{_DAYTIME})"
    rf"|{_SPAN} (?:later|afterwards|earlier|ago)|{_SPAN} before(?=[,.]))))(?!\w)"
)
_GOES_BACK = re.compile(r"(?:earlier|before|ago)$")
# "Every Wednesday" dates no scene, and "it had come in August" dates an earlier one.
_RECURS = re.compile(r"\b(?:every|each|any) (?:\w+ )?$|\b(?:always|usually|generally|used to)\b[^,;]*$", re.IGNORECASE)
_PERFECT = re.compile(r"(?:\bhad|\w['’]d) (?:\w+ )?(?:been|come|gone|begun|left|met|made|put|run|\w+ed|\w+en)\b[^,;]*$")
_RECALLS = ("remember", "recall", "once", "born", "used")


class StatedTime(NamedTuple):
    sentence: int
    kind: str
    """`date`, `day`, `hour`, or a `step` such as "three days later"."""
    text: str
    frame: str
    """`present` for the scene's own time, `flashback` for what the narration looks back on, or `spoken`."""


def find_times(story: Story) -> Iterator[StatedTime]:
    """In reading order."""
    for index, (sentence, tokens) in enumerate(zip(story, story.tokens, strict=True)):
        for match in _TIME.finditer(sentence.text):
            place = next(n for n, token in enumerate(tokens) if token.end > match.start())
            is_name = any(one.is_name and one.first <= place < one.last for one in story.cast.mentions[index])
            if not is_name and not _RECURS.search(sentence.text[: match.start()]):
                told = [token for token, is_spoken in zip(tokens, story.spoken[index], strict=True) if not is_spoken]
                frame = SPOKEN if story.spoken[index][place] else FLASHBACK if _looks_back(match, told) else PRESENT
                yield StatedTime(index, str(match.lastgroup), match[0], frame)


def _looks_back(time: re.Match[str], narration: list[Token]) -> bool:
    verbs = [token for token in narration if token.tag.startswith("VB")]
    # The first verb sets the time of a sentence: "On Friday she had written", but "On Friday she saw what he had".
    is_perfect = len(verbs) > 1 and verbs[0].text == "had" and verbs[1].tag == "VBN"
    follows_perfect = time.lastgroup in ("date", "day") and _PERFECT.search(time.string[: time.start()])
    recalls = any(token.lemma in _RECALLS or token.text == "born" for token in narration if token.start < time.start())
    return bool(is_perfect or follows_perfect or recalls or _GOES_BACK.search(time[0]))
