"""One self-contained page: the findings beside the manuscript, under a map of the book."""

import base64
import hashlib
from collections import Counter
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ficclaim_core.text.document import Span
from ficclaim_core.text.sentences import Bounds
from plotcheck.findings import Finding
from plotcheck.inputs import dismissals
from plotcheck.reports.clash import changed_words, find_clash, marked_pieces
from plotcheck.reports.manuscript import PageText
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.summary import headline, summary
from plotcheck.reports.wording import percent, reading_place

SIGNATURE = '<meta name="generator" content="plotcheck">'


@dataclass(frozen=True)
class PageQuote:
    pieces: list[tuple[str, bool]]
    place: str
    anchor: str
    position: float


def html_page(outcome: Outcome) -> str:
    from jinja2 import Environment, StrictUndefined

    manuscript = PageText([*outcome.criteria.canon_documents, *outcome.documents])
    for skipped in outcome.skipped:
        manuscript.mark_skipped(skipped)
    found = [(finding, review.story) for review in outcome.reviews for finding in review.report.findings]
    cards = [
        _card(index, finding, manuscript) | {"characters": story.characters_in(finding)}
        for index, (finding, story) in enumerate(found)
    ]
    blocks, chapters = manuscript.lay_out()
    script = _asset("report.js")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    return environment.from_string(_asset("report.html")).render(
        signature=SIGNATURE,
        title=outcome.reviews[0].story.title if len(outcome.reviews) == 1 else f"{len(outcome.reviews)} stories",
        headline=headline(outcome),
        summary=summary(outcome),
        incomplete=bool(outcome.skipped or outcome.unread),
        cards=cards,
        kinds=Counter(finding.kind for finding in outcome.findings).most_common(),
        characters=Counter(name for card in cards for name in card["characters"]).most_common(),
        blocks=blocks,
        chapters=chapters,
        arc=_arc,
        dismissals_header=dismissals.HEADER,
        dismissed=sorted(outcome.criteria.dismissed),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("plotcheck.reports").joinpath("page", name).read_text("utf-8")


def _card(index: int, finding: Finding, manuscript: PageText) -> dict[str, Any]:
    def quote(span: Span, role: str, clashing: list[Bounds]) -> PageQuote:
        anchor = manuscript.mark(span, role, index, clashing)
        place = reading_place(span, with_file=len(manuscript.documents) > 1)
        return PageQuote(marked_pieces(span.quote, clashing), place, anchor, manuscript.position(span.file, span.start))

    clash = find_clash(finding)
    suggestion = finding.suggestion or ""
    return {
        "finding": finding,
        "percent": percent(finding),
        "passage": quote(finding.passage, "passage", clash.passage),
        "evidence": [
            quote(span, "evidence", marks) for span, marks in zip(finding.evidence, clash.evidence, strict=True)
        ],
        "suggestion": marked_pieces(suggestion, changed_words(finding.passage.quote, suggestion)),
    }


def _arc(start: float, end: float) -> str:
    """Half an ellipse on the floor of a 100 by 100 picture: the farther apart its ends, the taller."""
    left, right = sorted((start, end))
    height = 12 + 84 * ((right - left) / 100) ** 0.6
    return f"M{left} 100A{max(right - left, 0.001) / 2:.4f} {height:.1f} 0 0 1 {right} 100"
