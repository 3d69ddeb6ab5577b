"""Findings as JSON Lines."""

import json
from dataclasses import asdict

from plotcheck.findings import Finding

FORMAT_VERSION = 1


def json_lines(findings: list[Finding]) -> str:
    """All ASCII, so that no character of a quote can pass for a line end or an escape code."""
    rows = ({"id": finding.id, **asdict(finding), "format_version": FORMAT_VERSION} for finding in findings)
    return "".join(json.dumps(row) + "\n" for row in rows)
