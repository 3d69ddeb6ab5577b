"""Gathers what an engine says the story establishes under the names of its cast."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from ficclaim_core.text.cast import Entity
from ficclaim_core.text.document import Span
from ficclaim_core.text.facts.clauses import BACKGROUND, DESCRIPTION, EVENTS, FAMILY, HABITS, HAS, LOOKS
from ficclaim_core.text.facts.kinds import kinds_of
from ficclaim_core.text.lexicon import COLOURS, KIN, words
from ficclaim_core.text.story import Story
from plotcheck.bible.facts import sheet_facts
from plotcheck.bible.likeness import find_look_alikes
from plotcheck.bible.model import INVOLVED, Attribute, Bible, BibleFact, Entry
from plotcheck.bible.spellings import find_spellings
from plotcheck.bible.statements import statement
from plotcheck.bible.timeline import find_scenes
from plotcheck.engine import Fact
from plotcheck.findings import Finding
from plotcheck.inputs.manuscript import Manuscript

_KIND_OF_CATEGORY = {"character": "person", "place": "place"}
# Someone can have several of each of these, so two values do not differ.
_SEVERAL = (
    {"", "age at the time", "rough age", INVOLVED}
    | words("description looks family habits background has feature hair death events dog cat horse")
    | (KIN.keys() - words("mother father wife husband"))
)
# An entry opens with who it is, then has what can be compared, and ends with what happens.
_ORDER = {DESCRIPTION: -1, LOOKS: 1, FAMILY: 2, HAS: 3, HABITS: 4, BACKGROUND: 5, EVENTS: 6, INVOLVED: 7}


def build_bible(manuscript: Manuscript, facts: Sequence[Fact], findings: Iterable[Finding]) -> Bible:
    """The bible of a checked manuscript.

    Args:
        manuscript: Its `identities` decide which names are merged or split.
        facts: What `Engine.facts` gives for its sentences. What the story says in its own words is added.
        findings: Facts from their passages are marked as disputed.
    """
    story = manuscript.sentences
    entries = _named_entries(story)
    by_form = {form.casefold(): entry for entry in reversed(entries) for form in entry.forms}
    stated: dict[str, list[BibleFact]] = defaultdict(list)
    for fact in sheet_facts(story, [fact for fact in facts if fact.category != "timeline"]):
        if (entry := by_form.get(fact.entity.casefold())) is None:
            entries.append(entry := Entry(fact.entity, _KIND_OF_CATEGORY.get(fact.category, "thing")))
            by_form[fact.entity.casefold()] = entry
        if fact.attribute != "alias":
            stated[entry.name].append(_stated(entry.name, fact))
        elif fact.value != entry.name:
            entry.aliases = sorted({*entry.aliases, fact.value})
    for entry in entries:
        entry.attributes = _by_attribute(stated[entry.name])
    chapters = _chapter_labels(story)
    bible = Bible(
        manuscript.title,
        chapters,
        [entry for entry in entries if entry.kind in ("person", "animal", "family")],
        [entry for entry in entries if entry.kind in ("place", "business")],
        sorted(
            (entry for entry in entries if entry.kind in ("vessel", "thing")), key=lambda entry: not entry.attributes
        ),
        find_scenes(story, chapters),
        [_stated(fact.entity, fact) for fact in facts if fact.category == "timeline" and fact.attribute != "alias"],
        find_spellings(story),
        story.identities,
        pins=[],
    )
    mark_disputed(bible, findings)
    return bible


def mark_disputed(bible: Bible, findings: Iterable[Finding]) -> None:
    """Marks the facts that come from these findings' passages, and no others."""
    flagged = {span for finding in findings for span in (finding.passage, *finding.places)}
    for fact in (*bible.events, *(fact for entry in bible.entries for fact in entry.facts)):
        fact.disputed, fact.differs = fact.span in flagged, False
    for entry in bible.entries:
        _mark_differences(entry)


def _named_entries(story: Story) -> list[Entry]:
    """The most mentioned first."""
    first: dict[str, Span] = {}
    for sentence, mentions in zip(story, story.cast.mentions, strict=True):
        for mention in (mention for mention in mentions if mention.is_name):
            first.setdefault(mention.entity, sentence.span)
    entities: list[Entity] = sorted(story.cast.entities.values(), key=lambda entity: -entity.count)
    alike, kinds = find_look_alikes(entities), kinds_of(story)
    return [
        Entry(
            one.name,
            kinds[one.name],
            sorted(one.forms.keys() - {one.name}),
            dict(one.forms.most_common()),
            one.count,
            one.chapters,
            first[one.name],
            alike[one.name],
        )
        for one in entities
    ]


def _stated(name: str, fact: Fact) -> BibleFact:
    sentence = statement(name, fact.attribute, fact.value, fact.asserted_by)
    return BibleFact(name, fact.attribute, fact.value, fact.asserted_by, fact.span, sentence)


def _by_attribute(facts: Sequence[BibleFact]) -> list[Attribute]:
    names = sorted(dict.fromkeys(fact.attribute for fact in facts), key=lambda name: _ORDER.get(name, 0))
    return [Attribute(name, [fact for fact in facts if fact.attribute == name], differs=False) for name in names]


def _mark_differences(entry: Entry) -> None:
    for attribute in entry.attributes:
        rivals = defaultdict(list)
        for fact in attribute.facts:
            if claim := _exclusive_claim(fact):
                rivals[claim[0]].append((claim[1], fact))
        for claims in (claims for claims in rivals.values() if _disagree({value for value, _ in claims})):
            attribute.differs = True
            is_open = _disagree({value for value, fact in claims if not fact.disputed})
            for _, fact in claims:
                fact.differs = is_open and not fact.disputed
    # "Has grey eyes and a scar" is no more settled than the grey.
    unsettled = [fact for fact in entry.facts if fact.differs]
    for fact in (fact for fact in entry.facts if fact.attribute in _ORDER):
        fact.differs = any(one.span == fact.span and one.value in fact.value for one in unsettled)


def _exclusive_claim(fact: BibleFact) -> tuple[str, frozenset[str]] | None:
    """What a fact is about within its attribute, and the words of its value. None if it excludes no other."""
    parts = fact.value.casefold().replace("gray", "grey").replace("blonde", "blond").split() or [""]
    if fact.attribute == "clothing":
        colours = COLOURS.intersection(parts)
        return (parts[-1], colours) if colours else None
    return None if fact.attribute in _SEVERAL or fact.attribute.endswith(" mentioned") else ("", frozenset(parts))


def _disagree(values: set[frozenset[str]]) -> bool:
    """Pale blue only says more than blue."""
    shortest = min(values, key=len, default=frozenset())
    return not all(shortest <= value for value in values)


def _chapter_labels(story: Story) -> list[str]:
    """A title that recurs, as Chapter 1 does in a series, gets its file's name and folder."""
    titles, files = story.chapter_titles, dict(zip(story.chapters, (one.span.file for one in story), strict=True))
    counts = Counter(titles)
    places = ["/".join(PurePath(files[number] or "").parts[-2:]) for number in range(len(titles))]
    if len(set(places)) == 1:
        return titles
    return [
        title if counts[title] == 1 else place if place.endswith(title) else f"{place}, {title}"
        for title, place in zip(titles, places, strict=True)
    ]
