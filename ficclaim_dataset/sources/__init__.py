"""Where stories come from: JSON Lines, CSV, Parquet, text files, Kaggle's file, a download, or the package."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.readers import SUFFIXES, read_document, unsupported
from ficclaim_core.storage.files import read_lines, read_text
from ficclaim_core.storage.tables import is_csv, plain_suffix
from ficclaim_dataset.recipe import SPLITS, Recipe
from ficclaim_dataset.sources.bundled import bundled_stories
from ficclaim_dataset.sources.downloads import COLLECTIONS, collection_rows
from ficclaim_dataset.tables import Row, csv_rows, json_rows, parquet_rows

BUNDLED_NAME = "the bundled, model-written stories"
BUNDLED_LICENSE = "MIT"
HUB_PREFIX = "hf:"

_SPLIT_NAMES = {name: name for name in SPLITS} | dict.fromkeys(("dev", "val", "valid"), "validation")
_SCORE_COLUMNS = ("score", "ups", "upvotes", "votes")
_NO_LICENSE = frozenset(("", "none", "unknown", "unlicensed", "other", "n/a", "null", "all rights reserved"))
_NAME_THE_TEXT = "Name the story's with --text-column."
_TEXT_SUFFIXES = (".txt", ".md", ".text")
_POST_COLUMNS = frozenset(("subreddit", "ups", "upvotes"))
_REDDIT = re.compile(r"(?i)reddit|writing.?prompts")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


@dataclass(frozen=True)
class SourceStory:
    text: str
    source: str
    """The source's name, without the folders of this machine."""
    id: str | None = None
    split: str | None = None
    license: str | None = None
    score: float | None = None
    is_post: bool = False
    """Whether it is a Reddit post, and so may hold its writer's plugs and notes."""


def read_stories(recipe: Recipe, skipped: Counter[str] | None = None) -> Iterator[SourceStory]:
    """Every story of the recipe's sources, in order and as written.

    Args:
        recipe: Names the sources and their text column.
        skipped: Counts, by reason, the files of a folder that are not read.
    """
    skipped = Counter() if skipped is None else skipped
    if not recipe.stories:
        for story in bundled_stories().values():
            yield SourceStory(story["text"], BUNDLED_NAME, story["id"], story["split"], BUNDLED_LICENSE)
    for source in map(str, recipe.stories):
        if not (source.startswith(HUB_PREFIX) or source in COLLECTIONS or Path(source).exists()):
            raise FicClaimError(
                f"{source}: no such file or folder. To download stories, write {', '.join(COLLECTIONS)} "
                f"or {HUB_PREFIX}OWNER/NAME."
            )
    for source in map(str, recipe.stories):
        if source.startswith(HUB_PREFIX):
            name, rows = source, _hub_rows(source)
        elif not Path(source).exists():
            name, rows = source, ((source, row | {recipe.text_column: row["text"]}) for row in collection_rows(source))
        else:
            path = Path(source)
            name, column = path.resolve().name, recipe.text_column
            rows = _folder_rows(path, column, skipped) if path.is_dir() else _file_rows(path, column)
        for place, row in rows:
            yield _story(place, row, name, recipe)


def _folder_rows(folder: Path, column: str, skipped: Counter[str]) -> Iterator[tuple[str, Row]]:
    names = []
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        if re.search(r"(^|/)\.", name):
            continue
        if (suffix := plain_suffix(Path(name))) not in _TEXT_SUFFIXES:
            skipped[f"in {suffix or 'other'} files, since only a folder's .txt and .md files are read"] += 1
        elif Path(name).stem.lower() == "readme":
            skipped["in a folder's README"] += 1
        else:
            names.append(name)
    if not names:
        raise FicClaimError(f"{folder}: holds no .txt or .md file. Give a folder of stories, or name the file itself.")
    for name in names:
        yield from _file_rows(folder / name, column, name)


