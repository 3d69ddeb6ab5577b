"""What every view works with."""

from collections.abc import Callable
from typing import Any

from flask import current_app, render_template

from plotcheck.app.checks import CheckQueue
from plotcheck.app.library import Library, StoredBook
from plotcheck.app.settings import AppSettings
from plotcheck.app.steps import describe
from plotcheck.app.worklist import Worklist
from plotcheck.choice import Choice


class AppState:
    def __init__(self, settings: AppSettings, quit: Callable[[], None] = lambda: None) -> None:
        self.settings, self.quit = settings, quit
        self.library = Library(settings.folder)
        self.checks = CheckQueue(self.library, settings)
        self.tried: tuple[Choice, str | None] | None = None
        """The model of the last trial, and its key, until the writer saves them."""


def current_state() -> AppState:
    return current_app.extensions["plotcheck"]


def worklist_of(book_id: str) -> Worklist:
    state = current_state()
    return Worklist(state.library.get(book_id), state.settings.most_doubtful)


def undo_label(book: StoredBook) -> str:
    return f"Undo {describe(book.record.steps[-1])}" if book.record.steps else ""


def worklist_page(template: str, worklist: Worklist, **values: Any) -> str:
    return render_template(template, worklist=worklist, book=worklist.book, undo=undo_label(worklist.book), **values)
