"""Narrow work for a small model: one question about each pair of sentences that the default engine doubts."""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Literal, get_args

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Message, Reply
from ficclaim_core.text.document import Sentence, plain
from plotcheck.engine import Engine, Fact
from plotcheck.findings import Report, Skipped
from plotcheck.llm.job import Stage
from plotcheck.llm.prompting import conversation, fenced
from plotcheck.llm.replies import PairReply
from plotcheck.llm.settings import CheckSettings
from plotcheck.reports.wording import counted

Task = Literal["auto", "read", "confirm"]

CONFIRM = Stage("confirm", "Confirming", PairReply, reply_share=0.3, longest_reply=200)


def task_for(llm: LLM, task: Task, settings: CheckSettings) -> Task:
    """`auto` is `confirm` for a model that is known to be small, and otherwise `read`."""
    if task not in get_args(Task):
        raise FicClaimError(f"An LLM's task is {task!r}. Give one of {', '.join(get_args(Task))}.")
    if task != "auto":
        return task
    return "confirm" if (llm.parameters or math.inf) < settings.small_model_billions * 1e9 else "read"


def most_questions(sentences: Sequence[Sentence], settings: CheckSettings) -> int:
    return math.ceil(sum(len(sentence.text.split()) for sentence in sentences) / settings.words_per_question)


class ConfirmingEngine:
    """The default engine, with those of its doubtful findings raised that a small model confirms. It lowers none.

    Args:
        llm: The model.
        default_engine: The engine that reads the story.
        settings: Sizes and thresholds.
    """

    def __init__(self, llm: LLM, default_engine: Engine, settings: CheckSettings | None = None) -> None:
        self.llm, self.default_engine, self.settings = llm, default_engine, settings or CheckSettings()
        self.default_min_confidence = default_engine.default_min_confidence

    def check(self, sentences: Sequence[Sentence]) -> Report:
        unfit = self._unfitness()
        report, threshold = self.default_engine.check(sentences), self.default_min_confidence
        opening = f"{self.llm.model} did not read the story, being a small model"
        if unfit:
            note = f"{opening}, and its answers were not used: {unfit}. These are the default engine's findings."
            return replace(report, notes=[note, *report.notes])
        doubtful = (finding for finding in report.findings if finding.confidence < threshold and finding.evidence)
        asked = sorted(doubtful, key=lambda each: -each.confidence)[: most_questions(sentences, self.settings)]
        replies = self._ask([(finding.evidence[0].quote, finding.passage.quote) for finding in asked])
        confirmed = [finding for finding, reply in zip(asked, replies, strict=True) if _confirms(reply)]
        skipped = [
            Skipped(finding.passage, f"a suspicion about it got no second look: {reply.reason}")
            for finding, reply in zip(asked, replies, strict=True)
            if not reply.ok
        ]
        note = (
            f"{opening}. It was asked about {counted(len(asked), 'doubtful finding')} of the default engine, and "
            f"confirmed {len(confirmed)}."
        )
        findings = [replace(each, confidence=threshold) if each in confirmed else each for each in report.findings]
        return Report(findings, [*report.skipped, *skipped], [note, *report.notes])

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return self.default_engine.facts(sentences)

    def _ask(self, pairs: Sequence[Sequence[str]]) -> list[Reply]:
        requests = [pair_request(*pair) for pair in pairs]
        return self.llm.chat(requests, max_tokens=CONFIRM.longest_reply, schema=PairReply, label=CONFIRM.label)

    def _unfitness(self) -> str | None:
        """Most doubtful findings are false, so a model that agrees too readily would only add false alarms."""
        errors, harmless = (self._ask(pairs) for pairs in control_pairs())
        if failed := [reply for reply in (*errors, *harmless) if not reply.ok]:
            return failed[0].reason
        found, false = (sum(map(_confirms, replies)) for replies in (errors, harmless))
        if found * 2 >= len(errors) and false <= self.settings.false_controls_allowed:
            return None
        return f"in a test it confirmed {found} of {len(errors)} errors and {false} of {len(harmless)} harmless pairs"


def control_pairs() -> tuple[list[list[str]], list[list[str]]]:
    """Those that contradict, and those that only look as if they did."""
    known = tomllib.loads((files(__package__) / "controls.toml").read_text("utf-8"))
    return known["errors"], known["harmless"]


def _confirms(reply: Reply) -> bool:
    return reply.ok and PairReply.parse(reply.text).contradiction


def pair_request(first: str, second: str) -> list[Message]:
    return conversation(CONFIRM.prompt, fenced("first", plain(first)), fenced("second", plain(second)))