def _file_rows(path: Path, column: str, name: str | None = None) -> Iterator[tuple[str, Row]]:
    if is_csv(path) or path.suffix.lower() == ".parquet":
        yield from csv_rows(path, column, _NAME_THE_TEXT) if is_csv(path) else parquet_rows(path)
        return
    stem = re.sub(r"(?i)\.\w+(\.gz)?$", "", name or path.name)
    if path.suffix.lower() in SUFFIXES and path.suffix.lower() not in _TEXT_SUFFIXES:
        paragraphs = groupby(read_document(path).sentences, lambda sentence: sentence.paragraph)
        yield str(path), {column: "\n\n".join(" ".join(one.text for one in run) for _, run in paragraphs), "id": stem}
        return
    unsupported.refuse_by_suffix(str(path))
    opening = next((line.lstrip() for line in read_lines(path) if line.strip()), "")
    if opening.startswith("<sos>"):
        for number, line in enumerate(read_lines(path), start=1):
            if line.strip():
                text = re.sub(r"\s*<nl>\s*", "\n\n", re.sub("<sos>|<eos>", "", line))
                yield f"{path}, line {number}", {column: text, "subreddit": "WritingPrompts"}
    elif plain_suffix(path) in _JSON_SUFFIXES or opening.startswith('{"'):
        yield from json_rows(path)
    else:
        yield str(path), {column: read_text(path), "id": stem}


def _hub_rows(source: str) -> Iterator[tuple[str, Row]]:
    """`hf:OWNER/NAME` or `hf:OWNER/NAME:CONFIG`, streamed. A dataset with one split is split afresh."""
    from datasets import load_dataset

    name, config = re.findall(r"(?s)^(.*?)(?::([\w.-]+))?$", source.removeprefix(HUB_PREFIX))[0]
    try:
        splits = load_dataset(name, config or None, streaming=True)
        for split, rows in splits.items():
            inherited = {"split": split} if len(splits) > 1 and split in _SPLIT_NAMES else {}
            for number, row in enumerate(rows):
                yield f"{source}, {split} row {number}", inherited | row
    except Exception as error:  # The Hub client, the network and Arrow each raise their own kinds.
        raise FicClaimError(f"{source}: cannot be loaded ({first_line(error)}). Check the name and config.") from None


def _story(place: str, row: Row, source: str, recipe: Recipe) -> SourceStory:
    fields = {key.strip().lower(): value for key, value in row.items()}
    column = recipe.text_column.lower()
    if column not in fields:
        raise FicClaimError(f"{place}: no {column!r} among {', '.join(row)[:100]}. {_NAME_THE_TEXT}")
    text = fields[column]
    # pandas writes an empty cell as NaN.
    if text is None or (isinstance(text, float) and math.isnan(text)):
        text = ""
    if not isinstance(text, str):
        raise FicClaimError(f"{place}: {column!r} is a {type(text).__name__}. Give each story as one string.")
    split = _cell(fields.get("split")).lower()
    if split and split not in _SPLIT_NAMES:
        raise FicClaimError(f"{place}: the split is {split[:40]!r}. Use {', '.join(SPLITS)}, or leave it empty.")
    stated = _cell(fields.get("license") or fields.get("licence")) or recipe.license or ""
    return SourceStory(
        text.encode(errors="replace").decode().replace("\0", ""),
        source,
        _cell(fields.get("id")) or None,
        _SPLIT_NAMES.get(split),
        None if stated.lower() in _NO_LICENSE else stated,
        None if recipe.min_score is None else _score(place, fields),
        _is_post(source, fields),
    )


def _is_post(source: str, fields: Row) -> bool:
    """Only where a story came from says so. Its own words never do."""
    origins = (source, *(_cell(fields.get(column)) for column in ("source", "url", "permalink")))
    return any(map(_REDDIT.search, origins)) or any(_cell(fields.get(column)) for column in _POST_COLUMNS)


def _cell(value: Any) -> str:
    return "" if value is None else str(value).strip().encode(errors="replace").decode()


def _score(place: str, fields: Row) -> float | None:
    column = next((name for name in _SCORE_COLUMNS if name in fields), None)
    if column is None:
        raise FicClaimError(
            f"{place}: --min-score needs a column of votes ({', '.join(_SCORE_COLUMNS)}). Drop the flag."
        )
    value = _cell(fields[column])
    # Votes are whole, so "1,200" and "1.200" both have a thousands separator.
    if isinstance(fields[column], str) and re.fullmatch(r"-?\d{1,3}([,.'’\s]\d{3})+", value):
        value = re.sub(r"[^-\d]", "", value)
    try:
        return None if value.lower() in ("", "nan") else float(value)
    except ValueError:
        raise FicClaimError(f"{place}: the {column} is {value[:40]!r}. Give a whole number.") from None
