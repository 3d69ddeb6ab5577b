"""Choosing how a draft is checked, and watching the check."""

import math
import time
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Server
from ficclaim_core.terminal import printable
from plotcheck.app.checks import RunningCheck
from plotcheck.app.library import StoredBook
from plotcheck.app.records import CheckRequest
from plotcheck.app.steps import pinned_facts
from plotcheck.app.tasks import plan_draft, sentences_to_check
from plotcheck.app.views.context import current_state
from plotcheck.app.views.exports import download
from plotcheck.app.worker import WorkerProcess
from plotcheck.choice import Choice, load_choice
from plotcheck.findings import Finding
from plotcheck.llm import CHAT_MESSAGE, chat_file
from plotcheck.reports.cards import finding_card
from plotcheck.reports.manuscript import PageText
from plotcheck.reports.summary import left_out_lines
from plotcheck.reports.wording import counted

routes = Blueprint("checking", __name__, url_prefix="/books/<book_id>")
# A download that has not grown for this long is over.
_QUIET_SECONDS = 5


@routes.get("/start")
def start(book_id: str) -> ResponseReturnValue:
    state = current_state()
    book = state.library.get(book_id)
    if book.latest.state == "checking":
        return redirect(url_for(".progress", book_id=book_id))
    try:
        choice, choice_fault = load_choice(), ""
    except FicClaimError as error:
        choice, choice_fault = None, str(error)
    text = book.folder(book.latest).read()
    check = None
    with suppress(FicClaimError):  # A new check replaces a damaged one.
        check = book.folder(book.latest).check()
    last = next((draft.request for draft in reversed(book.record.drafts) if draft.request), None)
    return render_template(
        "start.html",
        book=book,
        text=text,
        is_stale=check is not None and check.text_digest != text.digest,
        left_out=list(left_out_lines(text.manuscript)),
        pinned=pinned_facts(book.record.steps),
        route=request.args.get("route") or (last.route if last else "private"),
        duration=_about(_engine_seconds(book)),
        is_first=not any(each.checked for each in state.library.books()[0]),
        choice=choice,
        choice_fault=choice_fault,
        server=choice and Server(choice.base_url),
        chat_message=CHAT_MESSAGE,
    )


@routes.get("/plan")
def plan(book_id: str) -> ResponseReturnValue:
    """None of the text is sent."""
    state, choice = current_state(), _saved_choice()
    book, key = state.library.get(book_id), state.checks.keys.get(choice.base_url)
    expected = WorkerProcess(book.cache, plan_draft, book, choice, key).result()
    if expected.cost is None:
        cost = "Free" if Server(choice.base_url).is_on_this_machine else "Its price is not known"
    else:
        cost = "Less than a cent" if expected.cost < 0.01 else f"About ${expected.cost:,.2f}"
    return {
        "time": _about(60 * expected.minutes + _engine_seconds(book)).capitalize(),
        "cost": cost,
        "detail": str(expected),
        "limit": None if expected.cost is None else math.ceil(2 * expected.cost + 0.01),
    }


@routes.get("/chat.txt")
def chat_attachment(book_id: str) -> ResponseReturnValue:
    book = current_state().library.get(book_id)
    return download(book, "for a chat.txt", chat_file(sentences_to_check(book)).encode())


@routes.post("/check")
def begin(book_id: str) -> ResponseReturnValue:
    state = current_state()
    with state.library.changing(book_id) as book:
        book.record.title = printable(request.form.get("title", ""))[:200] or book.record.title
    state.checks.start(book_id, _request(book))
    return redirect(url_for(".progress", book_id=book_id))


@routes.post("/cancel")
def cancel(book_id: str) -> ResponseReturnValue:
    current_state().checks.cancel(book_id)
    return redirect(url_for("books.show", book_id=book_id))


@routes.get("/progress")
def progress(book_id: str) -> ResponseReturnValue:
    book = current_state().library.get(book_id)
    if book.latest.state != "checking":
        return redirect(url_for("books.show", book_id=book_id))
    return render_template("progress.html", book=book, duration=_about(_engine_seconds(book)))


