"""FicClaim: stories in which some sentences contradict the rest, and the `ficclaim` command that builds them."""

from typing import Any

from ficclaim_dataset.folder import build, read_manifest
from ficclaim_dataset.negators import negate
from ficclaim_dataset.recipe import Recipe
from ficclaim_dataset.scoring import score
from ficclaim_dataset.sources.downloads import download

__all__ = ["FicClaim", "Recipe", "build", "download", "negate", "read_manifest", "score"]


def __getattr__(name: str) -> Any:
    """The builder imports `datasets`, which takes seconds, so it loads on first use."""
    if name == "FicClaim":
        from ficclaim_dataset.builder import FicClaim

        return FicClaim
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
