"""What an engine hands back. Reports know these types and nothing of models."""

import hashlib
import html
import re
import unicodedata
from dataclasses import dataclass, field

from ficclaim_core.text.document import Span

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
ID_PATTERN = r"pc-[0-9a-f]{10}"
# The markup with letters in it that a Markdown quote can hold: link addresses, note marks, tags and remarks.
_LETTERED_MARKUP = re.compile(r"(?<=\])\([^()]*\)|\[\^\w+\]|</?[a-z][^<>]*>|<!--.*?-->", re.DOTALL)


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
    """The best evidence comes first."""
    places: tuple[Span, ...] = ()
    """The further sentences that make the same slip, as a renamed character's do."""

    @property
    def id(self) -> str:
        """Depends only on the words of the passage and of its first evidence, so it lasts from draft to draft."""
        return self.ids[0]

    @property
    def ids(self) -> list[str]:
        """The id under each piece of evidence, since another engine may put another first."""
        return quote_ids(self.passage.quote, [span.quote for span in self.evidence])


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


def quote_ids(passage: str, evidence: list[str]) -> list[str]:
    """Writers store these ids, so the recipe must never change."""
    pairs = (sorted([_words(passage), _words(other)]) for other in evidence or [""])
    # The prefix keeps a spreadsheet from reading an id as a number.
    return ["pc-" + hashlib.sha256("\n".join(pair).encode()).hexdigest()[:10] for pair in pairs]


def _words(quote: str) -> str:
    """Letters and digits alone: punctuation, emphasis marks and line breaks differ from format to format."""
    unmarked = html.unescape(_LETTERED_MARKUP.sub("", quote))
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", unmarked).casefold())
