"""Narrow work for a small model: one question about each pair of values that the default engine doubts."""

import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import islice
from typing import Any, Literal, get_args

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Message, Problem, Reply
from ficclaim_core.text.document import Sentence, Span, plain
from ficclaim_core.text.sentences import Bounds
from plotcheck.engine import Engine, Fact
from plotcheck.findings import Finding, Report, Skipped
from plotcheck.llm.job import Stage
from plotcheck.llm.prompting import instructions
from plotcheck.llm.replies import PairReply
from plotcheck.llm.settings import CheckSettings
from plotcheck.reports.clash import find_clash
from plotcheck.reports.wording import counted

Task = Literal["auto", "read", "confirm"]
Pair = Sequence[str]
"""The evidence and the passage, each with its value in brackets."""

CONFIRM = Stage("confirm", "Confirming", PairReply, reply_share=0.3, longest_reply=200)
_OPTIONS: dict[str, Any] = {"max_tokens": CONFIRM.longest_reply, "schema": CONFIRM.schema}
# A value's owner is often named a sentence or two before it.
WORDS_BEFORE, WORDS_AFTER = 20, 10


def task_for(llm: LLM, task: Task, settings: CheckSettings) -> Task:
    """`auto` is `confirm` for a model that is known to be small, and otherwise `read`."""
    if task not in get_args(Task):
        raise FicClaimError(f"An LLM's task is {task!r}. Give one of {', '.join(get_args(Task))}.")
    if task != "auto":
        return task
    return "confirm" if (llm.parameters or math.inf) < settings.small_model_billions * 1e9 else "read"


def most_questions(sentences: Sequence[Sentence], settings: CheckSettings) -> int:
    return 2 + sum(len(sentence.text.split()) for sentence in sentences) // settings.words_per_question


def questions(
    sentences: Sequence[Sentence], doubtful: Sequence[Finding], settings: CheckSettings
) -> dict[Finding, Pair]:
    """The likeliest of the findings that can be put as a pair."""
    pairs = ((each, _pair(sentences, each)) for each in sorted(doubtful, key=lambda each: -each.confidence))
    return dict(islice(((each, pair) for each, pair in pairs if pair), most_questions(sentences, settings)))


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
        unfit = unfitness(ask_pairs(self.llm, control_pairs(), "Testing the model, once"), self.settings)
        report, threshold = self.default_engine.check(sentences), self.default_min_confidence
        opening = f"{self.llm.model} did not read the story, being a small model"
        if unfit:
            note = f"{opening}, and its answers were not used: {unfit}. These are the default engine's findings."
            return replace(report, notes=[note, *report.notes])
        asked = questions(sentences, [each for each in report.findings if each.confidence < threshold], self.settings)
        replies = dict(zip(asked, ask_pairs(self.llm, list(asked.values())), strict=True))
        confirmed = [finding for finding, reply in replies.items() if _confirms(reply)]
        skipped = [
            Skipped(finding.passage, f"a suspicion about it got no second look: {reply.reason}")
            for finding, reply in replies.items()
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


def control_pairs() -> list[Pair]:
    """The first half are slips, and the second only look as if they were."""
    known = tomllib.loads((files(__package__) / "controls.toml").read_text("utf-8"))
    return [*known["errors"], *known["harmless"]]


def unfitness(replies: Sequence[Reply], settings: CheckSettings) -> str | None:
    """Why a model with these replies to the control pairs is of no use, if it is not.

    Most doubtful findings are false, so one that agrees too readily would only add false alarms.
    """
    if failed := [reply for reply in replies if reply.problem in (Problem.UNAVAILABLE, Problem.OVER_BUDGET)]:
        return failed[0].reason
    half = len(replies) // 2
    found, false = sum(map(_confirms, replies[:half])), sum(map(_confirms, replies[half:]))
    if found >= settings.true_controls_needed and false <= settings.false_controls_allowed:
        return None
    return f"in a test it confirmed {found} of {half} slips and {false} of {half} harmless pairs"


def ask_pairs(llm: LLM, pairs: Sequence[Pair], label: str = CONFIRM.label) -> list[Reply]:
    return llm.chat([pair_request(*pair) for pair in pairs], label=label, **_OPTIONS)


def cached_answers(llm: LLM, pairs: Sequence[Pair]) -> list[Reply | None]:
    """What `ask_pairs` would give without asking."""
    return [llm.cached(pair_request(*pair), **_OPTIONS) for pair in pairs]


def pair_request(first: str, second: str) -> list[Message]:
    """The examples never vary, so a server reads them once. Each passage is one line, and cannot pass for more."""
    question = f"A: {plain(first)}\nB: {plain(second)}"
    return [{"role": "system", "content": instructions(CONFIRM.prompt)}, {"role": "user", "content": question}]


def _confirms(reply: Reply) -> bool:
    return reply.ok and PairReply.parse(reply.text).same


def _pair(sentences: Sequence[Sentence], finding: Finding) -> Pair | None:
    """The words that a report would mark. None unless the finding sets one value against another, and so has a fix."""
    if not finding.suggestion or not finding.evidence:
        return None
    clash = find_clash(finding)
    evidence = _marked(sentences, finding.evidence[0], clash.evidence[0])
    passage = _marked(sentences, finding.passage, clash.passage)
    return (evidence, passage) if evidence and passage else None


def _marked(sentences: Sequence[Sentence], span: Span, marks: Sequence[Bounds]) -> str | None:
    """Cut as the control pairs are, so that a model's test stands for its work."""
    index = next((index for index, sentence in enumerate(sentences) if sentence.span == span), None)
    if index is None or not marks:
        return None
    value = re.escape(plain(span.quote[slice(*marks[0])]))
    if not (found := re.search(rf"(?<!\w){value}(?!\w)", sentences[index].text)):
        return None
    earlier = [sentence.text for sentence in sentences[max(0, index - 2) : index]]
    before = " ".join([*earlier, found.string[: found.start()]]).split(" ")[-WORDS_BEFORE - 1 :]
    after = found.string[found.end() :].split(" ")[: WORDS_AFTER + 1]
    return f"{' '.join(before)}[{found[0]}]{' '.join(after)}"
