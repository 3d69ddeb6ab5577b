"""The contract between the command and the engines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ficclaim_core.text.document import Sentence, Span
from plotcheck.findings import Report


@dataclass(frozen=True)
class Fact:
    """One line of a story bible."""

    entity: str
    attribute: str
    value: str
    asserted_by: str
    """`narrator`, or the character who says it."""
    span: Span
    category: str = "character"
    """`character`, `place`, `object` or `timeline`."""


class Engine(Protocol):
    """Reads one story: the sentences of a file, or of a book's or a series' files, in reading order."""

    default_min_confidence: float

    def check(self, sentences: Sequence[Sentence]) -> Report:
        """One finding for each contradiction, doubtful ones included: the caller applies the threshold."""

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        """What the story establishes, for its bible."""
