"""The writer's books on disk. Each has a folder with all that is kept of it, its cache included."""

import re
import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers.limits import count_words
from plotcheck.app.drafts import DraftFolder, Upload, forget_texts
from plotcheck.app.records import BookRecord, DraftRecord, load_record, save_record

_ID = re.compile(r"[0-9a-f]{12}")


class NoSuchBookError(FicClaimError):
    pass


@dataclass(frozen=True)
class StoredBook:
    id: str
    path: Path
    record: BookRecord

    @property
    def latest(self) -> DraftRecord:
        return self.record.drafts[-1]

    @property
    def checked(self) -> list[DraftRecord]:
        return [draft for draft in self.record.drafts if self.folder(draft).check_path.exists()]

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    def folder(self, draft: DraftRecord) -> DraftFolder:
        return DraftFolder(self.path / draft.folder, tuple(draft.inputs))


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve() / "books"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = threading.RLock()
        # An upload or a deletion that was cut short leaves text that no list would show.
        for path in self.folder.glob("*.part"):
            shutil.rmtree(path, ignore_errors=True)

    def books(self) -> tuple[list[StoredBook], dict[str, str]]:
        """The most recently used first, and by their ids the reasons why any others cannot be opened."""
        books, faults = [], {}
        for path in sorted(self.folder.glob("*/book.json"), key=lambda path: -path.stat().st_mtime):
            try:
                books.append(self.get(path.parent.name))
            except NoSuchBookError:
                continue
            except FicClaimError as error:
                faults[path.parent.name] = str(error)
        return books, faults

    def get(self, book_id: str) -> StoredBook:
        with self._lock:
            path = self._path(book_id)
            return StoredBook(book_id, path, load_record(path / "book.json", BookRecord))

    @contextmanager
    def changing(self, book_id: str) -> Iterator[StoredBook]:
        """The book, which is saved whole when the block ends without an error."""
        with self._lock:
            book = self.get(book_id)
            yield book
            save_record(book.path / "book.json", book.record)

    def add_book(self, uploads: Iterable[Upload]) -> StoredBook:
        with self._receiving(uploads) as (scratch, draft, title):
            save_record(scratch / "book.json", BookRecord(title, [draft]))
            return self.get(scratch.rename(scratch.with_suffix("")).name)

    def add_draft(self, book_id: str, uploads: Iterable[Upload]) -> None:
        with self._receiving(uploads) as (scratch, draft, _), self.changing(book_id) as book:
            _require_idle(book)
            (scratch / draft.folder).rename(book.path / draft.folder)
            book.record.drafts.append(draft)

    def remove_latest_draft(self, book_id: str, folder: str) -> None:
        with self.changing(book_id) as book:
            _require_idle(book)
            if len(book.record.drafts) == 1:
                raise FicClaimError("This is the book's only draft. Delete the book instead.")
            if book.latest.folder != folder:
                raise FicClaimError("That is no longer the book's latest draft. Go back, and reload the page.")
            draft = book.record.drafts.pop()
        self._erase(book.folder(draft).path)

    def delete(self, book_id: str) -> None:
        with self._lock:
            self._erase(self._path(book_id))

    def _path(self, book_id: str) -> Path:
        if not _ID.fullmatch(book_id) or not (self.folder / book_id / "book.json").exists():
            raise NoSuchBookError("There is no such book. It may have been deleted.")
        return self.folder / book_id

    def _scratch(self) -> Path:
        return self.folder / f"{secrets.token_hex(6)}.part"

    def _erase(self, path: Path) -> None:
        shutil.rmtree(path.rename(self._scratch()))
        forget_texts()

    @contextmanager
    def _receiving(self, uploads: Iterable[Upload]) -> Iterator[tuple[Path, DraftRecord, str]]:
        """A scratch folder with the draft in it, once that has proved readable, and the draft's title."""
        scratch = self._scratch()
        try:
            folder = DraftFolder.from_uploads(scratch / f"draft-{secrets.token_hex(4)}", uploads)
            story = folder.read().manuscript
            texts = ((each.text, paragraph) for each in story.documents for paragraph in each.paragraphs or ())
            words = sum(count_words(text[paragraph.start : paragraph.end]) for text, paragraph in texts)
            yield scratch, DraftRecord(folder.path.name, [*folder.inputs], words, str(date.today())), story.title
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _require_idle(book: StoredBook) -> None:
    if book.latest.state == "checking":
        raise FicClaimError("This book is being checked. Wait for the check, or cancel it.")
