"""One split of all that the default engine learns from."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from train_scripts.engine.edits import (
    Edit,
    edited_stories,
    load_book_edits,
    load_edits,
    load_texts,
)
from train_scripts.engine.novellas import Novella, load_novellas
from train_scripts.engine.recipe import DataSettings
from train_scripts.engine.renames import with_swapped_surnames
from train_scripts.engine.slips import FaultyStory

SURNAMES_PER_BOOK = 8


@dataclass
class Corpus:
    data: Path | None
    """The folder of public-domain stories. Without it, there are only the project's own."""
    split: str
    settings: DataSettings

    @cached_property
    def novellas(self) -> list[Novella]:
        return load_novellas(self.split)[: self.settings.novellas]

    def novella_drafts(self) -> list[FaultyStory]:
        count, names = self.settings.novella_drafts, self.settings.names_per_draft
        return [draft for novella in self.novellas for draft in novella.drafts(count, names)]

    def renamed_drafts(self) -> Iterator[FaultyStory]:
        for novella in self.novellas:
            yield from novella.renamed(self.settings.name_rounds, self.settings.names_per_draft)

    def books(self, count: int | None, version: str = "broken") -> list[FaultyStory]:
        books = self._edited(load_book_edits(self.split), count, version)
        return list(with_swapped_surnames(books, SURNAMES_PER_BOOK)) if version == "broken" else books

    def stories(self, count: int | None, version: str = "broken") -> list[FaultyStory]:
        return self._edited(load_edits(self.split), count, version)

    def drafts(self) -> list[FaultyStory]:
        """Every text of the split, with its errors."""
        return self.novella_drafts() + self.books(self.settings.old_books) + self.stories(self.settings.old_stories)

    def _edited(self, edits: list[Edit], count: int | None, version: str) -> list[FaultyStory]:
        ids = sorted({edit["story_id"] for edit in edits} & self._texts.keys())
        chosen = set(random.Random(0).sample(ids, len(ids))[:count])
        return list(edited_stories(self._texts, [edit for edit in edits if edit["story_id"] in chosen], version))

    @cached_property
    def _texts(self) -> dict[str, str]:
        return load_texts(self.data, self.split)
