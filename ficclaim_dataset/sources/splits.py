"""Gives each story its split, so that no story and no near copy of it is on both sides."""

import hashlib
import re
import sqlite3
import zlib

# Stories are compared by a fixed one-in-four sample of their four-word runs. They are near copies when they share
# this part of the shorter one's sample, which also catches an excerpt and a story with a sequel attached.
WORDS_IN_RUN = 4
SAMPLE_ONE_IN = 4
NEAR_COPY_SHARE = 0.3


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def text_hash(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return hashlib.sha256(" ".join(_words(text)).encode()).hexdigest()


def split_by_hash(digest: str) -> str:
    """80% train, 10% validation and 10% test."""
    return {8: "validation", 9: "test"}.get(int(digest, 16) % 10, "train")


class Splitter:
    """Remembers the stories seen so far in a temporary database on disk, so that memory stays flat."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(
            "CREATE TABLE stories (id TEXT UNIQUE, digest TEXT UNIQUE, split TEXT, runs INTEGER);"
            "CREATE TABLE runs (run INTEGER, story INTEGER, PRIMARY KEY (run, story)) WITHOUT ROWID;"
        )

    def close(self) -> None:
        self._database.close()

    def admit(self, text: str, story_id: str | None, split: str | None) -> tuple[str, str] | None:
        """The story's unique id and its split. None if it is a copy, or a near copy of one in another split."""
        digest, runs = text_hash(text), _sampled_runs(text)
        if self._has("digest", digest):
            return None
        splits = self._splits_of_near_copies(runs) | ({split} if split else set())
        if len(splits) > 1:
            return None
        split = splits.pop() if splits else split_by_hash(digest)
        story_id = story_id or digest[:12]
        if self._has("id", story_id):
            story_id = f"{story_id}-{digest[:12]}"
        added = self._database.execute("INSERT INTO stories VALUES (?, ?, ?, ?)", (story_id, digest, split, len(runs)))
        self._database.executemany("INSERT INTO runs VALUES (?, ?)", [(run, added.lastrowid) for run in runs])
        return story_id, split

    def _has(self, column: str, value: str) -> bool:
        return self._database.execute(f"SELECT 1 FROM stories WHERE {column} = ?", (value,)).fetchone() is not None

    def _splits_of_near_copies(self, runs: list[int]) -> set[str]:
        query = (
            "SELECT split FROM runs JOIN stories ON stories.rowid = story "
            "WHERE run IN (SELECT value FROM json_each(?)) GROUP BY story HAVING COUNT(*) >= ? * MIN(stories.runs, ?)"
        )
        return {split for (split,) in self._database.execute(query, (str(runs), NEAR_COPY_SHARE, len(runs)))}


def _sampled_runs(text: str) -> list[int]:
    words = _words(text)
    runs = (" ".join(words[first : first + WORDS_IN_RUN]) for first in range(len(words) - WORDS_IN_RUN + 1))
    return sorted({code for run in runs if (code := zlib.crc32(run.encode())) % SAMPLE_ONE_IN == 0})
