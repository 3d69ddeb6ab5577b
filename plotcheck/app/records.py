"""What the app stores of a book. A change to these classes is a change to the stored format."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json, write_json
from ficclaim_core.storage.versions import require_known_format
from ficclaim_core.text.cast import Identities
from plotcheck.choice import Choice
from plotcheck.engine import Fact
from plotcheck.findings import Report

T = TypeVar("T")
FORMAT_VERSION = 1

FindingStatus = Literal["open", "fixed", "dismissed"]


@dataclass(frozen=True)
class CheckRequest:
    route: Literal["private", "model", "chat"]
    choice: Choice | None = None
    """The model that the writer was shown, whatever is saved by the time that the check runs."""
    max_cost: float | None = None
    replies: tuple[str, ...] = ()


@dataclass
class DraftRecord:
    folder: str
    inputs: list[str]
    """The files and folders that were dropped, in reading order."""
    words: int
    added: str
    request: CheckRequest | None = None
    state: Literal["new", "checking", "stopped", "checked"] = "new"
    why_stopped: str = ""


@dataclass(frozen=True)
class WriterStep:
    """One thing that the writer did. A book's decisions are the sum of its steps, so undo only drops the last."""

    action: FindingStatus | Literal["merge", "split", "pin", "unpin"]
    subjects: tuple[str, ...]
    """A finding's id, the names to merge, the name to split off, or a fact as a sentence."""
    draft: str = ""
    reason: str = ""


@dataclass
class BookRecord:
    title: str
    drafts: list[DraftRecord] = field(default_factory=list)
    steps: list[WriterStep] = field(default_factory=list)
    shows_doubtful: bool = False


@dataclass(frozen=True)
class CheckRecord:
    """A finished check of one draft."""

    text_digest: str
    """Of the text that the offsets refer to. A later release may read the same file differently."""
    report: Report
    """Every finding, doubtful ones included, in reading order."""
    threshold: float
    characters: dict[str, list[str]]
    """By a finding's id."""
    resolved_in_word: list[str]
    canon: list[str]
    identities: Identities
    model_facts: list[Fact] | None
    """A language model's notes, for the style sheet. The default engine's facts are read from the text when needed."""
    headline: str
    about: list[str]


def save_record(path: Path, record: Any) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, **_adapter(type(record)).dump_python(record, mode="json")})


def load_record(path: Path, kind: type[T]) -> T:
    try:
        stored = read_json(path)
        require_known_format(stored["format_version"], FORMAT_VERSION, path)
        return _adapter(kind).validate_python(stored)
    except (ValueError, KeyError, TypeError):
        raise FicClaimError(f"{path}: the file is damaged. Put back a copy of it, or delete the book.") from None


_adapter: Any = cache(TypeAdapter)
