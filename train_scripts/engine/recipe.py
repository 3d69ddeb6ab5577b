"""The recipe file of `train_engine`."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_text
from ficclaim_core.storage.parsing import parse_toml
from train_scripts.common.settings import TrainingSettings

SHIPPED_RECIPE = Path(__file__).with_name("recipe.toml")


@dataclass(frozen=True)
class DataSettings:
    novella_drafts: int
    names_per_draft: int
    name_rounds: int
    old_books: int
    old_stories: int
    novellas: int | None = None
    """How many of each split to read. By default, all."""


@dataclass(frozen=True)
class AdapterShape:
    base: str
    layers: int
    """Only the top layers learn, which spares the backward pass through the rest."""
    rank: int


@dataclass(frozen=True)
class JudgeSettings:
    shape: AdapterShape
    training: TrainingSettings
    rounds: list[dict[str, list[int]]]

    @classmethod
    def from_table(cls, rounds: list[dict[str, list[int]]], **table: Any) -> "JudgeSettings":
        shape = AdapterShape(*(table.pop(field.name, None) for field in fields(AdapterShape)))
        return cls(shape, TrainingSettings(**table), rounds)


@dataclass(frozen=True)
class CalibrationSettings:
    words_per_slip: int
    """Confidences are for a draft with slips this far apart."""
    false_alarms_per_10k_words: float
    false_alarms_in_old_texts: float
    """A looser limit, since those texts hold harmless twins that were written to deceive."""
    old_books: int
    old_stories: int


@dataclass(frozen=True)
class EngineRecipe:
    data: DataSettings
    ranker: TrainingSettings
    matcher: TrainingSettings
    linker: TrainingSettings
    name_scorer: TrainingSettings
    screen: JudgeSettings
    judge: JudgeSettings
    model: dict[str, Any]
    """Fields of `FicVerBookConfig`."""
    calibration: CalibrationSettings

    @classmethod
    def read(cls, path: Path) -> "EngineRecipe":
        tables = parse_toml(read_text(path), str(path))
        try:
            return cls(
                DataSettings(**tables["data"]),
                TrainingSettings(**tables["ranker"]),
                TrainingSettings(**tables["matcher"]),
                TrainingSettings(**tables["linker"]),
                TrainingSettings(**tables["name_scorer"]),
                JudgeSettings.from_table(**tables["screen"]),
                JudgeSettings.from_table(**tables["judge"]),
                tables["model"],
                CalibrationSettings(**tables["calibration"]),
            )
        except (KeyError, TypeError) as error:
            raise FicClaimError(f"{path}: not a recipe ({error}). Start from a copy of {SHIPPED_RECIPE}.") from None
