"""The style sheet: names, facts, the timeline and spellings, and the writer's word on them."""

from dataclasses import replace

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from ficclaim_core.errors import FicClaimError
from ficclaim_core.terminal import printable
from ficclaim_core.text.sentences import Bounds
from plotcheck.app.records import WriterStep
from plotcheck.app.sheets import current_sheet
from plotcheck.app.steps import add_step, canon_criteria, identities, pinned_facts
from plotcheck.app.views.context import current_state, worklist_of, worklist_page
from plotcheck.app.views.exports import download
from plotcheck.app.worklist import Worklist
from plotcheck.bible.building import mark_disputed
from plotcheck.bible.layout import chapter_list
from plotcheck.bible.model import Bible
from plotcheck.bible.writing import bible_bytes
from plotcheck.reports.clash import shared_words

routes = Blueprint("sheet", __name__, url_prefix="/books/<book_id>/sheet")
_CHARACTERS_AROUND = 8_000
_LONGEST_FACT = 400


@routes.get("", defaults={"section": "characters"})
@routes.get("/<any(places, objects, timeline, spellings, pinned):section>")
def page(book_id: str, section: str) -> str:
    worklist = worklist_of(book_id)
    text, bible = worklist.page_text(), _sheet(worklist)
    pinned = pinned_facts(worklist.book.record.steps)
    is_ahead = (pinned, bible.identities) != (worklist.check.canon, worklist.check.identities)
    values = {"section": section, "bible": bible, "pinned": pinned, "is_ahead": is_ahead, "text": text}
    return worklist_page("sheet.html", worklist, places_of=_places_of, chapter_list=chapter_list, **values)


@routes.get("/text")
def context(book_id: str) -> ResponseReturnValue:
    """The manuscript around a quote."""
    worklist, (file, start, end) = worklist_of(book_id), (request.args[name] for name in ("file", "start", "end"))
    document = next((each for each in worklist.text.manuscript.documents if each.file == file), None)
    if document is None or not (start.isdecimal() and end.isdecimal()):
        abort(404)
    text, span = worklist.page_text(), document.span(int(start), int(end))
    text.quote(span, "shown")
    return {"html": render_template("context.html", paragraphs=text.around(span, _CHARACTERS_AROUND))}


@routes.post("/<any(merge, split):action>")
def change_names(book_id: str, action: str) -> ResponseReturnValue:
    entries = _sheet(worklist_of(book_id)).entries
    owners = {form: entry for entry in entries for form in entry.forms}
    owners |= {entry.name: entry for entry in entries if entry.forms}
    names = [name.strip() for name in request.form.getlist("name")]
    if unknown := [name for name in names if name not in owners]:
        raise FicClaimError(f"“{unknown[0]}” is not a name in this draft. Choose one from the list.")
    if action == "split":
        return _record(book_id, WriterStep("split", (names[0] if names else abort(400),)))
    if len(merged := tuple(dict.fromkeys(owners[name].name for name in names))) < 2:
        raise FicClaimError("Those are one entry already.")
    return _record(book_id, WriterStep("merge", merged))


@routes.post("/<any(pin, unpin):action>")
def change_pins(book_id: str, action: str) -> ResponseReturnValue:
    fact = printable(request.form["fact"])
    if len(fact) > _LONGEST_FACT:
        raise FicClaimError(f"A fact can have {_LONGEST_FACT} characters at most. Make it two.")
    # What is no fact is refused now, and not by the next check.
    canon_criteria([fact])
    return _record(book_id, WriterStep("pin" if action == "pin" else "unpin", (fact,)))


@routes.get("/file.<any(docx, md, json, csv):suffix>")
def export(book_id: str, suffix: str) -> ResponseReturnValue:
    worklist = worklist_of(book_id)
    record = worklist.book.record
    bible = replace(_sheet(worklist), title=record.title, pins=pinned_facts(record.steps))
    name = "timeline" if suffix == "csv" else "style sheet"
    return download(worklist.book, f"{name}.{suffix}", bible_bytes(bible, f".{suffix}", worklist.page_text().locator))


def _sheet(worklist: Worklist) -> Bible:
    bible = current_sheet(worklist.book.folder(worklist.draft), worklist.check, identities(worklist.book.record.steps))
    mark_disputed(bible, (each for each in worklist.findings if worklist.decision(each)["status"] != "dismissed"))
    return bible


def _places_of(quote: str, value: str) -> list[Bounds]:
    """A phrase that stands in the quote word for word is marked whole."""
    start = quote.replace("’", "'").find(value) if " " in value else -1
    return [(start, start + len(value))] if start >= 0 else shared_words(quote, value)


def _record(book_id: str, step: WriterStep) -> ResponseReturnValue:
    with current_state().library.changing(book_id) as book:
        add_step(book.record.steps, step)
    return {}
