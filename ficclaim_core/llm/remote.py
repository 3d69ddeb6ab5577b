"""An LLM behind an OpenAI-compatible server."""

import logging
import math
import random
import re
import threading
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from multiprocessing.pool import ThreadPool

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.base import DEFAULT_CONTEXT_TOKENS, LLM
from ficclaim_core.llm.messages import Problem, Reply, Request, estimate_tokens
from ficclaim_core.llm.responses import Dialect, ServerError, read_completion
from ficclaim_core.llm.server import Server
from ficclaim_core.llm.usage import Listing, Meter, Price, Usage, published_listing
from ficclaim_core.storage.cache import cache_key

logger = logging.getLogger(__name__)

THINKING_TOKENS = 8000


@dataclass(frozen=True)
class RetryPolicy:
    first_pause: float = 1.0
    """In seconds. Each pause is twice the last, unless the server says how long to wait."""
    longest_pause: float = 90.0
    tries_when_busy: int = 7
    tries_when_failing: int = 3
    tries_when_silent: int = 2
    failures_before_giving_up: int = 6
    """After this many requests in a row have used up their tries, the rest of the batch is not sent."""


@dataclass(frozen=True)
class RemoteSettings:
    """See `open_llm`."""

    context_tokens: int | None
    concurrency: int
    timeout: float
    price: Price | None
    max_cost: float | None
    retries: RetryPolicy


class _TransientError(Exception):
    """A failure that may pass."""

    def __init__(self, detail: str, tries: int, pause: float | None = None) -> None:
        super().__init__(detail)
        self.tries, self.pause = tries, pause


