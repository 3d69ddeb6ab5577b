"""The first stage as a whole: which pairs of sentences are worth a model's reading."""

from pathlib import Path

from ficclaim_core.models.embedding import Embedder
from plotcheck.local.candidates import Candidate, Ranker
from plotcheck.local.features import Features
from plotcheck.local.matcher import Matcher
from plotcheck.local.story import Story


class Pairing:
    def __init__(self, weights: Path) -> None:
        self._embedder = Embedder()
        self._ranker = Ranker.load(weights / "ranker.safetensors")
        # Weights of format 1 have no matcher.
        self.matcher = Matcher(weights / "matcher") if (weights / "matcher").is_dir() else None

    def candidates(self, story: Story) -> list[Candidate]:
        if len(story) < 2:
            return []
        features = Features(story, self._embedder)
        return self._ranker.candidates(features, self.matcher and self.matcher.rescorer(story.readings))
