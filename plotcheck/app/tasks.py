"""What a worker process does with a book's latest draft, by the same calls as the command."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ficclaim_core.errors import FicClaimError
from ficclaim_core.progress import progress
from ficclaim_core.text.document import Sentence
from plotcheck.app.library import StoredBook
from plotcheck.app.records import CheckRecord, CheckRequest, save_record
from plotcheck.app.sheets import keep_sheet
from plotcheck.app.steps import canon_criteria, identities, pinned_facts
from plotcheck.choice import Choice, destination
from plotcheck.engine import Engine
from plotcheck.inputs.manuscript import Manuscript
from plotcheck.llm import Plan, plan_check, usage_line
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.summary import caveat_lines, headline, scope_lines
from plotcheck.review import review


def sentences_to_check(book: StoredBook) -> Sequence[Sentence]:
    return canon_criteria(pinned_facts(book.record.steps)).with_canon(_story(book))


def _story(book: StoredBook) -> Manuscript:
    return replace(book.folder(book.latest).read().manuscript, identities=identities(book.record.steps))


def plan_draft(book: StoredBook, choice: Choice, key: str | None) -> Plan:
    return plan_check(choice.open(key), [sentences_to_check(book)], choice.task, choice.pace)


def check_draft(book: StoredBook, request: CheckRequest, key: str | None, choose_engine: Callable[..., Engine]) -> None:
    folder, canon = book.folder(book.latest), pinned_facts(book.record.steps)
    text, choice = folder.read(), request.choice
    llm = choice.open(key, max_cost=request.max_cost) if choice else None
    engine = choose_engine(None, llm, choice.task if choice else "auto", request.replies or None)
    story, criteria = _story(book), replace(canon_criteria(canon), min_confidence=0)
    checked = review(story, engine, criteria)
    outcome = Outcome(criteria, [checked], text.unread)
    if outcome.skipped and outcome.checked_nothing:
        raise FicClaimError(f"Nothing was checked: {outcome.skipped[0].reason.rstrip('.')}.")
    order = {document.file: index for index, document in enumerate(story.documents)}
    findings = sorted(
        [*checked.report.findings, *checked.dismissed], key=lambda each: (order[each.passage.file], each.passage.start)
    )
    # Given the same sentences as the check, a model answers from its cache.
    facts = engine.facts(criteria.with_canon(story)) if llm else []
    record = CheckRecord(
        text.digest,
        replace(checked.report, findings=findings),
        engine.default_min_confidence,
        {finding.id: story.characters_in(finding) for finding in findings},
        sorted(story.resolved_ids),
        canon,
        story.identities,
        [fact for fact in facts if fact.is_note and fact.span.file in order] or None,
        headline(outcome),
        [*scope_lines(outcome), *([destination(llm), usage_line(llm)] if llm else []), *caveat_lines(outcome)],
    )
    save_record(folder.check_path, record)
    for _ in progress([story], "Making the style sheet"):
        keep_sheet(folder, story, record)
