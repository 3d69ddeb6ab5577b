"""The list of books, and adding and deleting books and drafts."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ficclaim_core.errors import FicClaimError
from plotcheck.app.drafts import Upload
from plotcheck.app.library import StoredBook
from plotcheck.app.views.context import current_state, worklist_of
from plotcheck.reports.wording import counted

routes = Blueprint("books", __name__)


@routes.get("/")
def shelf() -> str:
    books, faults = current_state().library.books()
    return render_template("shelf.html", books=[(book, _standing(book)) for book in books], faults=faults)


@routes.post("/books")
def add() -> ResponseReturnValue:
    return {"url": url_for(".show", book_id=current_state().library.add_book(_uploads()).id)}


@routes.get("/books/<book_id>")
def show(book_id: str) -> ResponseReturnValue:
    """Wherever the work on the book stands."""
    pages = {"checking": "checking.progress", "checked": "findings.page"}
    page = pages.get(current_state().library.get(book_id).latest.state, "checking.start")
    return redirect(url_for(page, book_id=book_id))


@routes.post("/books/<book_id>/drafts")
def add_draft(book_id: str) -> ResponseReturnValue:
    current_state().library.add_draft(book_id, _uploads())
    return {"url": url_for(".show", book_id=book_id)}


@routes.post("/books/<book_id>/drafts/remove")
def remove_draft(book_id: str) -> ResponseReturnValue:
    current_state().library.remove_latest_draft(book_id, request.form["draft"])
    return redirect(url_for(".show", book_id=book_id))


@routes.post("/books/<book_id>/delete")
def delete(book_id: str) -> ResponseReturnValue:
    current_state().checks.cancel(book_id)
    current_state().library.delete(book_id)
    return redirect(url_for(".shelf"))


@routes.post("/quit")
def close_app() -> str:
    current_state().quit()
    message = "Your books and decisions are saved, and you can close this tab."
    return render_template("message.html", title="plotcheck has stopped", message=message, links_home=False)


def _uploads() -> list[Upload]:
    return [(file.filename or "", file.stream) for file in request.files.getlist("files")]


def _standing(book: StoredBook) -> str:
    if book.latest.state != "checked":
        return {"new": "Not checked yet", "checking": "Checking…", "stopped": "Check stopped"}[book.latest.state]
    try:
        worklist = worklist_of(book.id)
    except FicClaimError:
        return "Needs a new check"
    left = len(worklist.open_findings)
    in_part = ", partly checked" if worklist.check.report.skipped else ""
    return (f"{counted(left, 'finding')} to look at" if left else "Nothing left to look at") + in_part
