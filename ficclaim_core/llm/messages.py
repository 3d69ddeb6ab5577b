"""What goes to an LLM and what comes back."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ficclaim_core.llm.structured import Structured

Message = Mapping[str, str]
"""`{"role": "system" | "user" | "assistant", "content": text}`."""

Conversation = str | Sequence[Message]
"""A bare string is one message from the user."""

# English prose runs to about 4.2 bytes a token, and a little under 4 for the smallest vocabularies.
BYTES_PER_TOKEN = 3.7
# A chat template may open the thinking itself, so its end can stand alone. The last three are gpt-oss's and Gemma's.
_END_OF_THINKING = re.compile(
    r"</(?:think|thinking|thought|seed:think)>|\[/THINK\]|<\|channel\|>final(?:[^\n]{0,40}?)<\|message\|>|"
    r"assistantfinal|<channel\|>"
)
_START_OF_THINKING = re.compile(r"\s*(?:<(?:think|thinking|thought|seed:think)>|\[THINK\]|<\|(?:channel|start)\|?>)")
_AROUND_ANSWER = re.compile(r"\A\s*<response>|(?:</response>|<\|(?:return|end)\|>)\s*\Z")
# The first sign of any model's marker: <|im_start|>, DeepSeek's <｜User｜>, Mistral's [INST] and [SYSTEM_PROMPT].
_CHAT_MARKER = re.compile(
    r"<(?=[|｜]|\w+\|>|(?:start|end)_of_turn>|</?SYS>>|/?(?:s|bos|eos|think|tool_call|tool_response)>)|"
    r"\[(?=/?(?:INST|THINK|ARGS|IMG|AUDIO|PREFIX|MIDDLE|SUFFIX|[A-Z]+(?:_[A-Z]+)+)\])"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Problem(StrEnum):
    """Why there is no usable reply. Each value completes a sentence for the user."""

    REFUSED = "the model refused"
    EMPTY = "the model's reply was empty"
    CUT_OFF = "the model's reply was cut off"
    INVALID = "the model's reply was not in the form asked for"
    TOO_LONG = "the request did not fit the model's context"
    UNAVAILABLE = "the server gave no answer"
    OVER_BUDGET = "the run stopped at --max-cost, and goes on from here when you run it again"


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
    schema: "type[Structured] | None" = None


def as_messages(conversation: Conversation) -> list[Message]:
    """Plain messages, in which no text can pass for the markers that part a chat's turns."""
    if isinstance(conversation, str):
        conversation = [{"role": "user", "content": conversation}]
    return [
        {"role": message["role"], "content": _CHAT_MARKER.sub(r"\g<0> ", _encodable(message["content"]))}
        for message in conversation
    ]


def estimate_tokens(text: str) -> int:
    """For a model whose tokenizer is unknown. It errs on the high side for English."""
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def finished_reply(text: str, cut_off: bool, thinking: str = "") -> Reply:
    """A model's answer, without its thinking. Every backend's text passes through here.

    Args:
        text: What the model wrote.
        cut_off: Whether it ran out of tokens.
        thinking: What the server set apart as thinking. Some put the answer there too, which counts only where a
            marker shows where it begins, or where it is JSON.
    """
    if (
        not text.strip()
        and not cut_off
        and (_END_OF_THINKING.search(thinking) or re.search(r"[}\]][\s`]*\Z", thinking))
    ):
        text = thinking
    text = _END_OF_THINKING.split(_encodable(text))[-1]
    text = "" if _START_OF_THINKING.match(text) else _AROUND_ANSWER.sub("", text).strip()
    if cut_off:
        return Reply(text, Problem.CUT_OFF)
    return Reply(text) if text else Reply(problem=Problem.EMPTY)


def _encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
