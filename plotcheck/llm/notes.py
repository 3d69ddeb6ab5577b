"""The model's notes, filed under the names of the story's cast. They are what is compared, and the bible's facts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ficclaim_core.text.story import Story
from plotcheck.engine import Fact
from plotcheck.llm.reading import ChunkReading

_CATEGORIES = {"person": "character", "animal": "character", "place": "place", "business": "place"}


@dataclass(frozen=True, eq=False)
class Note:
    sentence: int
    subject: str
    """The name that it is filed under."""
    entity: str
    """The name as noted, which may be the very slip."""
    attribute: str
    value: str
    speaker: str = ""


def name_key(name: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", " ".join(re.findall(r"[^\W_]+", name.casefold()))) or name


class NameIndex:
    """Who is who: the analysed story's cast, and the aliases that the model saw the text state."""

    def __init__(self, story: Story, readings: Sequence[ChunkReading]) -> None:
        owners = defaultdict(set)
        for entity in story.cast.entities.values():
            for form in (entity.name, *entity.forms):
                owners[name_key(form)].add(entity.name)
        self._subjects = {key: names.pop() for key, names in owners.items() if len(names) == 1}
        self._proper = set(self._subjects)
        self._joined: dict[str, str] = {}
        for row in (row for reading in readings for _, row in reading.notes):
            self._subjects.setdefault(name_key(row.entity), row.entity)
            if row.attribute == "alias" and row.value[0].isupper():
                self._subjects.setdefault(name_key(row.value), row.value)
                if (alias := self[row.value]) != self[row.entity]:
                    self._joined[alias] = self[row.entity]

    def __getitem__(self, name: str) -> str:
        subject = self._subjects.get(name_key(name), name)
        while subject in self._joined:
            subject = self._joined[subject]
        return subject

    def named_in(self, text: str) -> list[str]:
        """Those whom a value names, since a note that Tom's sister is Ann is about Ann too."""
        words = name_key(text).split()
        runs = (" ".join(words[first : first + count]) for first in range(len(words)) for count in (1, 2, 3))
        return list(dict.fromkeys(self[run] for run in runs if run in self._proper))


def filed_notes(readings: Sequence[ChunkReading], names: NameIndex) -> list[Note]:
    """In story order. Of a note that is repeated word for word, the first and the last telling are kept."""
    tellings: dict[tuple[str, ...], list[Note]] = {}
    for index, row in sorted((pair for reading in readings for pair in reading.notes), key=lambda pair: pair[0]):
        told = tellings.setdefault((name_key(row.entity), row.attribute, name_key(row.value)), [])
        if not told or told[-1].sentence != index:
            told[1:] = [Note(index, names[row.entity], row.entity, row.attribute, row.value, row.speaker)]
    return sorted((note for told in tellings.values() for note in told), key=lambda note: note.sentence)


def spellings(story: Story, names: NameIndex) -> list[Note]:
    """Each form of each name, where it first appears. The analysis has them, so no model is paid to list them."""
    found: dict[str, Note] = {}
    for index, mentions in enumerate(story.cast.mentions):
        for mention in mentions:
            if not mention.is_pronoun and mention.entity in story.cast.entities:
                tokens = story.tokens[index]
                form = story[index].text[tokens[mention.first].start : tokens[mention.last - 1].end]
                subject = names[mention.entity]
                if form[0].isupper():
                    found.setdefault(name_key(form), Note(index, subject, subject, "called", form))
    return list(found.values())


def bible_facts(story: Story, notes: Sequence[Note]) -> list[Fact]:
    facts: dict[tuple[str, str, str], Fact] = {}
    people = {note.subject for note in notes if note.attribute in ("age", "job", "death", "eye colour", "hair")}
    for note in notes:
        member = story.cast.entities.get(note.subject)
        otherwise = "character" if note.subject in people or name_key(note.subject) == "narrator" else "object"
        category = (
            "timeline" if name_key(note.subject) == "timeline" else _CATEGORIES.get(member.kind if member else "")
        )
        attribute = "" if note.attribute == "who" else note.attribute
        span, speaker = story[note.sentence].span, note.speaker or "narrator"
        fact = Fact(note.subject, attribute, note.value, speaker, span, category or otherwise, is_note=True)
        facts.setdefault((note.subject, note.attribute, note.value), fact)
    return list(facts.values())
