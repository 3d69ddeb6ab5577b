"""Narrow work for a small model: one question about each pair of sentences that the default engine doubts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Message
from ficclaim_core.text.document import Sentence, plain
from plotcheck.engine import Engine, Fact
from plotcheck.findings import Finding, Report, Skipped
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
        report, threshold = self.default_engine.check(sentences), self.default_min_confidence
        doubtful = (finding for finding in report.findings if finding.confidence < threshold and finding.evidence)
        asked = sorted(doubtful, key=lambda each: -each.confidence)[: most_questions(sentences, self.settings)]
        requests = [pair_request(finding.evidence[0].quote, finding.passage.quote) for finding in asked]
        replies = self.llm.chat(requests, max_tokens=CONFIRM.longest_reply, schema=PairReply, label=CONFIRM.label)
        confirmed: list[Finding] = []
        skipped = list(report.skipped)
        for finding, reply in zip(asked, replies, strict=True):
            if not reply.ok:
                skipped.append(Skipped(finding.passage, f"a suspicion about it got no second look: {reply.reason}"))
            elif PairReply.parse(reply.text).contradiction:
                confirmed.append(finding)
        note = (
            f"{self.llm.model} did not read the story. As a small model, it was asked about "
            f"{counted(len(asked), 'doubtful finding')} of the default engine, and confirmed {len(confirmed)}. "
            "--llm-task read has it read everything."
        )
        findings = [replace(each, confidence=threshold) if each in confirmed else each for each in report.findings]
        return Report(findings, skipped, [note, *report.notes])

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return self.default_engine.facts(sentences)


def pair_request(first: str, second: str) -> list[Message]:
    return conversation(CONFIRM.prompt, fenced("first", plain(first)), fenced("second", plain(second)))