@routes.get("/status")
def status(book_id: str) -> ResponseReturnValue:
    state = current_state()
    book, check = state.library.get(book_id), state.checks.running.get(book_id)
    if book.latest.state != "checking":
        return {"url": url_for("books.show", book_id=book_id)}
    check = check or RunningCheck("Finishing")
    early = check.early
    cards = _early_cards(book, early) if len(early) != request.args.get("have", 0, int) else None
    news: dict[str, object] = {"found": len(early), "cards": cards, "stage": check.stage, "share": None, "left": ""}
    if check.worker and (megabytes := _downloading(check.began)) is not None:
        total = max(megabytes, state.settings.download_megabytes)
        left = f"{megabytes:,} of about {total:,} MB. This happens only once."
        return news | {"stage": "Downloading the engine's models", "share": megabytes / total, "left": left}
    if check.total and check.total > 1 and check.done < check.total:
        news["share"] = check.done / check.total
        if check.seconds_left is not None:
            news["left"] = f"{_about(check.seconds_left).capitalize()} left in this step"
    return news


def _request(book: StoredBook) -> CheckRequest:
    form = request.form
    if form["route"] == "model":
        choice, limit = _saved_choice(), form.get("max_cost", type=float)
        if (form["model"], form["base_url"]) != (choice.model, choice.base_url):
            raise FicClaimError("Another model has been chosen since this page was opened. Go back, and reload it.")
        if form.get("max_cost") and not (limit and 0 < limit < math.inf):
            raise FicClaimError("The most to spend must be a number of dollars above 0.")
        return CheckRequest("model", choice, limit)
    if form["route"] == "chat":
        earlier = book.latest.request.replies if book.latest.request and "keep_replies" in form else ()
        if not (replies := (*earlier, *filter(None, [form.get("reply", "").strip()]))):
            raise FicClaimError("The chat's reply is missing. Go back, and paste it into the box.")
        return CheckRequest("chat", replies=replies)
    return CheckRequest("private")


def _saved_choice() -> Choice:
    if (choice := load_choice()) is None:
        raise FicClaimError("No model is set up yet. Choose one first.")
    return choice


def _early_cards(book: StoredBook, findings: list[Finding]) -> str:
    """Those that stand in the manuscript itself, and that the writer has not dismissed."""
    documents = book.folder(book.latest).read().manuscript.documents
    text, files = PageText(documents), {document.file for document in documents}
    last = {step.subjects[0]: step.action for step in book.record.steps}
    cards = [
        finding_card(number, each, text, [])
        for number, each in enumerate(findings)
        if files.issuperset(span.file for span in (each.passage, *each.evidence, *each.places))
        and "dismissed" not in map(last.get, each.ids)
    ]
    return render_template("early.html", cards=cards)


def _downloading(since: float) -> int | None:
    """The megabytes of models that have arrived since then, if more are on their way. The Hub's client tells no one."""
    from huggingface_hub.constants import HF_HUB_CACHE

    files = []
    for path in Path(HF_HUB_CACHE).glob("models--*/blobs/*"):
        try:
            files.append((path.suffix == ".incomplete", path.stat()))
        except OSError:
            continue  # It was renamed as it finished.
    fresh = [(is_open, stat) for is_open, stat in files if stat.st_mtime >= since]
    if not any(is_open or time.time() - stat.st_mtime < _QUIET_SECONDS for is_open, stat in fresh):
        return None
    return sum(stat.st_size for _, stat in fresh) // 1_000_000


def _engine_seconds(book: StoredBook) -> float:
    settings = current_state().settings
    return settings.loading_seconds + 60 * book.latest.words / settings.words_per_minute


def _about(seconds: float) -> str:
    if seconds < 50:
        return "under a minute"
    minutes = round(seconds / 60)
    return f"about {counted(minutes, 'minute') if minutes < 100 else counted(round(minutes / 60), 'hour')}"
