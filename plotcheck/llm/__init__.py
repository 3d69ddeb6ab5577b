"""The engine that reads with an LLM."""

from plotcheck.llm.engine import LLMEngine
from plotcheck.llm.plan import Plan

__all__ = ["LLMEngine", "Plan"]
