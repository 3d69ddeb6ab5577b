"""One self-contained page: the findings beside the manuscript, under a map of the book."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from plotcheck.findings import Skipped
from plotcheck.inputs import dismissals
from plotcheck.reports.cards import FindingCard, finding_card
from plotcheck.reports.manuscript import PageText
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.summary import headline, summary
from plotcheck.reports.wording import counted
from plotcheck.review import Criteria

SIGNATURE = '<meta name="generator" content="plotcheck">'
JINJA_OPTIONS: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}


def html_page(outcome: Outcome) -> str:
    text = PageText(outcome.documents, outcome.criteria.canon_documents)
    found = [(finding, review.story) for review in outcome.reviews for finding in review.report.findings]
    cards = [finding_card(index, each, text, story.characters_in(each)) for index, (each, story) in enumerate(found)]
    title = outcome.reviews[0].story.title if len(outcome.reviews) == 1 else f"{len(outcome.reviews)} stories"
    view = review_view(text, cards, outcome.skipped, summary(outcome), bool(outcome.unread))
    return stand_alone(view, title, headline(outcome), outcome.criteria)


def review_view(
    text: PageText, cards: list[FindingCard], skipped: Sequence[Skipped], about: list[str], has_unread: bool
) -> dict[str, Any]:
    """What `page/review.html` shows, in the report and in the app."""
    for each in skipped:
        text.mark_skipped(each)
    blocks, chapters = text.lay_out()
    incomplete = bool(skipped) or has_unread
    return {"cards": cards, "blocks": blocks, "chapters": chapters, "about": about, "incomplete": incomplete}


def stand_alone(view: dict[str, Any], title: str, subtitle: str, criteria: Criteria) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    script = "\n".join(map(_asset, ("dom.js", "map.js", "review.js", "report.js")))
    environment = Environment(loader=PackageLoader(__package__, "page"), undefined=StrictUndefined, **JINJA_OPTIONS)
    environment.filters["counted"] = counted
    return environment.get_template("report.html").render(
        view=view,
        signature=SIGNATURE,
        title=title,
        subtitle=subtitle,
        dismissals={"header": dismissals.HEADER, "earlier": _earlier_dismissals(criteria)},
        style="\n".join(map(_asset, ("base.css", "review.css"))),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _earlier_dismissals(criteria: Criteria) -> list[str] | None:
    """The lines of the `--ignore` files, remarks and all, or None if there were none."""
    lines = [line for text in criteria.ignore_files for line in text.splitlines() if line.strip() != dismissals.HEADER]
    entries = "\n".join(line.partition("#")[0] for line in lines).lower()
    lines += sorted(name for name in criteria.dismissed if name not in entries)
    return lines if lines or criteria.ignore_files else None


def _asset(name: str) -> str:
    return files(__package__).joinpath("page", name).read_text("utf-8")
