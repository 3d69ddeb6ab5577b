"""Working through a draft's findings."""

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from ficclaim_core.errors import FicClaimError
from ficclaim_core.terminal import printable
from plotcheck.app.records import WriterStep
from plotcheck.app.steps import STATUSES, add_step, describe
from plotcheck.app.views.context import current_state, undo_label, worklist_of, worklist_page

routes = Blueprint("findings", __name__, url_prefix="/books/<book_id>")


@routes.get("/findings")
def page(book_id: str) -> str:
    worklist = worklist_of(book_id)
    return worklist_page("findings.html", worklist, view=worklist.view(worklist.findings))


@routes.post("/decisions")
def decide(book_id: str) -> ResponseReturnValue:
    form, worklist = request.form, worklist_of(book_id)
    if form["draft"] != worklist.draft.folder or form["id"] not in worklist.decisions:
        raise FicClaimError("The book has been checked again since this page was opened. Reload it.")
    status = next((each for each in STATUSES if each == form["status"]), None) or abort(400)
    step = WriterStep(status, (form["id"],), form["draft"], printable(form.get("reason", ""))[:500])
    with current_state().library.changing(book_id) as book:
        add_step(book.record.steps, step)
    return {"undo": undo_label(book)}


@routes.post("/undo")
def undo(book_id: str) -> ResponseReturnValue:
    with current_state().library.changing(book_id) as book:
        step = book.record.steps.pop() if book.record.steps else None
    return {
        "undo": undo_label(book),
        "undone": step and f"Undid {describe(step)}",
        "subject": step and step.subjects[0],
        "decisions": worklist_of(book_id).decisions,
    }


@routes.post("/doubtful")
def show_doubtful(book_id: str) -> ResponseReturnValue:
    with current_state().library.changing(book_id) as book:
        book.record.shows_doubtful = request.form["shown"] == "yes"
    return redirect(url_for(".page", book_id=book_id))
