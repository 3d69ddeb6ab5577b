"""What the analysis finds: entities, and the words that stand for them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

NARRATOR = "the narrator"
KINDS = ("person", "animal", "family", "place", "vessel", "business", "thing")


class Mention(NamedTuple):
    """Tokens `first` up to `last` of a sentence, which stand for `entity`: a name, a pronoun or a description."""

    first: int
    last: int
    entity: str
    is_pronoun: bool
    is_name: bool = False
    confidence: float = 1.0
    """The estimated chance that `entity` is the one meant."""


@dataclass
class Entity:
    name: str
    """The commonest of its forms."""
    forms: Counter[str] = field(default_factory=Counter)
    """How often each wording of the name occurs. No two entities share one."""
    gender: str | None = None
    kind: str = "thing"
    """One of `KINDS`."""
    chapters: list[int] = field(default_factory=list)
    """Those in which it is named, as `Story.chapters` numbers them."""

    @property
    def count(self) -> int:
        return self.forms.total()

    @property
    def is_character(self) -> bool:
        return self.kind in ("person", "animal")


@dataclass
class Cast:
    entities: dict[str, Entity]
    """The named people, places and things, by name."""
    mentions: list[list[Mention]]
    """For each sentence. An entity is a name, `the narrator`, or a description: `the widow`, `Mara's mother`."""
    speakers: list[str | None]
    narrators: list[str | None]


@dataclass(frozen=True)
class Identities:
    """A writer's word on who is who, which overrules the analysis.

    Args:
        merges: Groups of names, each of which is one entity. A name brings its other forms along.
        splits: Forms that are each an entity of their own.
    """

    merges: list[list[str]] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)

    @classmethod
    def joined(cls, parts: Iterable["Identities"]) -> "Identities":
        whole = cls()
        for part in parts:
            whole.merges.extend(names for names in part.merges if names not in whole.merges)
            whole.splits.extend(form for form in part.splits if form not in whole.splits)
        return whole
