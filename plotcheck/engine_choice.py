"""From the user's options to an engine. Those with weights are imported late, because they are heavy."""

from collections.abc import Sequence
from pathlib import Path

from ficclaim_core.llm import LLM
from plotcheck.engine import Engine
from plotcheck.llm import ChatEngine, CheckSettings, ConfirmingEngine, LLMEngine, Task, task_for


def choose_engine(
    model: str | Path | None = None,
    llm: LLM | None = None,
    task: Task = "auto",
    chat_replies: Sequence[str] | None = None,
) -> Engine:
    """The default engine, unless an argument names another. An LLM's or a chat's findings come with the default's.

    Args:
        model: The folder of a trained FicVer.
        llm: A chat model.
        task: Whether `llm` is to `read` the story, or only `confirm` what the default engine doubts. `auto` goes by
            the model's size.
        chat_replies: What a chat answered to `plotcheck.llm.chat_file`.
    """
    if model is not None:
        from plotcheck.ficver_engine import FicVerEngine

        return FicVerEngine(Path(model))
    from plotcheck.local import LocalEngine

    if llm is None and chat_replies is None:
        return LocalEngine()
    if llm is None:
        return ChatEngine(chat_replies or [], LocalEngine())
    if task_for(llm, task, CheckSettings()) == "confirm":
        return ConfirmingEngine(llm, LocalEngine())
    return LLMEngine(llm, LocalEngine())
