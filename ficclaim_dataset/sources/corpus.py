"""The usable stories, cleaned, cut into sentences and laid out on disk in small shards that workers can share."""

import hashlib
import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.progress import progress
from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import sentence_texts
from ficclaim_dataset.recipe import Recipe
from ficclaim_dataset.sources import SourceStory, read_stories
from ficclaim_dataset.sources.cleaning import strip_notes
from ficclaim_dataset.sources.splits import Splitter

logger = logging.getLogger(__name__)

STORIES_PER_SHARD = 25


@dataclass
class StoryShards:
    folder: Path
    stories: Counter[str] = field(default_factory=Counter)
    """How many each split has."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many were left out, by reason."""
    licenses: dict[str, Counter[str | None]] = field(default_factory=lambda: defaultdict(Counter))
    """For each source, its stories by licence."""
    fingerprint: str = ""

    def add(self, story: SourceStory, split: str, record: dict[str, Any]) -> None:
        line = json.dumps(record) + "\n"
        with self._shard(split, self.stories[split] // STORIES_PER_SHARD).open("a", encoding="utf-8") as file:
            file.write(line)
        self.stories[split] += 1
        self.licenses[story.source][story.license] += 1
        self.fingerprint = hashlib.sha256((self.fingerprint + split + line).encode()).hexdigest()

    def shards(self, split: str) -> list[Path]:
        return [self._shard(split, number) for number in range(-(-self.stories[split] // STORIES_PER_SHARD))]

    def _shard(self, split: str, number: int) -> Path:
        return self.folder / f"{split}-{number}.jsonl"


def gather_stories(recipe: Recipe, folder: Path) -> StoryShards:
    """Fill the empty `folder` with the first stories that meet the recipe. Each has an `id` and `sentences`."""
    corpus, posts_cut, words_cut = StoryShards(folder), 0, 0
    with closing(Splitter()) as splitter:
        for story, text, sentences in _within_limits(recipe, corpus.skipped):
            if admitted := splitter.admit(text, story.id, story.split):
                corpus.add(story, admitted[1], {"id": admitted[0], "sentences": sentences})
                if (cut := len(story.text.split()) - len(text.split())) > 0:
                    posts_cut, words_cut = posts_cut + 1, words_cut + cut
            else:
                corpus.skipped["a copy, or a near copy of a story in another split"] += 1
            if corpus.stories.total() == recipe.max_stories:
                break
    if not corpus.stories:
        reasons = "; ".join(f"{count} {reason}" for reason, count in corpus.skipped.items()) or "the source is empty"
        raise FicClaimError(f"No story is usable: {reasons}. Give other stories, or change the limit.")
    if posts_cut:
        logger.info(f"Reddit posts cut: {posts_cut:,}, by {words_cut:,} words of notes and links (--keep-notes).")
    return corpus


def _within_limits(recipe: Recipe, skipped: Counter[str]) -> Iterator[tuple[SourceStory, str, list[str]]]:
    for story in progress(read_stories(recipe, skipped), "Reading stories"):
        if recipe.min_score is not None and (story.score is None or story.score < recipe.min_score):
            votes = "with no" if story.score is None else f"under {recipe.min_score}"
            skipped[f"{votes} votes (--min-score)"] += 1
            continue
        text = strip_notes(story.text) if story.is_post and not recipe.keep_notes else story.text.strip()
        if len(text.split()) < max(1, recipe.min_words):
            skipped[f"under {max(1, recipe.min_words)} words (--min-words)"] += 1
            continue
        sentences = [sentence for sentence in map(plain, sentence_texts(text)) if any(map(str.isalnum, sentence))]
        if len(sentences) > recipe.max_sentences:
            skipped[f"over {recipe.max_sentences} sentences (--max-sentences)"] += 1
            continue
        yield story, text, sentences
