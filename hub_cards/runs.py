"""What a card says about a model: the one record that every trainer puts in its `results.json`."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath
from re import fullmatch
from typing import Any

Record = Mapping[str, Any]

RECORD_KEY = "card"


@dataclass
class Run:
    """Every field has a default, since a model may come without its results."""

    license: str = "unknown"
    base: str | None = None
    dataset: str | None = None
    config: str | None = None
    scores: dict[str, float] = field(default_factory=dict)
    """On the test split."""
    baseline_name: str = ""
    baseline_scores: dict[str, float] = field(default_factory=dict)
    story_blind_scores: dict[str, float] = field(default_factory=dict)
    """Those of TF-IDF on single sentences."""
    losses: list[float] = field(default_factory=list)
    training: dict[str, Any] = field(default_factory=dict)
    """The rows of the card's provenance table."""
    provenance: str = ""
    variant: str | None = None
    """Which baseline, if the model is one."""
    unlicensed: bool = False
    """It learned from stories that state no licence."""
    measured: list[dict[str, Any]] = field(default_factory=list)
    """Benchmarks' tables: each has a `title`, a `command` and a `table`, and may have a `plot`."""


Summarise = Callable[[str, Record], Run]
"""Makes the record for a kind of model from a `results.json` that has none."""


def is_hub_id(name: str) -> bool:
    return bool(fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name)) and not Path(name).is_dir()


def public_name(name: str) -> str:
    """A Hub id as it is, and a folder without the path to it."""
    return name if is_hub_id(name) else PureWindowsPath(name).name


def with_record(results: Record, run: Run) -> dict[str, Any]:
    """What a trainer saves: `run`, beside whatever else it measured."""
    return {**results, RECORD_KEY: asdict(run)}


def rounded_scores(record: Record) -> dict[str, float]:
    return {name: round(value, 3) for name, value in record.items() if isinstance(value, float)}
