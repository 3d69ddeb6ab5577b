"""The stages in order: read, match names, compare facts, and look again at every suspect."""

from collections.abc import Sequence

from ficclaim_core.llm import LLM
from ficclaim_core.terminal import say
from ficclaim_core.text.document import Sentence
from plotcheck.engine import Fact
from plotcheck.findings import Report, Skipped
from plotcheck.llm.bible import bible_facts, entries_of
from plotcheck.llm.cast import link_cast
from plotcheck.llm.comparing import compare
from plotcheck.llm.examining import examine
from plotcheck.llm.job import Candidate, Job
from plotcheck.llm.plan import Plan, plan_for
from plotcheck.llm.reading import fits_whole, read_chunks, read_whole


class LLMEngine:
    """Checks a story with any chat model. It keeps nothing between calls but the disk cache."""

    default_min_confidence = 0.7

    def __init__(self, llm: LLM) -> None:
        self.llm = llm

    def check(self, sentences: Sequence[Sentence]) -> Report:
        if not sentences:
            return Report()
        job = Job(self.llm, sentences)
        candidates = read_whole(job) if fits_whole(job) else None
        findings = examine(job, _suspects_by_bible(job) if candidates is None else candidates)
        skipped = [Skipped(sentences[index].span, reason) for index, reason in sorted(job.unchecked.items())]
        return Report(findings, skipped, _notes(job))

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        """A long book's facts cost no request after its check. A story that was read whole is read again for them."""
        if not sentences:
            return []
        job = Job(self.llm, sentences)
        notes = read_chunks(job)
        if job.unchecked:
            say(f"The bible lacks the facts of {len(job.unchecked):,} sentences: {next(iter(job.unchecked.values()))}.")
        return bible_facts(job, notes, link_cast(job, notes))

    def plan(self, sentences: Sequence[Sentence]) -> Plan:
        """What `check` would send. This sends nothing and loads no weights."""
        return plan_for(Job(self.llm, sentences)) if sentences else Plan()


def _suspects_by_bible(job: Job) -> list[Candidate]:
    notes = read_chunks(job)
    candidates = [candidate for chunk in notes for candidate in chunk.candidates]
    return candidates + compare(job, entries_of(notes, link_cast(job, notes)))


def _notes(job: Job) -> list[str]:
    counts = (("suspected error", job.dropped_findings), ("noted fact", job.dropped_facts))
    dropped = [
        f"Dropped {count:,} {what}{'' if count == 1 else 's'} whose quotes could not be found in the text."
        for what, count in counts
        if count
    ]
    return [*dropped, *job.remarks]
