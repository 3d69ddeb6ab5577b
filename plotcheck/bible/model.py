"""A story bible as plain data."""

from dataclasses import dataclass, field

from ficclaim_core.text.cast import Identities
from ficclaim_core.text.document import Span
from ficclaim_core.text.facts.clauses import BACKGROUND, DESCRIPTION, EVENTS

SECTIONS = ("characters", "places", "objects")
INVOLVED = "involved in"
# What happens in one draft binds no later one, so these become canon only if they are pinned.
HAPPENINGS = (EVENTS, INVOLVED)


@dataclass
class BibleFact:
    entity: str
    attribute: str
    value: str
    asserted_by: str
    """`narrator`, a character, or `dialogue` if the speaker is not known."""
    span: Span
    statement: str
    """The fact as a sentence that stands alone, as canon takes it."""
    disputed: bool = False
    """Whether a finding flags its passage."""
    differs: bool = False
    """Whether a passage that no finding flags gives another value."""


@dataclass
class Attribute:
    name: str
    facts: list[BibleFact]
    differs: bool
    """Whether its facts give values that exclude each other."""


@dataclass
class Entry:
    name: str
    kind: str
    """One of the cast's `KINDS`."""
    aliases: list[str] = field(default_factory=list)
    forms: dict[str, int] = field(default_factory=dict)
    """How often each wording of the name occurs. Empty for what has no name, such as `the van`."""
    count: int = 0
    chapters: list[int] = field(default_factory=list)
    """Indices into `Bible.chapters`."""
    first: Span | None = None
    """The sentence that first names it."""
    look_alikes: list[str] = field(default_factory=list)
    """Other entries, whose names might be slips for this one or the other way round."""
    attributes: list[Attribute] = field(default_factory=list)

    @property
    def facts(self) -> list[BibleFact]:
        return [fact for attribute in self.attributes for fact in attribute.facts]

    @property
    def gist(self) -> str:
        """Who or what it is, in a line."""
        told = (one.facts[0] for one in self.attributes if one.name in (DESCRIPTION, "occupation", BACKGROUND))
        return "; ".join(fact.value for fact in told)


@dataclass
class SceneTime:
    text: str
    kind: str
    """`date`, `day`, `hour`, or a `step` such as "three days later"."""
    frame: str
    """`present`, `flashback`, or `spoken` for a time that a character mentions."""
    span: Span


@dataclass
class Scene:
    number: int
    chapter: str
    opening: Span
    is_flashback: bool
    times: list[SceneTime]


@dataclass
class Spelling:
    word: str
    count: int
    first: Span


@dataclass
class Bible:
    title: str
    chapters: list[str]
    characters: list[Entry]
    places: list[Entry]
    objects: list[Entry]
    scenes: list[Scene]
    events: list[BibleFact]
    """The dated events that a large model noted. The default engine has none."""
    spellings: list[list[Spelling]]
    """The ways in which one word is written, the commonest first."""
    identities: Identities
    pins: list[str]
    """Statements that the writer has made canon."""

    @property
    def sections(self) -> dict[str, list[Entry]]:
        return dict(zip(SECTIONS, (self.characters, self.places, self.objects), strict=True))

    @property
    def entries(self) -> list[Entry]:
        return [*self.characters, *self.places, *self.objects]
