"""The many ways in which "OpenAI-compatible" servers differ: what they accept, and what they send back."""

import re
from dataclasses import dataclass
from typing import Any

from ficclaim_core.llm.messages import Message, Problem, Reply, Request, finished_reply
from ficclaim_core.storage.parsing import parse_json

# Below this, a server's count says too little to show that text was dropped.
FEWEST_WORDS_TO_JUDGE = 200
USUAL_WINDOWS = (2048, 4096, 8192, 16_384, 32_768)
MOST_CHARACTERS_PER_TOKEN = 4.5
_OVERFLOW = (
    r"context[ _](?:length|size|window)|maximum context|too many tokens|(?:prompt|input) is too long|"
    r"maximum model length|max_new_tokens|exceeds the maximum number of tokens|cannot truncate prompt|n_keep"
)
_REFUSAL = r"content[ _](?:management[ _])?(?:filter|policy)|moderation|flagged|safety|prohibited|recitation|refusal"
_NO_CREDIT = (
    r"insufficient_quota|credit[ _]balance|spend_limit_exceeded|billing_hard_limit|insufficient (?:credit|balance)"
)
_BAD_KEY = r"api[ _]key[ _](?:not valid|invalid|expired)|(?:incorrect|invalid)[ _]api[ _]key|pass a valid api key"
_NO_SYSTEM_ROLE = r"system.{0,30}(?:not|un) ?supported|not support.{0,20}system|roles must alternate"


@dataclass(frozen=True)
class ServerError:
    """A server's complaint, whether it came with an error's status or inside a 200."""

    status: int
    message: str
    """On one line, with its code and type."""

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message[:200]}"

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.message, re.IGNORECASE))

    @property
    def is_bad_key(self) -> bool:
        return self.status in (401, 403) or self.says(_BAD_KEY)

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or self.says(_NO_CREDIT)

    @property
    def problem(self) -> Problem | None:
        """What was wrong with this one request, if other requests may fare better."""
        if self.says("output limit was reached"):
            return Problem.CUT_OFF
        # A request above the account's tokens a minute is a 429 that no wait will cure.
        if self.status == 413 or self.says("request too large" if self.status == 429 else _OVERFLOW):
            return Problem.TOO_LONG
        return Problem.REFUSED if self.status in (200, 400, 403, 422) and self.says(_REFUSAL) else None


@dataclass(frozen=True)
class Completion:
    reply: Reply
    tokens_read: int
    tokens_written: int
    """Both are 0 if the server did not say."""


class Dialect:
    """What one server accepts, learnt from its complaints."""

    def __init__(self) -> None:
        self._refused: set[str] = set()
        self._longest_reply: int | None = None

    def arguments(self, request: Request) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        wanted = {
            limit: min(request.max_tokens, self._longest_reply or request.max_tokens),
            "temperature": request.temperature,
            "seed": request.seed,
            "response_format": request.schema and request.schema.response_format(),
        }
        messages = without_system_role(request) if "system" in self._refused else list(request.messages)
        accepted = {name: value for name, value in wanted.items() if value is not None and name not in self._refused}
        return {"messages": messages, **accepted}

    def adapt(self, sent: dict[str, Any], complaint: ServerError) -> bool:
        """Stop sending what `complaint` names. False if it names nothing that was `sent`."""
        named = {name for name in sent if name != "messages" and complaint.says(rf"\b{name}\b")}
        for limit in named & {"max_tokens", "max_completion_tokens"}:
            numbers = map(int, re.findall(r"\b\d{4,6}\b", complaint.message))
            if allowed := [number for number in numbers if number < sent[limit]]:
                self._longest_reply = max(allowed)
                return True
        if sent["messages"][0]["role"] == "system" and len(sent["messages"]) > 1 and complaint.says(_NO_SYSTEM_ROLE):
            named.add("system")
        if "response_format" in sent and complaint.says("schema|grammar|structured|response format|json mode"):
            named.add("response_format")
        self._refused |= named
        return bool(named)


def without_system_role(request: Request) -> list[Message]:
    """The messages, with the system's folded into the one after it."""
    first, *rest = request.messages
    if first["role"] != "system" or not rest:
        return [first, *rest]
    return [{**rest[0], "content": f"{first['content']}\n\n{rest[0]['content']}"}, *rest[1:]]


def read_error(body: str, status: int) -> ServerError:
    try:
        error = parse_json(body, "the reply")
        error = error[0] if isinstance(error, list) else error
        of_choice = error.get("choices") and (error["choices"][0].get("error") or "the reply was broken off")
        error = error.get("error") or of_choice or error.get("detail") or error
        if isinstance(error, dict):
            code = str(error.get("code"))
            status = int(code) if status == 200 and re.fullmatch(r"[45]\d\d", code) else status
            labels = dict.fromkeys(error[key] for key in ("code", "type") if isinstance(error.get(key), str))
            error = error["message"] + "".join(f" [{label}]" for label in labels)
    except (ValueError, AttributeError, LookupError, TypeError):
        error = re.sub(r"<[^<>]*>", " ", body)
    return ServerError(status, " ".join(str(error).split()))


def read_completion(body: str, request: Request, window: int | None) -> Completion | None:
    """The reply in a chat completion, or None if `body` is something else, or was broken off by an error."""
    try:
        completion = parse_json(body, "the reply")
        choice = (completion["choices"] or [{}])[0]
        message, ending = choice.get("message") or {}, str(choice.get("finish_reason")).lower()
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part.get("text") or "" for part in content if part.get("type", "text") == "text")
        thinking = str(message.get("reasoning_content") or message.get("reasoning") or "")
        usage = completion.get("usage") or {}
        read, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        # Gemini bills thinking, and counts it only in the total.
        written = max(written, int(usage.get("total_tokens") or 0) - read)
    except (ValueError, AttributeError, LookupError, TypeError, OverflowError):
        return None
    if completion.get("error") or choice.get("error") or ending in ("error", "abort", "insufficient_system_resource"):
        return None
    if _dropped_text(request, read):
        reply = Reply(problem=Problem.TOO_LONG, detail=f"the server read only {read:,} tokens of it")
    elif window and read + written > window:
        # Ollama makes room for a long reply by forgetting the start of the request.
        reply = Reply(problem=Problem.TOO_LONG, detail=f"with its reply it outgrew the window of {window:,} tokens")
    elif message.get("refusal") or re.search(_REFUSAL, ending):
        reply = Reply(problem=Problem.REFUSED, detail=" ".join(str(message.get("refusal") or ending).split())[:200])
    else:
        reply = finished_reply(content, cut_off=ending in ("length", "model_length", "max_tokens"), thinking=thinking)
    return Completion(reply, read, written)


def _dropped_text(request: Request, tokens_read: int) -> bool:
    """Some servers cut a long prompt to their window and say nothing."""
    words = sum(len(message["content"].split()) for message in request.messages)
    if not tokens_read or words < FEWEST_WORDS_TO_JUDGE:
        return False
    # No tokenizer gets by on less than a token a word. A count that just fills a usual window betrays a smaller loss.
    fills_window = tokens_read in USUAL_WINDOWS or tokens_read + 1 in USUAL_WINDOWS
    characters = sum(len(message["content"]) for message in request.messages)
    return tokens_read < words or (fills_window and characters > tokens_read * MOST_CHARACTERS_PER_TOKEN)
