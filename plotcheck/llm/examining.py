"""The second look: suspects are cross-examined, several to a request. What cannot be explained away is a finding."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ficclaim_core.llm import Message, Problem
from plotcheck.findings import Finding
from plotcheck.llm.excerpts import ExcerptFinder
from plotcheck.llm.job import MOST_EVIDENCE, SIZE_PROBLEMS, Job, Stage, Suspicion
from plotcheck.llm.prompting import conversation, fenced, numbered
from plotcheck.llm.replies import SuspicionVerdict, VerdictsReply
from plotcheck.llm.reporting import one_each, to_finding

EXAMINE = Stage("examine", "Second look", VerdictsReply, reply_share=0.27, longest_reply=8000)
MOST_TOKENS_PER_VERDICT = 190
TOKENS_PER_SUSPICION = 50
_MAY_ASK = (
    'You have seen only excerpts. If a verdict hangs on something elsewhere in the book, you may once give "ask" as '
    'the verdict, and up to three searches in "search", each a few words that such a sentence would hold.'
)


@dataclass(frozen=True)
class _Question:
    suspect: Suspicion
    searches: tuple[str, ...] = ()
    may_ask: bool = True


@dataclass
class _Batch:
    questions: list[_Question] = field(default_factory=list)
    shown: set[int] = field(default_factory=set)


def batch_limits(job: Job) -> tuple[int, int]:
    """The most suspects in a request, and the room for their excerpts."""
    budget = job.budget(EXAMINE)
    most = max(1, min(job.settings.suspects_per_request, budget.reply // MOST_TOKENS_PER_VERDICT))
    return most, min(budget.material - most * TOKENS_PER_SUSPICION - 70, job.settings.longest_page)


def examine(job: Job, suspects: Sequence[Suspicion]) -> list[Finding]:
    findings, finder, tries = [], ExcerptFinder(job), 0
    waiting = [_Question(suspect) for suspect in _distinct(job, suspects)]
    most, room = batch_limits(job)
    while waiting:
        batches, again, largest = _batches(job, finder, waiting, most, room), [], 0
        for batch, reply in zip(batches, job.ask(EXAMINE, [_request(job, each) for each in batches]), strict=True):
            verdicts = {each.suspicion: each for each in VerdictsReply.parse(reply.text).verdicts} if reply.ok else {}
            # One passage may have spoilt a whole batch, so those that could pass in a smaller one get the chance.
            is_shared_fault = reply.problem in (Problem.REFUSED, Problem.INVALID) and len(batch.questions) > 1
            may_retry = reply.ok or reply.problem in SIZE_PROBLEMS or is_shared_fault
            for number, question in enumerate(batch.questions, start=1):
                verdict = verdicts.get(number)
                if verdict and verdict.verdict != "ask":
                    findings += _findings(job, verdict, sorted(batch.shown))
                elif verdict and question.may_ask:
                    again.append(replace(question, searches=tuple(verdict.search[:3]), may_ask=False))
                elif not verdict and may_retry and tries < job.settings.most_halvings:
                    again.append(question)
                    most = min(most, (len(batch.questions) + 1) // 2)
                    largest = max(largest, finder.size(batch.shown) * (reply.problem in SIZE_PROBLEMS))
                else:
                    reason = reply.reason or "the model gave no verdict"
                    job.skip([question.suspect.passage], f"a suspicion about it got no second look: {reason}")
        waiting, room, tries = again, largest // 2 or room, tries + 1
    return one_each(job.story, findings)


def _distinct(job: Job, suspects: Sequence[Suspicion]) -> list[Suspicion]:
    """A slip is examined once, however many pages noticed it and however often it recurs."""
    names = {word for entity in job.story.cast.entities.values() for form in entity.forms for word in form.split()}
    seen: set[object] = set()
    kept = []
    for suspect in sorted(suspects, key=lambda each: (-len(each.evidence), each.sentences, each.why)):
        values = frozenset(value.casefold() for value in suspect.values)
        marks: set[object] = {frozenset(suspect.sentences[:2])}
        if len(values) == 2 and all(value and set(value.split()) <= names for value in suspect.values):
            marks.add(values)
        if seen.isdisjoint(marks) and (suspect.passage, values) not in seen:
            kept.append(suspect)
            seen |= marks | {frozenset((suspect.passage, index)) for index in suspect.evidence}
            seen |= {(suspect.passage, values)} if values else set()
    return sorted(kept, key=lambda each: sorted(each.sentences))


def _batches(job: Job, finder: ExcerptFinder, questions: list[_Question], most: int, room: int) -> list[_Batch]:
    """Each batch takes next the suspect that adds least text to it, so those that share passages go together."""
    if sum(job.sizes) <= room and len(questions) <= most:
        return [_Batch(questions, set(range(len(job.story))))]
    left = {question: finder.excerpts(question.suspect, question.searches, room) for question in questions}
    batches = [_Batch()]
    while left:
        batch = batches[-1]
        question = min(left, key=lambda each: job.size(left[each] - batch.shown) / max(job.size(left[each]), 1))
        if batch.questions and (len(batch.questions) == most or finder.size(batch.shown | left[question]) > room):
            batches.append(_Batch())
        else:
            batch.questions.append(question)
            batch.shown |= left.pop(question)
    return batches


def _request(job: Job, batch: _Batch) -> list[Message]:
    shown, lines = sorted(batch.shown), []
    for number, question in enumerate(batch.questions, start=1):
        suspect = question.suspect
        values = f" ({' or '.join(suspect.values)})" if suspect.values else ""
        places = ", ".join(f"[{shown.index(index) + 1}]" for index in sorted(suspect.sentences))
        lines.append(f"{number}. {places}: {suspect.why[:120]}{values[:80]}")
    may_ask = len(shown) < len(job.story) and any(question.may_ask for question in batch.questions)
    return conversation(
        EXAMINE.prompt,
        fenced("manuscript", numbered(job.story, shown)),
        fenced("suspicions", "\n".join(lines)),
        _MAY_ASK if may_ask else "This is all that the book says. Give your verdicts.",
    )


def _findings(job: Job, verdict: SuspicionVerdict, shown: list[int]) -> list[Finding]:
    if verdict.finding is None or verdict.verdict not in ("error", "doubtful"):
        return []
    error, at = verdict.finding, dict(enumerate(shown, start=1))
    quoted = [at.get(line) for line in (error.passage, *error.evidence[:MOST_EVIDENCE])]
    if (finding := to_finding(job.story, error, quoted, [at.get(line) for line in error.recurs])) is None:
        job.dropped_findings += 1
        return []
    most = job.settings.most_if_doubtful if verdict.verdict == "doubtful" else 1.0
    return [replace(finding, confidence=min(finding.confidence, most))]
