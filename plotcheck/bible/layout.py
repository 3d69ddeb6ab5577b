"""A bible as headings, paragraphs, facts and tables, which Markdown and Word both show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ficclaim_core.text.facts.times import FLASHBACK, PRESENT, SPOKEN
from plotcheck.bible.model import HAPPENINGS, Bible, BibleFact, Entry, Scene
from plotcheck.reports.places import Locator
from plotcheck.reports.wording import counted

DISPUTED, DIFFERS = "(disputed)", "(differs)"
SAME, APART = "Same:", "Apart:"
_NONE = "None found."


class Title(NamedTuple):
    level: int
    text: str


class Bullet(NamedTuple):
    statement: str
    mark: str
    quotes: Sequence[str]
    is_canon: bool = True


class Table(NamedTuple):
    rows: list[dict[str, str]]


Block = Title | Bullet | Table | str


def blocks(bible: Bible, instructions: str, locator: Locator) -> Iterator[Block]:
    yield from (Title(1, f"Story bible: {bible.title}"), instructions)
    if bible.pins:
        yield Title(2, "Pinned facts")
        yield from (Bullet(pin, "", ()) for pin in bible.pins)
    yield from _names_to_check(bible, locator)
    for section, entries in bible.sections.items():
        yield Title(2, section.capitalize())
        for entry in (entry for entry in entries if entry.attributes):
            yield from _entry(entry, bible, locator)
        others = [entry for entry in entries if not entry.attributes]
        if others:
            yield from [Title(3, f"Other {section}")] * (len(others) < len(entries))
            yield Table([{"Name": _forms(one), "Kind": one.kind, "Where": chapter_list(one, bible)} for one in others])
        yield from [_NONE] * (not entries)
    yield from _timeline(bible, locator)
    yield Title(2, "Words written in two ways")
    spellings = [
        {
            "Usually": f"{usual.word} ({usual.count})",
            "Also": "; ".join(
                f"{other.word} ({other.count}), first at {locator.place(other.first)}" for other in others
            ),
        }
        for usual, *others in bible.spellings
    ]
    yield Table(spellings) if spellings else _NONE


def _names_to_check(bible: Bible, locator: Locator) -> Iterator[Block]:
    yield Title(2, "Names to check")
    yield from (f"{SAME} {' = '.join(names)}" for names in bible.identities.merges)
    yield from (f"{APART} {name}" for name in bible.identities.splits)
    named = {entry.name: entry for entry in bible.entries if entry.first}
    rank = {name: (-entry.count, name) for name, entry in named.items()}
    alike = [
        {
            "Name": _forms(entry),
            "Looks like": "; ".join(_forms(named[name]) for name in commoner),
            "First at": locator.place(entry.first),
        }
        for entry in named.values()
        if entry.first and (commoner := [name for name in entry.look_alikes if rank[name] < rank[entry.name]])
    ]
    once = [entry.name for entry in named.values() if entry.count == 1]
    yield from [Table(alike)] * bool(alike)
    yield from [f"Named only once: {'; '.join(sorted(once))}."] * bool(once)
    yield from [_NONE] * (not alike and not once)


def _entry(entry: Entry, bible: Bible, locator: Locator) -> Iterator[Block]:
    yield Title(3, entry.name)
    if entry.aliases:
        yield f"Also called: {', '.join(entry.aliases)}"
    if entry.forms:
        forms = f" ({_forms(entry)})" if len(entry.forms) > 1 else ""
        yield f"Named {counted(entry.count, 'time')}{forms}, in {chapter_list(entry, bible)}."
    for attribute in entry.attributes:
        name = attribute.name[:1].upper() + attribute.name[1:] or "In general"
        yield Title(4, name + ": values differ" * attribute.differs)
        yield from _claims(attribute.facts, locator, attribute.name not in HAPPENINGS)


def _claims(facts: Sequence[BibleFact], locator: Locator, is_canon: bool = True) -> Iterator[Bullet]:
    """A fact that the story repeats stands once, with all its quotes."""
    quotes = defaultdict(list)
    for fact in facts:
        mark = DISPUTED if fact.disputed else DIFFERS if fact.differs else ""
        quotes[fact.statement, mark].append(f"{fact.span.quote} ({locator.place(fact.span)})")
    return (Bullet(*claim, list(dict.fromkeys(found)), is_canon) for claim, found in quotes.items())


def _timeline(bible: Bible, locator: Locator) -> Iterator[Block]:
    def row(scene: Scene, **columns: str) -> dict[str, str]:
        opening = scene.opening.quote.split()
        where = {
            "Scene": str(scene.number),
            "Chapter": scene.chapter,
            "Opens": " ".join(opening[:8]) + "…" * (len(opening) > 8),
        }
        return where | {
            name: "; ".join(dict.fromkeys(time.text for time in scene.times if time.frame == frame))
            for name, frame in columns.items()
        }

    yield Title(2, "Timeline")
    if present := [row(scene, When=PRESENT, Spoken=SPOKEN) for scene in bible.scenes if not scene.is_flashback]:
        yield Table(present)
    if past := [one for one in (row(scene, When=FLASHBACK) for scene in bible.scenes) if one["When"]]:
        yield from (Title(3, "Flashbacks and earlier times"), Table(past))
    if bible.events:
        yield Title(3, "Events")
        yield from _claims(bible.events, locator)


def _forms(entry: Entry) -> str:
    return ", ".join(f"{form} ×{count}" for form, count in entry.forms.items()) or entry.name


def chapter_list(entry: Entry, bible: Bible) -> str:
    runs = (
        [bible.chapters[chapter] for _, chapter in run]
        for _, run in groupby(enumerate(entry.chapters), key=lambda pair: pair[1] - pair[0])
    )
    return "; ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else "; ".join(run) for run in runs) or "the text"
