"""Names that the writer's notes settle."""

import re
from collections.abc import Iterator

from ficclaim_core.text.cast import parse_name
from ficclaim_core.text.story import Story
from plotcheck.inputs.canon import is_canon
from plotcheck.local.rules.clash import Clash, Reading

_STATED = re.compile(
    r"(?P<known>[^\W\d][\w-]*)'s (?:(?P<surname>surname|(?:last|family) name)|(?:first|given|Christian) name)"
    r"(?: is|:) (?P<value>[^\W\d][\w'-]*)"
)


def canon_names(reading: Reading) -> Iterator[Clash]:
    """A full name of which the notes know one half, and give another word for the other half."""
    story = reading.story
    notes = [index for index, sentence in enumerate(story) if is_canon(sentence)]
    known = {token.text for index in notes for token in story.tokens[index]}
    settled: dict[tuple[int, str], tuple[int, str]] = {}
    for index in notes:
        settled |= {(1, first): (index, last) for first, last in _full_names(story, index)}
        for match in _STATED.finditer(story[index].text):
            settled[bool(match["surname"]), match["known"]] = index, match["value"]
    for index in range(len(notes), len(story)) if settled else ():
        for name in _full_names(story, index):
            for half, part in enumerate(("first name", "surname")):
                other, wrong = name[1 - half], name[half]
                if (half, other) in settled and wrong not in known:
                    note, right = settled[half, other]
                    why = f"{other}'s {part} is {right} in your notes, and {wrong} here."
                    yield Clash(note, index, "name", why, (wrong, right))


def _full_names(story: Story, index: int) -> Iterator[tuple[str, str]]:
    tokens = story.tokens[index]
    for mention in story.cast.mentions[index]:
        if mention.is_name and story.cast.entities[mention.entity].kind in ("person", "thing"):
            words = parse_name(story[index].text[tokens[mention.first].start : tokens[mention.last - 1].end]).words
            if len(words) > 1:
                yield words[0], words[-1]
