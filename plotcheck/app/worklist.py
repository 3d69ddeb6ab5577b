"""A checked draft beside the writer's decisions and the draft before it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ficclaim_core.errors import FicClaimError
from plotcheck.app.drafts import DraftText
from plotcheck.app.library import StoredBook
from plotcheck.app.records import CheckRecord, WriterStep
from plotcheck.app.steps import STATUSES, canon_criteria
from plotcheck.findings import Finding
from plotcheck.inputs.baseline import OldFinding
from plotcheck.reports.cards import FindingCard, finding_card
from plotcheck.reports.html import review_view
from plotcheck.reports.manuscript import PageText
from plotcheck.reports.outcome import Outcome
from plotcheck.review import sort_findings


class NotCheckedError(FicClaimError):
    pass


@dataclass(frozen=True)
class GoneFinding:
    finding: Finding
    is_rewritten: bool
    """If not, its sentences still stand, and only the check has changed its mind."""


class Worklist:
    """The findings of the book's latest checked draft."""

    def __init__(self, book: StoredBook, most_doubtful: int) -> None:
        self.book, self._most_doubtful = book, most_doubtful
        checked = book.checked
        check = book.folder(checked[-1]).check() if checked else None
        if check is None:
            raise NotCheckedError("This book has not been checked yet.")
        self.check, self.draft, self.earlier_draft = check, checked[-1], checked[-2] if len(checked) > 1 else None
        steps = enumerate(book.record.steps)
        self._decided = {step.subjects[0]: (index, step) for index, step in steps if step.action in STATUSES}

    @cached_property
    def text(self) -> DraftText:
        text = self.book.folder(self.draft).read()
        if text.digest != self.check.text_digest:
            raise NotCheckedError("This release reads the draft a little differently. Check it again.")
        return text

    @cached_property
    def findings(self) -> list[Finding]:
        return self._shown(self.check)

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if self.decision(finding)["status"] == "open"]

    @property
    def doubtful_count(self) -> int:
        return len(self._doubtful(self.check))

    @property
    def decisions(self) -> dict[str, dict[str, str]]:
        return {finding.id: self.decision(finding) for finding in self.findings}

    def decision(self, finding: Finding) -> dict[str, str]:
        """A dismissal lasts from draft to draft. A finding that was marked fixed, and is still there, is open again."""
        step = self._last_step(finding)
        is_settled = step is not None and (step.draft == self.draft.folder or step.action == "dismissed")
        if step and is_settled:
            return {"status": step.action, "reason": step.reason}
        if not set(self.check.resolved_in_word).isdisjoint(finding.ids):
            return {"status": "dismissed", "reason": "Resolved in Word"}
        return {"status": "open", "reason": ""}

    def age(self, finding: Finding) -> str:
        if self.earlier_draft is None:
            return ""
        return "new" if self._earlier_ids.isdisjoint(finding.ids) else "still"

    @property
    def ages(self) -> Counter[str]:
        """How many findings are `new` and `still` there. Dismissed ones count as neither."""
        return Counter(self.age(each) for each in self.findings if self.decision(each)["status"] != "dismissed")

    @cached_property
    def gone(self) -> list[GoneFinding]:
        """The earlier draft's findings that this check does not have, though it read their text."""
        old = {_as_baseline(each): each for each in self._earlier if self.decision(each)["status"] != "dismissed"}
        criteria = replace(canon_criteria(self.check.canon), baseline=list(old))
        review = sort_findings(self.text.manuscript, self.check.report, self.check.threshold, criteria)
        documents = [*criteria.canon_documents, *self.text.manuscript.documents]
        return [
            GoneFinding(old[each], not all(any(quote in one.text for one in documents) for quote in each.quotes))
            for each in Outcome(criteria, [review], self.text.unread).fixed
        ]

    def page_text(self) -> PageText:
        return PageText(self.text.manuscript.documents, canon_criteria(self.check.canon).canon_documents)

    def cards(self, findings: Sequence[Finding], text: PageText) -> list[FindingCard]:
        cards = [finding_card(n, each, text, self.check.characters[each.id]) for n, each in enumerate(findings)]
        for card in cards:
            step, card.age = self._last_step(card.finding), self.age(card.finding)
            if step and step.action == "fixed" and step.draft != self.draft.folder:
                card.remark = "Marked fixed, but still there"
        return cards

    def view(self, findings: Sequence[Finding]) -> dict[str, Any]:
        text, check = self.page_text(), self.check
        return review_view(text, self.cards(findings, text), check.report.skipped, check.about, bool(self.text.unread))

    def _last_step(self, finding: Finding) -> WriterStep | None:
        steps = [self._decided[name] for name in finding.ids if name in self._decided]
        return max(steps, key=lambda each: each[0])[1] if steps else None

    def _doubtful(self, check: CheckRecord) -> list[Finding]:
        below = [finding for finding in check.report.findings if finding.confidence < check.threshold]
        return sorted(below, key=lambda finding: -finding.confidence)[: self._most_doubtful]

    def _shown(self, check: CheckRecord) -> list[Finding]:
        more = set(self._doubtful(check) if self.book.record.shows_doubtful else ())
        return [each for each in check.report.findings if each.confidence >= check.threshold or each in more]

    @cached_property
    def _earlier(self) -> list[Finding]:
        check = self.earlier_draft and self.book.folder(self.earlier_draft).check()
        return self._shown(check) if check else []

    @cached_property
    def _earlier_ids(self) -> set[str]:
        return {name for finding in self._earlier for name in finding.ids}


def _as_baseline(finding: Finding) -> OldFinding:
    quotes = tuple(span.quote for span in (finding.passage, *finding.evidence[:1]))
    return OldFinding(frozenset(finding.ids), finding.passage.file, quotes)
