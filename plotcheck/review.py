"""One story through one engine."""

from plotcheck.engine import Engine
from plotcheck.findings import Report
from plotcheck.stories import Story


def review(story: Story, engine: Engine, min_confidence: float | None = None) -> Report:
    """The findings that reach the threshold, in reading order."""
    threshold = engine.default_min_confidence if min_confidence is None else min_confidence
    report = engine.check(story.sentences)
    order = {document.file: index for index, document in enumerate(story.documents)}
    findings = [finding for finding in report.findings if finding.confidence >= threshold]
    findings.sort(key=lambda finding: (order[finding.passage.file], finding.passage.start))
    return Report(findings, report.skipped, report.notes)
