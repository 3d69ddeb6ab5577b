"""Findings as CSV, one a row."""

from ficclaim_core.storage.tables import csv_table
from plotcheck.findings import Finding
from plotcheck.reports.wording import place

FORMAT_VERSION = 1
_PLACE = ("file", "chapter", "line", "page")
COLUMNS = (
    *("number", "id", "kind", "confidence", "passage", "evidence", "explanation", "suggestion"),
    *_PLACE,
    *(f"evidence_{name}" for name in _PLACE),
    *("more_evidence", "format_version", "more_places"),
)


def csv_text(findings: list[Finding]) -> str:
    rows = []
    for number, finding in enumerate(findings, start=1):
        row = {
            "number": number,
            "id": finding.id,
            "kind": finding.kind,
            "confidence": round(finding.confidence, 3),
            "passage": finding.passage.quote,
            "explanation": finding.explanation,
            "suggestion": finding.suggestion,
            "more_evidence": " | ".join(span.quote for span in finding.evidence[1:]),
            "format_version": FORMAT_VERSION,
            "more_places": " | ".join(f"{place(span)}: {span.quote}" for span in finding.places),
        }
        row |= {name: getattr(finding.passage, name) for name in _PLACE}
        for span in finding.evidence[:1]:
            row |= {"evidence": span.quote} | {f"evidence_{name}": getattr(span, name) for name in _PLACE}
        rows.append(map(row.get, COLUMNS))
    return csv_table([COLUMNS, *rows])
