"""The contract between the command and the engines."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from ficclaim_core.text.document import Sentence, Span
from plotcheck.findings import Finding, Report

_watcher: ContextVar[Callable[[list[Finding]], None] | None] = ContextVar("findings_watcher", default=None)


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
    is_note: bool = False
    """Whether a language model noted it, and not a pattern, which is easier to mislead."""


class Engine(Protocol):
    """Reads one story: the sentences of a file, or of a book's or a series' files, in reading order."""

    default_min_confidence: float

    def check(self, sentences: Sequence[Sentence]) -> Report:
        """One finding for each contradiction, doubtful ones included: the caller applies the threshold."""

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        """What the story establishes, for its bible."""


@contextmanager
def watching_findings(watcher: Callable[[list[Finding]], None]) -> Iterator[None]:
    """Within the block, and in this thread, `watcher` gets the findings that an engine is sure of before it ends."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def announce_early(findings: list[Finding]) -> None:
    """For an engine to call. The findings must also be in its report."""
    if findings and (watcher := _watcher.get()):
        watcher(findings)
