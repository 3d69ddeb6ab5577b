"""What every backend shares: batching, the disk cache, and a second try at an unusable reply."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from ficclaim_core.errors import first_line
from ficclaim_core.llm.messages import Conversation, Problem, Reply, Request, as_messages, finished_reply
from ficclaim_core.llm.usage import Meter, Price
from ficclaim_core.progress import progress
from ficclaim_core.storage.cache import DiskCache, cache_key

if TYPE_CHECKING:
    from ficclaim_core.llm.server import Server
    from ficclaim_core.llm.structured import Structured

CACHE_FORMAT = 1
DEFAULT_CONTEXT_TOKENS = 16_000
DEFAULT_MAX_TOKENS = 512
TOKENS_PER_MESSAGE = 8
_ASK_AGAIN = "\n\nAn earlier reply to this could not be used: {reason}. Reply in exactly the form asked for."

Validator = Callable[[str], object]


class LLM(ABC):
    """A chat model. Get one from `open_llm`. Nothing is loaded or contacted until it is needed."""

    server: "Server | None" = None
    """Where the text goes, or None for a model in this process."""
    reads_cache = True
    """Set it to False to have every request answered afresh."""

    def __init__(self, model: str, identity: object, concurrency: int) -> None:
        self.model, self.concurrency = model, concurrency
        self.identity = cache_key(identity)
        """Stands for this model, on this server, in a cache key."""
        self.meter = Meter()
        """`meter.usage` is what has been sent to a server so far. Cached replies are not in it."""
        self._cache = DiskCache("llm")

    @property
    def price(self) -> Price | None:
        """None where it is unknown, or nothing is paid."""
        return None

    @property
    def parameters(self) -> float | None:
        """The model's size, where its server or its name tells, as "granite3.3:8b" does."""
        sizes = re.findall(r"(?<![a-z\d.])(?:(\d+)x)?(\d+(?:\.\d+)?)(?:b|(?<=\d{3})(m))(?![a-z\d])", self.model.lower())
        return max((int(times or 1) * float(size) * (1e6 if m else 1e9) for times, size, m in sizes), default=None)

    @property
    @abstractmethod
    def context_tokens(self) -> int:
        """The room for one request and its reply together."""

    @abstractmethod
    def count_tokens(self, text: str) -> int:
        """Exact for a local model. For a server, an estimate that errs on the high side."""

    def prompt_tokens(self, conversation: Conversation) -> int:
        return sum(self.count_tokens(message["content"]) + TOKENS_PER_MESSAGE for message in as_messages(conversation))

    def chat(
        self,
        conversations: Sequence[Conversation],
        *,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        temperature: float = 0.0,
        seed: int | None = None,
        validate: Validator | None = None,
        schema: "type[Structured] | None" = None,
        label: str = "Asking the LLM",
    ) -> list[Reply]:
        """One `Reply` for each conversation, in order. Only a fault that would fail them all raises `FicClaimError`.

        An invalid reply, an empty one or a refusal is asked for once more, and is never cached.

        Args:
            conversations: Each a string, or a list of messages.
            max_tokens: The longest reply.
            temperature: 0 takes the likeliest token each time.
            seed: Vary it for several samples of one conversation.
            validate: Raises `ValueError` for a text that the caller cannot use. By default, `schema.parse`.
            schema: The form of a JSON reply, which a server is asked to enforce. The prompt should describe it too.
            label: What the progress bar calls the work.
        """
        if isinstance(conversations, str):
            raise TypeError("chat() takes a list of conversations. Write chat([text]).")
        validate = validate or (schema.parse if schema else None)
        requests = [Request(as_messages(each), max_tokens, temperature, seed, schema) for each in conversations]
        keys = [self._key(request) for request in requests]
        replies, waiting = {}, {}
        for key, request in zip(keys, requests, strict=True):
            if stored := self._stored(key, validate):
                replies[key] = stored
            elif excess := self._excess(request):
                replies[key] = excess
            else:
                waiting[key] = request
        replies |= self._answer(waiting, validate, label)
        again = {
            key: _with_complaint(request, replies[key])
            for key, request in waiting.items()
            if replies[key].problem in (Problem.EMPTY, Problem.INVALID, Problem.REFUSED)
        }
        replies |= self._answer({key: each for key, each in again.items() if not self._excess(each)}, validate, label)
        return [replies[key] for key in keys]

    def cached(
        self,
        conversation: Conversation,
        *,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        temperature: float = 0.0,
        seed: int | None = None,
        validate: Validator | None = None,
        schema: "type[Structured] | None" = None,
    ) -> Reply | None:
        """What `chat` would return without sending anything, or None if it would have to ask."""
        request = Request(as_messages(conversation), max_tokens, temperature, seed, schema)
        return self._stored(self._key(request), validate or (schema.parse if schema else None))

    @abstractmethod
    def _generate(self, requests: Sequence[Request]) -> Generator[tuple[int, Reply], None, None]:
        """Each request's index and reply, as soon as it is there."""

    def _answer(self, requests: dict[str, Request], validate: Validator | None, label: str) -> dict[str, Reply]:
        keys, replies = list(requests), {}
        if not keys:
            return {}
        with closing(self._generate(list(requests.values()))) as arriving:
            for index, reply in progress(arriving, label, len(keys)):
                reply = replies[keys[index]] = _validated(reply, validate)
                # A cut-off reply was paid for in full, and asking again would only cut it off again.
                if reply.ok or (reply.problem is Problem.CUT_OFF and reply.text):
                    self._cache.put_json(keys[index], {"text": reply.text, "cut_off": not reply.ok})
        return replies

    def _key(self, request: Request) -> str:
        settings = (request.max_tokens, float(request.temperature), request.seed)
        form = [request.schema.response_format()] if request.schema else []
        return cache_key(CACHE_FORMAT, self.identity, request.messages, settings, *form)

    def _stored(self, key: str, validate: Validator | None) -> Reply | None:
        entry = self._cache.get_json(key) if self.reads_cache else None
        if entry is None:
            return None
        reply = _validated(finished_reply(entry["text"], entry["cut_off"]), validate)
        return None if reply.problem in (Problem.INVALID, Problem.EMPTY) else reply

    def _excess(self, request: Request) -> Reply | None:
        needed = self.prompt_tokens(request.messages) + request.max_tokens
        if needed <= self.context_tokens:
            return None
        return Reply(problem=Problem.TOO_LONG, detail=f"{needed:,} tokens, with room for {self.context_tokens:,}")


def _validated(reply: Reply, validate: Validator | None) -> Reply:
    if reply.ok and validate is not None:
        try:
            validate(reply.text)
        except ValueError as error:
            return Reply(reply.text, Problem.INVALID, first_line(error))
    return reply


def _with_complaint(request: Request, reply: Reply) -> Request:
    """A greedy model would repeat itself, so the second try must differ from the first."""
    *earlier, last = request.messages
    reason = reply.detail if reply.problem is Problem.INVALID else "it held no answer"
    complaint = {**last, "content": last["content"] + _ASK_AGAIN.format(reason=reason)}
    return replace(request, messages=[*earlier, complaint])
