"""The one LLM interface: any OpenAI-compatible server, or a local Transformers pipeline."""

from ficclaim_core.llm.base import LLM
from ficclaim_core.llm.messages import Conversation, Message, Problem, Reply
from ficclaim_core.llm.options import (
    add_llm_arguments,
    llm_from_arguments,
    llm_from_model,
    open_llm,
    secondary_llm_from_arguments,
)
from ficclaim_core.llm.remote import RetryPolicy
from ficclaim_core.llm.server import Server
from ficclaim_core.llm.usage import Price, Usage

__all__ = [
    "LLM",
    "Conversation",
    "Message",
    "Price",
    "Problem",
    "Reply",
    "RetryPolicy",
    "Server",
    "Usage",
    "add_llm_arguments",
    "llm_from_arguments",
    "llm_from_model",
    "open_llm",
    "secondary_llm_from_arguments",
]
