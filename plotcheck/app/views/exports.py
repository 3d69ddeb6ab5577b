"""What the writer takes away. Each file holds the findings that are still open."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from flask import Blueprint, send_file
from flask.typing import ResponseReturnValue

from plotcheck.app.library import StoredBook
from plotcheck.app.views.context import worklist_of, worklist_page
from plotcheck.reports.html import stand_alone
from plotcheck.reports.queries import queries_document
from plotcheck.reports.table import csv_text
from plotcheck.reports.word.copies import copy_names, marked_copy
from plotcheck.review import Criteria

routes = Blueprint("exports", __name__, url_prefix="/books/<book_id>/exports")


def download(book: StoredBook, ending: str, content: bytes) -> ResponseReturnValue:
    name = re.sub(r'[\x00-\x1f\\/:*?"<>|]+', " ", f"{book.record.title[:80]} - {ending}")
    return send_file(BytesIO(content), as_attachment=True, download_name=name)


@routes.get("")
def page(book_id: str) -> str:
    return worklist_page("exports.html", worklist_of(book_id))


@routes.get("/marked")
def marked(book_id: str) -> ResponseReturnValue:
    """One document, unless that would lose the formatting of several Word files."""
    worklist = worklist_of(book_id)
    story, findings, locator = worklist.text.manuscript, worklist.open_findings, worklist.page_text().locator
    if len(story.sources) == 1 or not any(source.word_file for source in story.sources):
        return download(worklist.book, "marked.docx", marked_copy(story.sources, findings, locator))
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, source in zip(copy_names([story], Path()), story.sources, strict=True):
            archive.writestr(name.name, marked_copy([source], findings, locator))
    return download(worklist.book, "marked.zip", buffer.getvalue())


@routes.get("/report")
def report(book_id: str) -> ResponseReturnValue:
    worklist = worklist_of(book_id)
    view, settled = worklist.view(worklist.open_findings), len(worklist.findings) - len(worklist.open_findings)
    view["about"] = [*view["about"], *[f"Not shown: {settled} dismissed or marked fixed."] * bool(settled)]
    html = stand_alone(view, worklist.book.record.title, worklist.check.headline, Criteria())
    return download(worklist.book, "report.html", html.encode())


@routes.get("/queries")
def queries(book_id: str) -> ResponseReturnValue:
    worklist = worklist_of(book_id)
    cards = worklist.cards(worklist.open_findings, worklist.page_text())
    incomplete = bool(worklist.check.report.skipped or worklist.text.unread)
    return download(worklist.book, "queries.docx", queries_document(worklist.book.record.title, cards, incomplete))


@routes.get("/table")
def table(book_id: str) -> ResponseReturnValue:
    worklist = worklist_of(book_id)
    return download(worklist.book, "findings.csv", csv_text(worklist.open_findings).encode("utf-8-sig"))
