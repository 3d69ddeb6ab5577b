"""Who is who: joining the names that different chunks gave to one person, place or thing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from plotcheck.llm.cutting import cut, strength
from plotcheck.llm.job import MOST_HALVINGS, SIZE_PROBLEMS, Job
from plotcheck.llm.prompting import conversation, fenced
from plotcheck.llm.reading import ChunkNotes
from plotcheck.llm.replies import CastRow, parse_groups

LONGEST_PAGE = 12_000
ALIASES_SHOWN = 4


@dataclass(eq=False)
class Entity:
    name: str
    category: str
    descriptions: list[str] = field(default_factory=list)
    """One from each chunk that lists it."""
    aliases: list[str] = field(default_factory=list)

    @property
    def other_names(self) -> list[str]:
        return list(
            {name_key(alias): alias for alias in self.aliases if name_key(alias) != name_key(self.name)}.values()
        )

    @property
    def title(self) -> str:
        others = self.other_names[:ALIASES_SHOWN]
        return f"{self.name} (also {'; '.join(others)})" if others else self.name


def name_key(name: str) -> str:
    return re.sub(r"^(?:the|an?) ", "", " ".join(re.findall(r"[^\W_]+", name.casefold()))) or name


class Cast:
    def __init__(self, notes: Sequence[ChunkNotes]) -> None:
        self._entities: dict[str, Entity] = {}
        self._keys: dict[Entity, list[str]] = {}
        for chunk in notes:
            for row in chunk.cast:
                self._add(row)
        for chunk in notes:
            for _, fact in chunk.facts:
                if name_key(fact.entity) not in self._entities:
                    self._add(CastRow(fact.entity, _category_of(fact.kind), f"{fact.attribute}: {fact.value}"[:80], ()))
        self._join_stated_aliases()

    def __getitem__(self, name: str) -> Entity:
        return self._entities[name_key(name)]

    @property
    def entities(self) -> list[Entity]:
        return list(self._keys)

    def join(self, names: Iterable[str]) -> None:
        """Make one entity of these, under the first one's name."""
        kept, *others = dict.fromkeys(self[name] for name in names)
        for other in others:
            kept.aliases += [other.name, *other.aliases]
            kept.descriptions += other.descriptions
            self._entities |= dict.fromkeys(self._keys[other], kept)
            self._keys[kept] += self._keys.pop(other)

    def _add(self, row: CastRow) -> None:
        key = name_key(row.name)
        entity = self._entities.setdefault(key, Entity(row.name, row.category))
        self._keys[entity] = [key]
        entity.descriptions.append(row.description)
        entity.aliases += row.aliases

    def _join_stated_aliases(self) -> None:
        """A proper name that only one entity claims as an alias is that entity's. "Mr. Reed" may be two brothers."""
        claims = defaultdict(set)
        for entity in self.entities:
            for alias in entity.other_names:
                if alias[0].isupper() and name_key(alias) in self._entities:
                    claims[self[alias].name].add(entity.name)
        for alias, owners in claims.items():
            if len(owners) == 1 and self[alias].category == self[owner := owners.pop()].category:
                self.join(sorted([owner, alias], key=lambda name: -len(self[name].descriptions)))


def link_cast(job: Job, notes: Sequence[ChunkNotes]) -> Cast:
    """The cast, with the names joined that the text or the model says are one."""
    cast = Cast(notes)
    if len(notes) < 2 or len(cast.entities) < 2:
        return cast
    budget = job.budget("cast", reply_share=0.25, longest_reply=4000)
    for halvings in range(MOST_HALVINGS + 1):
        pages = _pages(job, cast.entities, min(budget.material, LONGEST_PAGE) >> halvings)
        requests = [
            conversation("cast", fenced("notes", "\n".join(map(_entry, page, _from_one(page))))) for page in pages
        ]
        replies = job.llm.chat(requests, max_tokens=budget.reply, validate=parse_groups, label="Matching names")
        if not any(reply.problem in SIZE_PROBLEMS for reply in replies):
            break
    for page, reply in zip(pages, replies, strict=True):
        if not reply.ok:
            unmatched = {name_key(name) for entity in page for name in (entity.name, *entity.aliases)}
            about = (index for chunk in notes for index, fact in chunk.facts if name_key(fact.entity) in unmatched)
            job.skip(about, f"its names were not matched with the rest of the book: {reply.reason}")
            continue
        for group in parse_groups(reply.text):
            if names := [page[number - 1].name for number in group if number in _from_one(page)]:
                cast.join(names)
    return cast


def _pages(job: Job, entities: list[Entity], limit: int) -> list[list[Entity]]:
    """A cast too long for one page is sorted so that like names meet, and its leads stand on every page."""
    sizes = {entity: job.llm.count_tokens(_entry(entity, 999)) + 1 for entity in entities}
    leads: list[Entity] = []
    if sum(sizes.values()) > limit:
        room = limit // 4
        for entity in sorted(entities, key=lambda each: -len(each.descriptions)):
            if (room := room - sizes[entity]) < 0:
                break
            leads.append(entity)
        limit -= limit // 4
    rest = sorted((entity for entity in entities if entity not in leads), key=_surname_first)
    runs = cut([sizes[entity] for entity in rest], [strength(0, entity.name) for entity in rest], limit)
    return [sorted([*leads, *rest[run.start : run.stop]], key=_surname_first) for run in runs]


def _surname_first(entity: Entity) -> tuple[str, list[str]]:
    return entity.category, name_key(entity.name).split()[::-1]


def _from_one(page: list[Entity]) -> range:
    return range(1, len(page) + 1)


def _entry(entity: Entity, number: int) -> str:
    return f"[{number}] {entity.title}: {'; '.join(list(dict.fromkeys(entity.descriptions))[:2])}"


def _category_of(kind: str) -> str:
    return {"place": "place", "object": "object", "time": "timeline", "event": "timeline"}.get(kind, "character")
