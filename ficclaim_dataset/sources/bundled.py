"""The model-written stories that come with the package."""

from functools import cache
from pathlib import Path

from ficclaim_core.storage.files import read_json_lines
from ficclaim_dataset.tables import Row

BUNDLED = Path(__file__).parent.parent / "data" / "stories.jsonl.gz"


@cache
def bundled_stories() -> dict[str, Row]:
    """By id. Each has its `split` and `text`. Most also have a `genre`, `voice` and `period`, and `errors`: the
    `change` that makes each, as `[start, end, new words]`, and the changes that would make its `evidence` agree.
    """
    return {story["id"]: story for story in read_json_lines(BUNDLED)}
