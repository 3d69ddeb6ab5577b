"""The model-written stories that come with the package."""

from functools import cache
from pathlib import Path

from ficclaim_core.storage.files import read_json_lines
from ficclaim_dataset.tables import Row

BUNDLED = Path(__file__).parent.parent / "data" / "stories.jsonl.gz"


@cache
def bundled_stories() -> dict[str, Row]:
    """By id. Each has its `split` and `text`. Most also have a `genre`, `voice` and `period`, and marked details:
    `errors` and `harmless` give the `new` words for a `span` of the text, and an error the spans of its `evidence`.
    """
    return {story["id"]: story for story in read_json_lines(BUNDLED)}