class RemoteLLM(LLM):
    server: Server

    def __init__(self, model: str, server: Server, settings: RemoteSettings) -> None:
        super().__init__(model, (model, server.url), settings.concurrency)
        self.server, self.settings = server, settings
        self.meter = Meter(settings.max_cost)
        self._dialect = Dialect()
        self._has_answered = False
        self._wait_shown_until = -math.inf
        if settings.max_cost is not None and self.price is None:
            raise FicClaimError(f"--max-cost needs the price of {model!r}, which is not known. Add --price IN,OUT.")

    @property
    def price(self) -> Price | None:
        return self.settings.price or self._listing.price

    @property
    def context_tokens(self) -> int:
        known = filter(None, (self.settings.context_tokens, self._window))
        return min(known, default=DEFAULT_CONTEXT_TOKENS)

    @cached_property
    def parameters(self) -> float | None:  # type: ignore[override]
        return super().parameters or self.server.parameters(self.model)

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    @cached_property
    def _listing(self) -> Listing:
        return Listing() if self.server.is_on_this_machine else published_listing(self.model, self.server.url)

    @cached_property
    def _window(self) -> int | None:
        """Remembered, so that a run whose replies are all cached comes out the same with the server off."""
        key = cache_key("window", self.identity)
        if window := self.server.context_window(self.model, self.settings.timeout, self.settings.context_tokens):
            self._cache.put_json(key, window)
        return window or self._cache.get_json(key) or self._listing.context_tokens

    def _generate(self, requests: Sequence[Request]) -> Generator[tuple[int, Reply], None, None]:
        stopped, faults, failures = threading.Event(), [], 0

        def answer(index: int) -> tuple[int, Reply]:
            try:
                return index, self._persist(requests[index], stopped)
            except FicClaimError as fault:
                # It is raised once the requests in flight are back, since their replies are paid for.
                faults.append(fault)
                stopped.set()
                return index, Reply(problem=Problem.UNAVAILABLE)

        # Unlike an executor's, these threads do not hold up Ctrl-C until their requests return.
        with ThreadPool(min(self.concurrency, len(requests))) as pool:
            try:
                for index, reply in pool.imap_unordered(answer, range(len(requests))):
                    failures = failures + 1 if reply.problem is Problem.UNAVAILABLE else 0
                    if failures >= self.settings.retries.failures_before_giving_up:
                        stopped.set()
                    yield index, reply
            finally:
                stopped.set()
        if faults:
            raise faults[0]

    def _persist(self, request: Request, stopped: threading.Event) -> Reply:
        tries, may_think_longer = 0, True
        while not stopped.is_set():
            try:
                reply = self._send(request)
            except _TransientError as failure:
                tries += 1
                if tries >= failure.tries:
                    return Reply(problem=Problem.UNAVAILABLE, detail=str(failure))
                stopped.wait(self._pause(failure, tries))
                continue
            room = min(THINKING_TOKENS, self.context_tokens - self.prompt_tokens(request.messages) - request.max_tokens)
            has_begun = reply.text.startswith(("{", "```")) if request.schema else bool(reply.text)
            if reply.problem is Problem.CUT_OFF and not has_begun and may_think_longer and room > 0:
                # A reasoning model spent the whole allowance before it began to answer.
                request, may_think_longer = replace(request, max_tokens=request.max_tokens + room), False
                continue
            return reply
        return Reply(problem=Problem.UNAVAILABLE, detail="not sent, after several other requests failed")

    def _pause(self, failure: _TransientError, tries: int) -> float:
        """How long to wait. Of the requests that wait together, one says so."""
        policy = self.settings.retries
        backoff = policy.first_pause * 2 ** (tries - 1) * random.uniform(0.75, 1.25)
        seconds = min(backoff if failure.pause is None else failure.pause, policy.longest_pause)
        if (now := time.monotonic()) >= self._wait_shown_until:
            self._wait_shown_until = now + max(seconds, policy.first_pause)
            logger.warning(f"Waiting {math.ceil(seconds)} s to try {self.server.url} again ({failure}).")
        return seconds

    def _send(self, request: Request) -> Reply:
        import openai

        arguments, policy = self._dialect.arguments(request), self.settings.retries
        most, used = Usage(1, self.prompt_tokens(request.messages), request.max_tokens), Usage()
        if not self.meter.reserve(most, self.price):
            return Reply(problem=Problem.OVER_BUDGET)
        status, retry_after, answered = 200, "", 0
        try:
            body = self.server.complete({"model": self.model, **arguments}, self.settings.timeout)
            if completion := read_completion(body, request, self._window):
                self._has_answered = True
                answered = self.count_tokens(completion.reply.text)
                used = Usage(1, completion.tokens_read or most.tokens_sent, completion.tokens_written or answered)
                return completion.reply
        except openai.APIStatusError as error:
            body, status = error.response.text, error.status_code
            retry_after = error.response.headers.get("retry-after", "")
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError"):
                if not self._has_answered:
                    raise self.server.unreachable() from None
            elif isinstance(error, openai.APITimeoutError):
                # The server may have finished the work, and billed it, unseen.
                used, waited = most, f"nothing came in {self.settings.timeout:g} s; raise --timeout"
                raise _TransientError(waited, policy.tries_when_silent) from None
            raise _TransientError("the connection broke", policy.tries_when_failing) from None
        finally:
            self.meter.settle(most, used, answered)
        if status == 200 and body.lstrip().startswith("<") and not self._has_answered:
            raise FicClaimError(f"{self.server.url} is a web page, not an LLM API. Its URL usually ends in /v1.")
        complaint = self.server.error(body, status)
        if not complaint.problem and complaint.status in (400, 422, 500) and self._dialect.adapt(arguments, complaint):
            return self._send(request)
        return self._rejected(complaint, retry_after)

    def _rejected(self, complaint: ServerError, retry_after: str) -> Reply:
        status, policy = complaint.status, self.settings.retries
        if complaint.is_out_of_credit:
            raise FicClaimError(f"The account at {self.server.url} is out of credit. Add some and run again to go on.")
        if complaint.problem:
            return Reply(problem=complaint.problem, detail=str(complaint))
        if complaint.is_bad_key:
            raise self.server.bad_key(status)
        if status in (408, 409, 429) or status >= 500 or (status == 200 and not complaint.says("unexpected endpoint")):
            pause = float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else None
            tries = policy.tries_when_busy if status in (429, 503, 529) else policy.tries_when_failing
            raise _TransientError(str(complaint), tries, pause)
        if status in (400, 422) and self._has_answered:
            return Reply(problem=Problem.UNAVAILABLE, detail=str(complaint))
        raise FicClaimError(
            f"{self.server.url} would not run {self.model!r} ({complaint}). Check the model's name, and that the URL "
            "ends in /v1."
        )
