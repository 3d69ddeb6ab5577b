"""Findings as JSON Lines."""

import json
from dataclasses import asdict

from plotcheck.findings import Finding

FORMAT_VERSION = 1


def json_line(finding: Finding) -> str:
    return json.dumps({"id": finding.id, **asdict(finding), "format_version": FORMAT_VERSION})
