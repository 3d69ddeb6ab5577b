"""A story bible: what an engine says the story establishes, gathered under the names of its cast."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ficclaim_core.text.document import Span
from plotcheck.engine import Fact
from plotcheck.findings import Finding
from plotcheck.inputs.manuscript import Manuscript

SECTIONS = {"character": "characters", "place": "places", "object": "objects"}
# A name that is mentioned less often, and of which nothing is known, is mostly a stray capital.
FEWEST_MENTIONS = 3
# The first pattern that matches `attribute=value` words the fact as a story would, which is what engines read best.
_PHRASINGS = (
    (r"eye colou?r=.*", "{entity}'s eyes are {value}"),
    (r"hair colou?r=.*", "{entity}'s hair is {value}"),
    (r"age=[\w-]+", "{entity} is {value} years old"),
    (r"year of birth=.*", "{entity} was born in {value}"),
    (r"look=\w+", "{entity} is {value}"),
    # "Tom is dead" would be canon from the first page on.
    (r"death=\w+|status=dead", "{entity} dies at some point"),
    (r"=.*", "{entity}: {value}"),
    (r"[^=]* (?:of|in|at|to|by|with|from)=.*", "{entity} is {attribute} {value}"),
    (r"(?:(?:\w+ )?\w+[^siu]s|children)=.*", "{entity}'s {attribute} are {value}"),
    (r".*", "{entity}'s {attribute} is {value}"),
)


@dataclass
class Entry:
    name: str
    aliases: set[str]
    facts: list[Fact] = field(default_factory=list)


@dataclass
class Bible:
    title: str
    sections: dict[str, list[Entry]]
    timeline: list[Fact]
    disputed: set[Span]
    """Passages that a finding flags. Their facts must not become canon unless the writer says so."""


def build_bible(story: Manuscript, facts: Sequence[Fact], findings: Iterable[Finding]) -> Bible:
    members = sorted(story.sentences.cast.entities.values(), key=lambda entity: -entity.count)
    by_alias = {alias.casefold(): member for member in reversed(members) for alias in member.forms}
    entries: dict[str, tuple[str, Entry]] = {}
    for fact in facts:
        if fact.category != "timeline":
            member = by_alias.get(fact.entity.casefold())
            new = Entry(member.name, set(member.forms) - {member.name}) if member else Entry(fact.entity, set())
            _, entry = entries.setdefault(new.name.casefold(), (SECTIONS.get(fact.category, "objects"), new))
            if fact.attribute != "alias":
                entry.facts.append(fact)
            elif fact.value != entry.name:
                entry.aliases.add(fact.value)
    listed = {alias for _, entry in entries.values() for alias in entry.aliases}
    for member in members:
        if member.kind != "thing" and member.count >= FEWEST_MENTIONS and member.name not in listed:
            section = "places" if member.kind == "place" else "characters"
            entries.setdefault(member.name.casefold(), (section, Entry(member.name, set(member.forms) - {member.name})))
    rank = {member.name: index for index, member in enumerate(members)}
    ordered = sorted(entries.values(), key=lambda pair: rank.get(pair[1].name, len(rank)))
    return Bible(
        story.title,
        {name: [entry for section, entry in ordered if section == name] for name in SECTIONS.values()},
        [fact for fact in facts if fact.category == "timeline" and fact.attribute != "alias"],
        {finding.passage for finding in findings},
    )


def statement(entity: str, attribute: str, value: str, asserted_by: str) -> str:
    """A fact as a sentence that stands alone, so that a writer can edit it and an engine can read it."""
    attribute = attribute.replace("_", " ")
    phrasing = next(
        phrasing for pattern, phrasing in _PHRASINGS if re.fullmatch(pattern, f"{attribute}={value}", re.DOTALL)
    )
    claim = (
        f"{value} is mentioned"
        if entity == "Timeline"
        else phrasing.format(entity=entity, attribute=attribute, value=value)
    )
    if asserted_by.casefold() not in ("", "narrator", "the narrator"):
        claim = f"According to {'a speaker' if asserted_by == 'dialogue' else asserted_by}, {claim}"
    claim = " ".join(claim.split())
    return claim[0].upper() + claim[1:] + ("" if claim.endswith((".", "!", "?")) else ".")
