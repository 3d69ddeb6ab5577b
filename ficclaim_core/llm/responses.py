"""The many ways in which "OpenAI-compatible" servers differ: what they accept, and what they send back."""

import json
import re
from typing import Any

from ficclaim_core.llm.messages import Message, Problem, Reply, Request, finished_reply

# Below this, a server's count says too little to show that text was dropped.
FEWEST_WORDS_TO_JUDGE = 200
USUAL_WINDOWS = (2048, 4096, 8192, 16_384, 32_768)
MOST_CHARACTERS_PER_TOKEN = 4.5
_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|maximum context|too many tokens|(?:prompt|input) is too long|"
    r"maximum model length|max_new_tokens|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"content[ _](?:management[ _])?(?:filter|policy)|moderation|flagged|safety", re.IGNORECASE)
_NO_SYSTEM_ROLE = re.compile(r"system.{0,30}(?:not|un) ?supported|not support.{0,20}system|roles must alternate", re.I)


class Dialect:
    """What one server accepts, learnt from its complaints."""

    def __init__(self) -> None:
        self._refused: set[str] = set()

    def arguments(self, request: Request) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        wanted = {limit: request.max_tokens, "temperature": request.temperature, "seed": request.seed}
        messages = without_system_role(request) if "system" in self._refused else list(request.messages)
        accepted = {name: value for name, value in wanted.items() if value is not None and name not in self._refused}
        return {"messages": messages, **accepted}

    def adapt(self, sent: dict[str, Any], complaint: str) -> bool:
        """Stop sending what `complaint` names. False if it names nothing that was `sent`."""
        if is_overflow(complaint):
            return False
        named = {name for name in sent if name != "messages" and re.search(rf"\b{name}\b", complaint, re.IGNORECASE)}
        if sent["messages"][0]["role"] == "system" and len(sent["messages"]) > 1 and _NO_SYSTEM_ROLE.search(complaint):
            named.add("system")
        self._refused |= named
        return bool(named)


def without_system_role(request: Request) -> list[Message]:
    """The messages, with the system's folded into the one after it."""
    first, *rest = request.messages
    if first["role"] != "system" or not rest:
        return [first, *rest]
    return [{**rest[0], "content": f"{first['content']}\n\n{rest[0]['content']}"}, *rest[1:]]


def is_overflow(complaint: str) -> bool:
    return bool(_OVERFLOW.search(complaint))


def is_refusal(complaint: str) -> bool:
    return bool(_REFUSAL.search(complaint))


def error_message(body: str) -> str:
    """A server's complaint on one line, with its code if it gave one."""
    try:
        error = json.loads(body)
        error = error.get("error") or error.get("detail") or error
        if isinstance(error, dict):
            code = error.get("code")
            error = f"{error['message']} [{code}]" if isinstance(code, str) else error["message"]
    except (ValueError, AttributeError, KeyError):
        error = re.sub(r"<[^<>]*>", " ", body)
    return " ".join(str(error).split())


def read_completion(body: str, request: Request) -> Reply | None:
    """The reply in a chat completion, or None if `body` is something else."""
    try:
        completion = json.loads(body)
        choice = (completion["choices"] or [{}])[0]
        message = choice.get("message") or {}
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part.get("text") or "" for part in content)
        refusal = message.get("refusal")
        tokens_read = int((completion.get("usage") or {}).get("prompt_tokens") or 0)
    except (ValueError, AttributeError, KeyError, TypeError):
        return None
    if _dropped_text(request, tokens_read):
        return Reply(problem=Problem.TOO_LONG, detail=f"the server read only {tokens_read:,} tokens of it")
    if refusal or choice.get("finish_reason") == "content_filter":
        return Reply(problem=Problem.REFUSED, detail=" ".join(str(refusal or "content filter").split())[:200])
    return finished_reply(content, cut_off=choice.get("finish_reason") == "length")


def _dropped_text(request: Request, tokens_read: int) -> bool:
    """Some servers cut a long prompt to their window and say nothing."""
    words = sum(len(message["content"].split()) for message in request.messages)
    if not tokens_read or words < FEWEST_WORDS_TO_JUDGE:
        return False
    # No tokenizer gets by on less than a token a word. A count that just fills a usual window betrays a smaller loss.
    fills_window = tokens_read in USUAL_WINDOWS or tokens_read + 1 in USUAL_WINDOWS
    characters = sum(len(message["content"]) for message in request.messages)
    return tokens_read < words or (fills_window and characters > tokens_read * MOST_CHARACTERS_PER_TOKEN)
