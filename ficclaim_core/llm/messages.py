"""What goes to an LLM and what comes back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

Message = Mapping[str, str]
"""`{"role": "system" | "user" | "assistant", "content": text}`."""

Conversation = str | Sequence[Message]
"""A bare string is one message from the user."""

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_CHAT_MARKER = re.compile(r"<(?=\|\w+\|>|(?:start|end)_of_turn>|/?s>)|\[(?=/?INST\])")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Problem(StrEnum):
    """Why there is no usable reply. Each value completes a sentence for the user."""

    REFUSED = "the model refused"
    EMPTY = "the model's reply was empty"
    CUT_OFF = "the model's reply was cut off"
    INVALID = "the model's reply was not in the form asked for"
    TOO_LONG = "the request did not fit the model's context"
    UNAVAILABLE = "the server gave no answer"


@dataclass(frozen=True)
class Reply:
    """`text` is whole only when `problem` is None. A cut-off or invalid reply keeps what was written."""

    text: str = ""
    problem: Problem | None = None
    detail: str = ""

    @property
    def ok(self) -> bool:
        return self.problem is None

    @property
    def reason(self) -> str:
        """The problem, in one line for the user."""
        return f"{self.problem} ({self.detail})" if self.detail else str(self.problem or "")


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    temperature: float
    seed: int | None


def as_messages(conversation: Conversation) -> list[Message]:
    """Plain messages, in which no text can pass for the markers that part a chat's turns."""
    if isinstance(conversation, str):
        conversation = [{"role": "user", "content": conversation}]
    return [
        {"role": message["role"], "content": _CHAT_MARKER.sub(r"\g<0> ", _encodable(message["content"]))}
        for message in conversation
    ]


def finished_reply(text: str, cut_off: bool) -> Reply:
    """What a model wrote, without the thinking that reasoning models put first."""
    text = _THINKING.sub("", _encodable(text)).strip()
    if cut_off:
        return Reply(text, Problem.CUT_OFF)
    return Reply(text) if text else Reply(problem=Problem.EMPTY)


def _encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
