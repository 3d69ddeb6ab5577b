"""The story bible: every chunk's facts, filed under the entities that they concern."""

from collections.abc import Sequence
from dataclasses import dataclass

from plotcheck.engine import Fact
from plotcheck.llm.cast import Cast, Entity, name_key
from plotcheck.llm.job import Job
from plotcheck.llm.quotes import letters
from plotcheck.llm.reading import ChunkNotes
from plotcheck.llm.replies import FactRow


@dataclass(frozen=True, eq=False)
class Entry:
    sentence: int
    fact: FactRow
    entity: Entity
    others: tuple[Entity, ...]
    """Those whom its value names: "Tom: sister: Ann" is about Ann too."""


def entries_of(notes: Sequence[ChunkNotes], cast: Cast) -> list[Entry]:
    """In story order. Of a fact that is repeated word for word, the first and the last telling are kept."""
    tellings: dict[tuple[Entity, str, str], list[Entry]] = {}
    for chunk in notes:
        names = {name_key(name): cast[row.name] for row in chunk.cast for name in (row.name, *_proper(row.aliases))}
        for index, fact in sorted(chunk.facts, key=lambda pair: pair[0]):
            entity, value = cast[fact.entity], f" {name_key(fact.value)} "
            others = dict.fromkeys(other for name, other in names.items() if f" {name} " in value and other != entity)
            told = tellings.setdefault((entity, fact.attribute, value), [])
            if not told or told[-1].sentence != index:
                told[1:] = [Entry(index, fact, entity, tuple(others))]
    return sorted((entry for told in tellings.values() for entry in told), key=lambda entry: entry.sentence)


def bible_facts(job: Job, notes: Sequence[ChunkNotes], cast: Cast) -> list[Fact]:
    """The facts, and each alias that the text bears out, with the sentence that first uses it."""
    found: dict[tuple[Entity, str, str], tuple[int, str]] = {}
    for chunk in notes:
        texts = {index: letters(job.sentences[index].text) for index in chunk.sentences}
        for row in chunk.cast:
            entity = cast[row.name]
            for alias in (row.name, *row.aliases):
                index = next((index for index, text in texts.items() if letters(alias) in text), None)
                if index is not None and name_key(alias) != name_key(entity.name):
                    found.setdefault((entity, "alias", alias), (index, "narrator"))
        for index, fact in chunk.facts:
            found.setdefault((cast[fact.entity], fact.attribute, fact.value), (index, fact.asserted_by))
    return [
        Fact(entity.name, attribute, value, asserted_by, job.sentences[index].span, entity.category)
        for (entity, attribute, value), (index, asserted_by) in sorted(found.items(), key=lambda item: item[1][0])
    ]


def _proper(aliases: Sequence[str]) -> list[str]:
    return [alias for alias in aliases if alias[0].isupper()]
