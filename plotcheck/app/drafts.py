"""One draft's folder: the files as they were dropped, and the check of them."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePath
from typing import IO

from werkzeug.security import safe_join

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.cache import cache_key
from plotcheck.app.records import CheckRecord, load_record
from plotcheck.inputs.loading import read_inputs
from plotcheck.inputs.manuscript import Manuscript, as_series

Upload = tuple[str, IO[bytes]]
"""A file's path within what was dropped, with slashes, and its content."""


@dataclass(frozen=True)
class DraftText:
    manuscript: Manuscript
    unread: dict[str, str]
    digest: str


@dataclass(frozen=True)
class DraftFolder:
    path: Path
    inputs: tuple[str, ...]

    @classmethod
    def from_uploads(cls, path: Path, uploads: Iterable[Upload]) -> "DraftFolder":
        inputs = []
        for name, content in uploads:
            target = safe_join(str(path / "files"), name)
            if target is None or {"", ".", ".."} & set(name.split("/")) or "\0" in name:
                raise FicClaimError(f"{name}: a file cannot be stored under this name. Rename it.")
            try:
                Path(target).parent.mkdir(parents=True, exist_ok=True)
                with Path(target).open("xb") as file:
                    shutil.copyfileobj(content, file)
            except FileExistsError:
                raise FicClaimError(f"{name}: two of the files have this name. Rename one of them.") from None
            inputs.append(name.partition("/")[0])
        if not inputs:
            raise FicClaimError("No file arrived. Choose a manuscript, or a folder with one in it.")
        return cls(path, tuple(dict.fromkeys(inputs)))

    @property
    def check_path(self) -> Path:
        return self.path / "check.json"

    @property
    def sheet_path(self) -> Path:
        return self.path / "sheet.json"

    def check(self) -> CheckRecord | None:
        return load_record(self.check_path, CheckRecord) if self.check_path.exists() else None

    def read(self) -> DraftText:
        """The text, under the names that the writer knows its files by."""
        return _read(self.path / "files", self.inputs)


def forget_texts() -> None:
    _read.cache_clear()


@lru_cache(maxsize=2)
def _read(folder: Path, names: tuple[str, ...]) -> DraftText:
    def own(text: object) -> str:
        return str(text).replace(str(folder / "_")[:-1], "")

    def renamed(story: Manuscript) -> Manuscript:
        files = (PurePath(own(document.file)).as_posix() for document in story.documents)
        sources = (
            replace(source, document=replace(source.document, file=file))
            for source, file in zip(story.sources, files, strict=True)
        )
        return replace(story, name=own(story.name), sources=tuple(sources))

    inputs = read_inputs([folder / name for name in names])
    unread = {own(file): own(reason) for file, reason in inputs.unread.items()}
    if not inputs.stories:
        raise FicClaimError(next(iter(unread.values())))
    stories = list(map(renamed, inputs.stories))
    story = stories[0] if len(stories) == 1 else as_series(stories)
    return DraftText(story, unread, cache_key([(document.file, document.text) for document in story.documents]))
