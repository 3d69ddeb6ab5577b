"""Phrases that several reports share."""

from ficclaim_core.text.document import Span
from plotcheck.findings import Finding


def percent(finding: Finding) -> int:
    return round(100 * finding.confidence)


def heading(finding: Finding) -> str:
    return f"{finding.kind.capitalize()}, {percent(finding)}% confidence"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def place(span: Span) -> str:
    """`file:line`, which an editor can open, then the chapter and the page."""
    parts = (f"{span.file or 'text'}:{span.line}", span.chapter, f"page {span.page}" if span.page else None)
    return ", ".join(filter(None, parts))
