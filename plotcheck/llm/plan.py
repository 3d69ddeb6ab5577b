"""What a check would cost, worked out without sending the text, and what it did cost."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ficclaim_core.llm import LLM, Message, Reply, Usage
from ficclaim_core.text.document import Sentence
from plotcheck.llm.comparing import COMPARE, compare
from plotcheck.llm.confirming import Task, cached_answers, control_pairs, most_questions, task_for, unfitness
from plotcheck.llm.examining import EXAMINE, examine
from plotcheck.llm.forecast import confirming_forecast, reading_forecast
from plotcheck.llm.job import Job, Stage
from plotcheck.llm.reading import READ, read_chunks
from plotcheck.llm.settings import CheckSettings
from plotcheck.reports.wording import counted


@dataclass(frozen=True)
class Pace:
    """How a model answers. A trial measures it."""

    tokens_per_second: float | None = None
    """Of one reply. Without it, 50 is assumed of a hosted model and 10 of one on this machine."""
    wordiness: float = 1.0
    """The tokens that it bills for each that is expected. A model that thinks first bills several."""


@dataclass(frozen=True)
class Plan:
    usage: Usage = Usage()  # noqa: RUF009 (frozen)
    minutes: float = 0.0
    cost: float | None = None
    """In US dollars, if the price is known."""
    cached: int = 0
    """Requests that need not be sent, because their replies are on disk."""

    def as_json(self) -> dict[str, Any]:
        cost = None if self.cost is None else round(self.cost, 4)
        return {**asdict(self.usage), "minutes": round(self.minutes, 1), "cost": cost, "cached": self.cached}

    def __str__(self) -> str:
        cached = f" {counted(self.cached, 'request')} had already been answered." if self.cached else ""
        minutes = counted(math.ceil(self.minutes), "minute")
        return f"Expect about {_tokens(self.usage)}, {minutes}{_money(self.cost)}.{cached}"


def plan_check(
    llm: LLM,
    stories: Iterable[Sequence[Sentence]],
    task: Task = "auto",
    pace: Pace | None = None,
    settings: CheckSettings | None = None,
) -> Plan:
    """What checking `stories` would take. The requests that are known are counted, and the rest is estimated.

    Args:
        llm: The model. Its server may be asked for its window, but is sent none of the text.
        stories: The sentences of each story.
        task: As for `choose_engine`.
        pace: From a trial of the model.
        settings: Those of the engine.
    """
    pace, settings = pace or Pace(), settings or CheckSettings()
    jobs = [_DryJob(llm, sentences, settings) for sentences in stories if sentences]
    if task_for(llm, task, settings) == "read":
        stages = [stage for job in jobs for stage in _reading_stages(job)]
    else:
        stages = _confirming_stages(jobs, settings)
    stages = [replace(each, tokens_received=round(each.tokens_received * pace.wordiness)) for each in stages]
    is_hosted = llm.server is not None and not llm.server.is_on_this_machine
    speed, at_once = pace.tokens_per_second or (50 if is_hosted else 10), llm.concurrency if is_hosted else 1
    seconds = sum(each.tokens_received / speed / min(at_once, each.requests) for each in stages if each.requests)
    usage = sum(stages, Usage())
    return Plan(usage, seconds / 60, llm.price.cost(usage) if llm.price else None, sum(job.cached for job in jobs))


def usage_line(llm: LLM) -> str:
    """What a server's model has really used."""
    return f"Used {_tokens(llm.meter.usage)}{_money(llm.price.cost(llm.meter.usage) if llm.price else None)}."


class _UnansweredError(Exception):
    def __init__(self, stage: Stage, unsent: Sequence[list[Message]], share: float) -> None:
        self.stage, self.unsent, self.share = stage, unsent, share


class _DryJob(Job):
    """Answers from the cache, and stops at the first stage that would have to ask."""

    cached = 0

    def ask(self, stage: Stage, requests: Sequence[list[Message]]) -> list[Reply]:
        replies = [self.llm.cached(each, max_tokens=self.budget(stage).reply, schema=stage.schema) for each in requests]
        self.cached += sum(reply is not None for reply in replies)
        if unsent := [request for request, reply in zip(requests, replies, strict=True) if reply is None]:
            whole, missing = (sum(map(self.llm.prompt_tokens, each)) for each in (requests, unsent))
            raise _UnansweredError(stage, unsent, missing / whole)
        return [reply for reply in replies if reply]


def _reading_stages(job: _DryJob) -> list[Usage]:
    try:
        readings = read_chunks(job)
        examine(job, [suspect for reading in readings for suspect in reading.suspects] + compare(job, readings))
    except _UnansweredError as stop:
        first, *later = reading_forecast(job)[(READ, COMPARE, EXAMINE).index(stop.stage) :]
        known = len(stop.unsent), sum(map(job.llm.prompt_tokens, stop.unsent))
        # An edit to one chunk changes notes on several pages.
        return [Usage(*known, round(first.tokens_received * stop.share)), *(_part(x, stop.share**0.5) for x in later)]
    return []


def _confirming_stages(jobs: Sequence[Job], settings: CheckSettings) -> list[Usage]:
    """Its test, and as many questions as it may ask: the default engine nearly always doubts more findings."""
    if not jobs:
        return []
    tested = cached_answers(jobs[0].llm, control_pairs())
    untested = confirming_forecast(jobs[0], tested.count(None))
    if not untested.requests and unfitness(list(filter(None, tested)), settings):
        return []
    return [untested, *(confirming_forecast(job, most_questions(job.story, settings)) for job in jobs)]


def _part(usage: Usage, share: float) -> Usage:
    return Usage(*(math.ceil(value * share) for value in asdict(usage).values()))


def _tokens(usage: Usage) -> str:
    requests = counted(usage.requests, "request")
    return f"{requests}, {usage.tokens_sent:,} tokens sent and {usage.tokens_received:,} received"


def _money(cost: float | None) -> str:
    if cost is None:
        return ""
    return ", less than $0.01" if 0 < cost < 0.01 else f", ${cost:,.2f}"
