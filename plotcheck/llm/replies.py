"""The forms of a model's replies. Each is sent as a JSON schema, and checked when it comes back."""

import re
from typing import Annotated, Any, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from ficclaim_core.llm.structured import Structured
from ficclaim_core.text.document import plain
from plotcheck.findings import KINDS

Place = TypeVar("Place")

LONGEST_PROSE = 700


def _prose(text: str) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return plain(text.encode(errors="replace").decode())[:LONGEST_PROSE]


def _not_the_example(text: str) -> str:
    """A small model may copy the example. That must count as no reading at all, and not as a clean story."""
    if text in ("what clashes", "...", ""):
        raise ValueError("write words of your own, not the example's")
    return text


def _chance(value: float) -> float:
    if not 0 <= value <= 100:
        raise ValueError("it must lie between 0 and 1")
    return value / 100 if value > 1 else value


def _lower(word: Any) -> str:
    return str(word).strip().lower()


Prose = Annotated[str, BeforeValidator(lambda text: "" if text is None else text), AfterValidator(_prose)]
OwnProse = Annotated[Prose, AfterValidator(_not_the_example)]
Kind = Annotated[
    str,
    BeforeValidator(lambda word: _lower(word) if _lower(word) in KINDS else "other"),
    WithJsonSchema({"type": "string", "enum": list(KINDS)}),
]


class Quote(Structured):
    line: int | None = None
    words: Prose


class NoteRow(NamedTuple):
    line: int
    entity: str
    attribute: str
    value: str
    speaker: str


class QuotedSuspect(Structured):
    why: OwnProse
    values: list[Prose] = Field(default_factory=list)
    quotes: list[Quote]
    """The passage, then its evidence."""


class ChunkReply(Structured):
    notes: list[Prose]
    """Strings, since objects would cost twice the tokens."""
    suspects: list[QuotedSuspect]

    @property
    def rows(self) -> list[NoteRow]:
        form = r"\[?(\d{1,6})\]? ?\| ?([^|]{1,80}?) ?\| ?([^|]{1,80}?) ?\| ?([^|]+?)(?: ?\| ?(.{0,80}))?"
        found = (re.fullmatch(form, note) for note in self.notes)
        return [NoteRow(int(row[1]), row[2], row[3].lower(), row[4], row[5] or "") for row in found if row]

    @model_validator(mode="after")
    def _most_notes_are_rows(self) -> Self:
        """A few bad notes among a hundred are counted, and not worth a second reading."""
        if len(self.rows) < len(self.notes) * 3 / 4:
            raise ValueError("each note must be line|entity|attribute|value")
        return self


class NotedSuspect(Structured):
    why: OwnProse
    values: list[Prose] = Field(default_factory=list)
    notes: list[int]


class PageReply(Structured):
    suspects: list[NotedSuspect]


class ReportedError(Structured, Generic[Place]):
    """An error as a model describes it, with its sentences as line numbers or as quotes."""

    passage: Place
    evidence: list[Place]
    recurs: list[Place] = Field(default_factory=list)
    kind: Kind = "other"
    confidence: Annotated[float, AfterValidator(_chance)]
    explanation: OwnProse
    wrong: Prose = ""
    right: Prose = ""
    everywhere: bool = False


class NumberedError(ReportedError[int]):
    pass


class SuspicionVerdict(Structured):
    suspicion: int
    check: Prose = ""
    verdict: Annotated[Literal["error", "doubtful", "explained", "repeat", "ask"], BeforeValidator(_lower)]
    search: list[Prose] = Field(default_factory=list)
    finding: NumberedError | None = None

    @model_validator(mode="after")
    def _an_error_has_its_finding(self) -> Self:
        if self.verdict in ("error", "doubtful") and self.finding is None:
            raise ValueError('an error needs its "finding"')
        return self


class VerdictsReply(Structured):
    verdicts: Annotated[list[SuspicionVerdict], Field(min_length=1)]


class PairReply(Structured):
    a: Prose
    b: Prose
    """What each value stands for."""
    same: bool
