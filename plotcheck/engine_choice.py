"""From the user's options to an engine. Engines are imported late, because they are heavy."""

from pathlib import Path

from ficclaim_core.llm import LLM
from plotcheck.engine import Engine


def choose_engine(model: str | Path | None, llm: LLM | None) -> Engine:
    if llm is not None:
        from plotcheck.llm import LLMEngine

        return LLMEngine(llm)
    if model is not None:
        from plotcheck.ficver_engine import FicVerEngine

        return FicVerEngine(Path(model))
    from plotcheck.local import LocalEngine

    return LocalEngine()
