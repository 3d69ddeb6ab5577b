"""The published edition of `grounded`: committed edits, applied to the public-domain stories."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.progress import progress
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import Bounds
from ficclaim_dataset.grounded.edits import Edit
from ficclaim_dataset.recipe import Recipe
from ficclaim_dataset.sources import read_stories
from ficclaim_dataset.sources.corpus import StoryShards
from ficclaim_dataset.sources.downloads import PUBLIC_DOMAIN
from ficclaim_dataset.tables import Row

EDITION = Path(__file__).parent.parent / "edits" / "edition.jsonl"


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def gather_edition(recipe: Recipe, folder: Path) -> StoryShards:
    """Fill `folder` with the edition's stories, each with its planned `rows`, whatever order the sources have."""
    entries = {entry["story_id"]: entry for entry in read_json_lines(EDITION)}
    found, recipe = {}, replace(recipe, stories=recipe.stories or [PUBLIC_DOMAIN])
    for story in progress(read_stories(recipe), "Looking for the edition's stories"):
        if entry := entries.get(story.id):
            if checksum(story.text[: entry["cuts"][-1]]) != entry["checksum"]:
                raise FicClaimError(
                    f"{story.source}: the text of {story.id} is not the one that the published edits were written "
                    f"for. Give the same text, which was taken from {entry['source']}."
                )
            found[story.id] = story
    if not found:
        raise FicClaimError(
            f"None of the published edition's {len(entries)} stories, such as {next(iter(entries))}, is among "
            "--stories. Leave that out to download them, or use --grounded rules."
        )
    corpus = StoryShards(folder)
    if missing := len(entries) - len(found):
        corpus.skipped["of the published edition's are not among --stories, so `grounded` is incomplete"] = missing
    for entry in [entry for name, entry in entries.items() if name in found][: recipe.max_stories]:
        story = found[entry["story_id"]]
        corpus.add(story, entry["split"], _with_rows(story.text, entry))
    return corpus


def _edit(text: str, bounds: Sequence[Bounds], item: Row) -> Edit:
    """`item` replaces the span `edit` of `text`, which lies in sentence `index`."""
    (start, end), (first, last) = bounds[item["index"]], item["edit"]
    broken, sound = (plain(text[start:first] + item[version] + text[last:end]) for version in ("broken", "sound"))
    return Edit(item["kind"], item["index"], broken, sound, item["evidence"], item["needed"])


def _with_rows(text: str, entry: Row) -> Row:
    # The edition keeps its own sentence ends, so that a better splitter will not move its indices.
    bounds = list(pairwise([0, *entry["cuts"]]))
    rows = [
        [[asdict(_edit(text, bounds, item)) for item in row[label]] for label in ("errors", "harmless")]
        for row in entry["rows"]
    ]
    return {"id": entry["story_id"], "sentences": [plain(text[start:end]) for start, end in bounds], "rows": rows}
