"""Where the app keeps its books, and what it checks them with."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from ficclaim_core.llm.providers import LOCAL_PROVIDERS, Provider
from ficclaim_core.readers import limits
from plotcheck.engine import Engine
from plotcheck.engine_choice import choose_engine


def data_folder() -> Path:
    """`$FICCLAIM_DATA`, or the system's usual place."""
    return Path(os.environ.get("FICCLAIM_DATA") or user_data_path("ficclaim", appauthor=False))


@dataclass(frozen=True)
class AppSettings:
    folder: Path = field(default_factory=data_folder)
    choose_engine: Callable[..., Engine] = choose_engine
    """Called in a worker process, so it must be a module's own function."""
    local_providers: Sequence[Provider] = LOCAL_PROVIDERS
    largest_upload: int = limits.LARGEST_FILE
    most_files: int = 20_000
    most_doubtful: int = 100
    """How many findings below the engine's threshold the writer may ask to see."""
    words_per_minute: int = 20_000
    """Of the default engine on a laptop, for the estimate before a check."""
    loading_seconds: int = 30
    download_megabytes: int = 1_200
    """The default engine's models."""
