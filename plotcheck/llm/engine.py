"""The stages in order: read, compare the notes, and look again at every suspect."""

import logging
from collections.abc import Sequence

from ficclaim_core.llm import LLM
from ficclaim_core.text.document import Sentence
from plotcheck.engine import Engine, Fact
from plotcheck.findings import Report
from plotcheck.llm.comparing import compare
from plotcheck.llm.examining import examine
from plotcheck.llm.job import Job
from plotcheck.llm.merging import with_default_findings
from plotcheck.llm.notes import NameIndex, bible_facts, filed_notes
from plotcheck.llm.plan import Plan, plan_check
from plotcheck.llm.reading import read_chunks
from plotcheck.llm.settings import CheckSettings

logger = logging.getLogger(__name__)


class LLMEngine:
    """Has a chat model read the story. It keeps nothing between calls but the disk cache.

    Args:
        llm: The model, which should be a large one. `ConfirmingEngine` is for small ones.
        default_engine: An engine whose findings are kept beside the model's.
        settings: Sizes and thresholds.
    """

    def __init__(self, llm: LLM, default_engine: Engine | None = None, settings: CheckSettings | None = None) -> None:
        self.llm, self.default_engine, self.settings = llm, default_engine, settings or CheckSettings()
        self.default_min_confidence = self.settings.min_confidence

    def check(self, sentences: Sequence[Sentence]) -> Report:
        if not sentences:
            return Report()
        job = Job(self.llm, sentences, self.settings)
        readings = read_chunks(job)
        suspects = [suspect for reading in readings for suspect in reading.suspects] + compare(job, readings)
        findings = examine(job, suspects)
        report = Report(findings, job.skipped, job.report_notes)
        return with_default_findings(report, self.default_engine, job.story, self.settings)

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        """They are the notes of the first reading, so they cost no request after a check."""
        if not sentences:
            return []
        job = Job(self.llm, sentences, self.settings)
        readings = read_chunks(job)
        if job.unchecked:
            reason = next(iter(job.unchecked.values()))
            logger.warning(f"The bible lacks the facts of {len(job.unchecked):,} sentences: {reason}.")
        return bible_facts(job.story, filed_notes(readings, NameIndex(job.story, readings)))

    def plan(self, sentences: Sequence[Sentence]) -> Plan:
        """What `check` would cost. None of the text is sent."""
        return plan_check(self.llm, [sentences], "read", settings=self.settings)
