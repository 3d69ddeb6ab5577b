"""Model-written edits, each an error and its harmless twin, in public-domain stories and in the project's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ficclaim_dataset
from ficclaim_core.storage.files import read_json_lines
from ficclaim_dataset.sources.bundled import bundled_stories
from train_scripts.engine.slips import Change, FaultyStory, Slip

OWN_DATA = Path(__file__).parent / "data"
DATASET_FOLDER = Path(ficclaim_dataset.__file__).parent
STORY_FILES = ("public_domain.jsonl.gz", "public_domain_long.jsonl.gz")

Edit = dict[str, Any]


def load_texts(data: Path | None, split: str) -> dict[str, str]:
    """The public-domain stories of a split, by id. The project's own stories are all for training."""
    rows = [row for name in STORY_FILES for row in read_json_lines(data / "stories" / name)] if data else []
    rows += read_json_lines(OWN_DATA / "stories.jsonl")
    unmarked = (story for story in bundled_stories().values() if "errors" not in story)
    rows += [{"id": f"bundled/{story['id']}", "split": "train", "text": story["text"]} for story in unmarked]
    return {row["id"]: row["text"] for row in rows if row["split"] == split}


def load_edits(split: str) -> list[Edit]:
    files = (DATASET_FOLDER / "edits" / "public_domain.jsonl", OWN_DATA / "edits.jsonl")
    return [edit for path in files for edit in read_json_lines(path) if edit["split"] == split]


def load_book_edits(split: str) -> list[Edit]:
    """Edits of long stories, each hundreds of sentences from its evidence."""
    return [edit for edit in read_json_lines(OWN_DATA / "book_edits.jsonl") if edit["split"] == split]


def read_parts(texts: dict[str, str], edits: Iterable[Edit]) -> dict[str, str]:
    """Each edited story, up to its last edit or evidence: the edits' writer may have read no further."""
    ends: dict[str, int] = defaultdict(int)
    for edit in edits:
        ends[edit["story_id"]] = max(ends[edit["story_id"]], *(end for _, end in (edit["passage"], *edit["evidence"])))
    return {story_id: texts[story_id][:end] for story_id, end in ends.items()}


def change_of(edit: Edit, version: str) -> Change:
    return Change(edit["edit"][0], edit["edit"][1], edit[version])


def edited_stories(texts: dict[str, str], edits: Sequence[Edit], version: str = "broken") -> Iterator[FaultyStory]:
    """Each story with its edits, in their `broken` or `sound` version, but for those that touch an earlier one."""
    by_story: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        if all(_are_apart(edit, other) for other in by_story[edit["story_id"]]):
            by_story[edit["story_id"]].append(edit)
    for story_id, text in read_parts(texts, edits).items():
        slips = [Slip(e["kind"], [change_of(e, version)], e["evidence"], e["sound"]) for e in by_story[story_id]]
        yield FaultyStory(story_id, text, slips)


def _are_apart(one: Edit, other: Edit) -> bool:
    return one["passage"] not in (other["passage"], *other["evidence"]) and other["passage"] not in one["evidence"]
