"""The engines that work with an LLM: a large one reads, a small one confirms, or a chat window stands in for both."""

from plotcheck.llm.chat import CHAT_MESSAGE, ChatEngine, chat_file
from plotcheck.llm.confirming import ConfirmingEngine, Task, task_for
from plotcheck.llm.engine import LLMEngine
from plotcheck.llm.plan import Pace, Plan, plan_check, usage_line
from plotcheck.llm.settings import CheckSettings

__all__ = [
    "CHAT_MESSAGE",
    "ChatEngine",
    "CheckSettings",
    "ConfirmingEngine",
    "LLMEngine",
    "Pace",
    "Plan",
    "Task",
    "chat_file",
    "plan_check",
    "task_for",
    "usage_line",
]
