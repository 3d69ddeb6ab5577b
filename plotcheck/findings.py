"""What an engine hands back. Reports know these types and nothing of models."""

from dataclasses import dataclass, field

from ficclaim_core.document import Span

KINDS = (
    "appearance",
    "name",
    "kinship",
    "number",
    "time",
    "place",
    "object",
    "presence",
    "knowledge",
    "event",
    "other",
)


@dataclass(frozen=True)
class Finding:
    """A passage, and the sentences that it contradicts."""

    kind: str
    confidence: float
    explanation: str
    suggestion: str | None
    """A replacement for the passage."""
    passage: Span
    evidence: tuple[Span, ...]


@dataclass(frozen=True)
class Skipped:
    """Text that should have been checked and was not."""

    span: Span
    reason: str


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader should know about this check, such as what its engine tends to miss."""
