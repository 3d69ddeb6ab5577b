"""A trial of a model on a short story with known slips, before it is trusted with a book."""

import re
import time
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files

from ficclaim_core.readers import document_from_text
from plotcheck.choice.saved import Choice
from plotcheck.findings import Finding
from plotcheck.llm import CheckSettings, LLMEngine, Pace, usage_line
from plotcheck.llm.confirming import ask_pairs, control_pairs, unfitness
from plotcheck.reports.wording import counted

# One slip may be missed, and one false alarm raised.
MISTAKES_ALLOWED = 1


@dataclass(frozen=True)
class Trial:
    choice: Choice
    """The one that was tried, with its measured pace. After a failure its task is `confirm`."""
    caught: list[str]
    missed: list[str]
    false_alarms: list[Finding]
    unchecked: str | None
    """Why some of the story went unchecked, if any did."""
    usage: str
    unfit: str | None = None
    """After a failure, why it is of no use for narrow questions either, if it is not."""

    @property
    def passed(self) -> bool:
        return not self.unchecked and max(len(self.missed), len(self.false_alarms)) <= MISTAKES_ALLOWED

    @property
    def summary(self) -> list[str]:
        return [
            *(f"Caught: {slip}." for slip in self.caught),
            *(f"Missed: {slip}." for slip in self.missed),
            *(f"False alarm: {finding.explanation}" for finding in self.false_alarms),
            *([f"Unchecked: {self.unchecked}."] if self.unchecked else []),
            self.usage,
            f"{self.choice.model} {'passed' if self.passed else 'failed'} its trial: it caught {len(self.caught)} of "
            f"{len(self.caught) + len(self.missed)} slips, with {counted(len(self.false_alarms), 'false alarm')}. "
            + self._outlook,
        ]

    @property
    def _outlook(self) -> str:
        if self.passed:
            return "A book is harder than this story."
        part = (
            f"This model would add nothing, since it cannot answer narrow questions either: {self.unfit}."
            if self.unfit
            else "This model will only be asked about doubtful findings, which may add a few."
        )
        return f"The default engine will read your book. {part} A larger model would find far more."


def try_choice(choice: Choice, api_key: str | None = None, timeout: float | None = None) -> Trial:
    """Have the model alone check a story of 500 words, in two requests. If it fails, it gets 40 short questions.

    Args:
        choice: The model and its server.
        api_key: Its key, if that is neither saved nor in the environment.
        timeout: The wait for one reply, in seconds, if it is not to be the usual one.
    """
    known = tomllib.loads((files(__package__) / "trial.toml").read_text("utf-8"))
    sentences, llm = document_from_text(known["story"]).sentences, choice.open(api_key, timeout=timeout)
    # A reply from the cache would prove nothing of the key, or of what the server runs today.
    llm.reads_cache = False
    started = time.monotonic()
    report = LLMEngine(llm).check(sentences)
    seconds, billed, answered = time.monotonic() - started, llm.meter.usage.tokens_received, llm.meter.answer_tokens
    pace = Pace(round(billed / seconds, 2), round(max(1, billed / answered), 2)) if answered else choice.pace
    shown = [finding for finding in report.findings if finding.confidence >= CheckSettings().min_confidence]
    caught = [slip["about"] for slip in known["slips"] if any(_catches(finding, slip) for finding in shown)]
    trial = Trial(
        replace(choice, pace=pace),
        caught,
        [slip["about"] for slip in known["slips"] if slip["about"] not in caught],
        [finding for finding in shown if not any(_catches(finding, slip) for slip in known["slips"])],
        report.skipped[0].reason if report.skipped else None,
        usage_line(llm),
    )
    if trial.passed:
        return replace(trial, choice=replace(trial.choice, task="read"))
    unfit = unfitness(ask_pairs(llm, control_pairs(), "Trying it on narrow questions"), CheckSettings())
    return replace(trial, choice=replace(trial.choice, task="confirm"), unfit=unfit, usage=usage_line(llm))


def _catches(finding: Finding, slip: dict[str, str]) -> bool:
    quotes = [span.quote for span in (finding.passage, *finding.evidence)]
    return all(any(re.search(slip[side], quote) for quote in quotes) for side in ("passage", "evidence"))
