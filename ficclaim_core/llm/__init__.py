"""The one LLM interface: any OpenAI-compatible server, or a local Transformers pipeline."""

from ficclaim_core.llm.base import LLM
from ficclaim_core.llm.messages import Conversation, Message, Problem, Reply
from ficclaim_core.llm.options import add_llm_arguments, llm_from_arguments, llm_from_model, open_llm

__all__ = [
    "LLM",
    "Conversation",
    "Message",
    "Problem",
    "Reply",
    "add_llm_arguments",
    "llm_from_arguments",
    "llm_from_model",
    "open_llm",
]
