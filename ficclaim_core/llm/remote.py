"""An LLM behind an OpenAI-compatible server."""

import math
import os
import random
import re
import threading
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import cached_property
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import urlsplit

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.base import LLM
from ficclaim_core.llm.messages import Problem, Reply, Request
from ficclaim_core.llm.responses import Dialect, error_message, is_overflow, is_refusal, read_completion

KEY_VARIABLE = "OPENAI_API_KEY"
# English prose runs to about 4.2 bytes a token, and a little under 4 for the smallest vocabularies.
BYTES_PER_TOKEN = 3.7
CONNECT_SECONDS = 5.0
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 90.0
TRIES_WHEN_BUSY = 7
TRIES_WHEN_FAILING = 3
# After this many requests in a row have used up their tries, the rest of the batch is not sent.
FAILURES_BEFORE_GIVING_UP = 6
THINKING_TOKENS = 8000
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _TransientError(Exception):
    """A failure that may pass."""

    def __init__(self, detail: str, tries: int, pause: float | None = None) -> None:
        super().__init__(detail)
        self.tries, self.pause = tries, pause


class RemoteLLM(LLM):
    def __init__(self, model: str, base_url: str, context_tokens: int, concurrency: int, timeout: float) -> None:
        self._base_url = base_url.strip().rstrip("/")
        self._shown_url = re.sub(r"(?<=//)[^/]*@|\?.*", "", self._base_url)
        try:
            parts = urlsplit(self._base_url)
            usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise FicClaimError(f"{self._shown_url!r} is not a server's URL. Give one like http://localhost:11434/v1.")
        super().__init__(model, (model, self._shown_url), context_tokens)
        self._concurrency, self._timeout = concurrency, timeout
        self._api_key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._api_key):
            raise FicClaimError(f"{KEY_VARIABLE} holds a space or an unusual character. Copy the key again.")
        self._dialect = Dialect()
        self._has_answered = False

    def count_tokens(self, text: str) -> int:
        return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)

    @cached_property
    def _client(self) -> Any:
        import openai

        # The text goes to the named server alone: never after a redirect, nor to this machine by way of a proxy.
        is_here = urlsplit(self._base_url).hostname in _LOOPBACK
        return openai.OpenAI(
            base_url=self._base_url,
            api_key=self._api_key or "none",
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, CONNECT_SECONDS)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_here),
        )

    def _generate(self, requests: Sequence[Request]) -> Generator[tuple[int, Reply], None, None]:
        completions, stopped = self._client.chat.completions, threading.Event()

        def answer(index: int) -> tuple[int, Reply]:
            return index, self._persist(completions, requests[index], stopped)

        failures = 0
        # Unlike an executor's, these threads do not hold up Ctrl-C until their requests return.
        with ThreadPool(min(self._concurrency, len(requests))) as pool:
            try:
                for index, reply in pool.imap_unordered(answer, range(len(requests))):
                    failures = failures + 1 if reply.problem is Problem.UNAVAILABLE else 0
                    if failures >= FAILURES_BEFORE_GIVING_UP:
                        stopped.set()
                    yield index, reply
            finally:
                stopped.set()

    def _persist(self, completions: Any, request: Request, stopped: threading.Event) -> Reply:
        tries, may_think_longer = 0, True
        while not stopped.is_set():
            try:
                reply = self._send(completions, request)
            except _TransientError as failure:
                tries += 1
                if tries >= failure.tries:
                    return Reply(problem=Problem.UNAVAILABLE, detail=str(failure))
                backoff = FIRST_PAUSE_SECONDS * 2 ** (tries - 1) * random.uniform(0.75, 1.25)
                stopped.wait(min(backoff if failure.pause is None else failure.pause, LONGEST_PAUSE_SECONDS))
                continue
            room = min(THINKING_TOKENS, self.context_tokens - self.prompt_tokens(request.messages) - request.max_tokens)
            if reply.problem is Problem.CUT_OFF and not reply.text and may_think_longer and room > 0:
                # A reasoning model spent the whole allowance before it began to answer.
                request, may_think_longer = replace(request, max_tokens=request.max_tokens + room), False
                continue
            return replace(reply, detail=self._without_key(reply.detail))
        return Reply(problem=Problem.UNAVAILABLE, detail="not sent, after several other requests failed")

    def _send(self, completions: Any, request: Request) -> Reply:
        import openai

        arguments = self._dialect.arguments(request)
        try:
            body = completions.with_raw_response.create(model=self.model, **arguments).text
        except openai.APIStatusError as error:
            message = self._without_key(error_message(error.response.text))
            if error.status_code in (400, 422, 500) and self._dialect.adapt(arguments, message):
                return self._send(completions, request)
            return self._rejected(error.status_code, message, error.response.headers.get("retry-after", ""))
        except openai.APIConnectionError as error:
            cause = type(error.__cause__).__name__
            if cause in ("ConnectError", "ConnectTimeout", "ProxyError") and not self._has_answered:
                raise FicClaimError(
                    f"Cannot reach the LLM server at {self._shown_url}. Start it, or check --base-url."
                ) from None
            if isinstance(error, openai.APITimeoutError):
                raise _TransientError(f"nothing came in {self._timeout:g} s; raise --timeout", 2) from None
            raise _TransientError("the connection broke", TRIES_WHEN_FAILING) from None
        reply = read_completion(body, request)
        if reply is not None:
            self._has_answered = True
            return reply
        if body.lstrip().startswith("<") and not self._has_answered:
            raise FicClaimError(f"{self._shown_url} is a web page, not an LLM API. Its URL usually ends in /v1.")
        raise _TransientError(self._without_key(error_message(body))[:200], TRIES_WHEN_FAILING)

    def _rejected(self, status: int, message: str, retry_after: str) -> Reply:
        said = f"HTTP {status}: {message[:200]}"
        if status == 413 or (status != 429 and is_overflow(message)):
            return Reply(problem=Problem.TOO_LONG, detail=said)
        if status in (400, 403, 422) and is_refusal(message):
            return Reply(problem=Problem.REFUSED, detail=said)
        if status in (401, 403):
            raise FicClaimError(f"{self._shown_url} did not accept the key (HTTP {status}). Set {KEY_VARIABLE}.")
        if status == 402 or "insufficient_quota" in message:
            raise FicClaimError(f"The account at {self._shown_url} is out of credit. Add some and run again to go on.")
        if status in (408, 409, 429) or status >= 500:
            pause = float(retry_after) if re.fullmatch(r"\d+(\.\d+)?", retry_after) else None
            raise _TransientError(said, TRIES_WHEN_BUSY if status in (429, 503, 529) else TRIES_WHEN_FAILING, pause)
        if status in (400, 422) and self._has_answered:
            return Reply(problem=Problem.UNAVAILABLE, detail=said)
        raise FicClaimError(
            f"{self._shown_url} would not run {self.model!r} ({said}). Check the model's name, and that the URL "
            "ends in /v1."
        )

    def _without_key(self, text: str) -> str:
        return text.replace(self._api_key, "[key]") if self._api_key else text
