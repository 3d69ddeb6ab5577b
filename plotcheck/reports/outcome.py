"""Everything that a run found, for the reports to show."""

from collections import defaultdict
from dataclasses import dataclass, field

from ficclaim_core.text.document import Document, Span, plain
from plotcheck.findings import Finding, Skipped
from plotcheck.inputs.baseline import OldFinding
from plotcheck.inputs.manuscript import distinct_sources
from plotcheck.review import Criteria, Review


@dataclass
class Outcome:
    criteria: Criteria
    reviews: list[Review] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    """The files that could not be read, each with its one-line reason."""

    @property
    def documents(self) -> list[Document]:
        return [source.document for source in distinct_sources(review.story for review in self.reviews)]

    @property
    def findings(self) -> list[Finding]:
        return [finding for review in self.reviews for finding in review.report.findings]

    @property
    def skipped(self) -> list[Skipped]:
        return [skipped for review in self.reviews for skipped in review.report.skipped]

    @property
    def checked_nothing(self) -> bool:
        skipped: dict[str | None, list[Span]] = defaultdict(list)
        for each in self.skipped:
            skipped[each.span.file].append(each.span)
        return not self.findings and all(
            any(span.start <= sentence.span.start < span.end for span in skipped[document.file])
            for document in self.documents
            for sentence in document.sentences
        )

    @property
    def fixed(self) -> list[OldFinding]:
        """The baseline's findings that are gone. One whose text went unchecked may still be there."""
        present = {
            name
            for review in self.reviews
            for finding in (*review.known, *review.dismissed, *review.doubtful)
            for name in finding.ids
        }
        unchecked = "\n".join(plain(skipped.span.quote) for skipped in self.skipped)
        return [
            old
            for old in dict.fromkeys(self.criteria.baseline or ())
            if present.isdisjoint(old.ids)
            and old.file not in self.unread
            and not any(plain(quote) in unchecked for quote in old.quotes)
        ]
