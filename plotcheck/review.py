"""One story through one engine, and what the writer has already seen of the result."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.document import Document, Sentence
from plotcheck.engine import Engine
from plotcheck.findings import Finding, Report
from plotcheck.inputs.baseline import OldFinding
from plotcheck.inputs.canon import Canon
from plotcheck.inputs.manuscript import Manuscript, in_sequence


@dataclass(frozen=True)
class Criteria:
    """What a story is held to, and which of its findings the writer wants to see."""

    min_confidence: float | None = None
    canon: Sequence[Canon] = ()
    dismissed: Set[str] = frozenset()
    baseline: Sequence[OldFinding] | None = None
    ignore_files: Sequence[str] = ()
    """The text of the files that `dismissed` came from, so that an export keeps the writer's remarks."""

    def __post_init__(self) -> None:
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise FicClaimError(f"--min-confidence is {self.min_confidence:g}. Give a number from 0 to 1, such as 0.8.")

    @property
    def canon_documents(self) -> list[Document]:
        return [canon.document for canon in self.canon]

    def with_canon(self, story: Manuscript) -> Sequence[Sentence]:
        """What the engine reads: the canon first, so that the manuscript is what contradicts it."""
        return in_sequence([*(canon.sentences for canon in self.canon), story.sentences])


@dataclass
class Review:
    story: Manuscript
    report: Report
    """Holds only the findings to show. The rest are below."""
    threshold: float
    dismissed: list[Finding] = field(default_factory=list)
    known: list[Finding] = field(default_factory=list)
    """Those that the baseline has too."""
    doubtful: list[Finding] = field(default_factory=list)


def review(story: Manuscript, engine: Engine, criteria: Criteria) -> Review:
    found = engine.check(criteria.with_canon(story))
    threshold = engine.default_min_confidence if criteria.min_confidence is None else criteria.min_confidence
    return sort_findings(story, found, threshold, criteria)


def sort_findings(story: Manuscript, found: Report, threshold: float, criteria: Criteria) -> Review:
    """An engine's findings, parted into those to show and those that the writer need not see."""
    result = Review(story, replace(found, findings=[]), threshold)
    dismissed = criteria.dismissed | story.resolved_ids
    known = {name for old in criteria.baseline or () for name in old.ids}
    for finding in _in_manuscript(found.findings, story):
        if finding.confidence < threshold:
            result.doubtful.append(finding)
        elif not dismissed.isdisjoint(finding.ids):
            result.dismissed.append(finding)
        elif not known.isdisjoint(finding.ids):
            result.known.append(finding)
        else:
            result.report.findings.append(finding)
    return result


def _in_manuscript(findings: list[Finding], story: Manuscript) -> list[Finding]:
    """The findings whose passage is the manuscript's, in reading order. The canon is never the one at fault."""
    order = {document.file: index for index, document in enumerate(story.documents)}
    kept = [finding for finding in findings if finding.passage.file in order]
    ids = {name for finding in kept for name in finding.ids}
    for finding in findings:
        ours = next((span for span in finding.evidence if span.file in order), None)
        if finding.passage.file not in order and ours is not None and ids.isdisjoint(finding.ids):
            kept.append(replace(finding, passage=ours, evidence=(finding.passage,), suggestion=None))
    kept = [replace(each, places=tuple(span for span in each.places if span.file in order)) for each in kept]
    return sorted(kept, key=lambda finding: (order[finding.passage.file], finding.passage.start))
