"""From the user's options to an engine. Engines are imported late, because they are heavy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from plotcheck.engine import Engine


@dataclass(frozen=True)
class EngineChoice:
    model: str | Path | None = None
    llm: str | None = None
    base_url: str | None = None
    context_tokens: int | None = None
    concurrency: int | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.model is not None and self.llm is not None:
            raise FicClaimError("--model and --llm each choose an engine. Give only one of them.")
        for name, value in self._llm_settings().items():
            flag = "--" + name.replace("_", "-")
            if self.llm is None:
                raise FicClaimError(f"{flag} is an option of the LLM engine. Add --llm MODEL, or leave it out.")
            if name != "base_url" and not value > 0:
                raise FicClaimError(f"{flag} is {value}. Give a number above 0.")

    def build(self) -> Engine:
        if self.llm is not None:
            from ficclaim_core.llm import open_llm

            from plotcheck.llm import LLMEngine

            return LLMEngine(open_llm(self.llm, **self._llm_settings()))
        if self.model is not None:
            from plotcheck.ficver_engine import FicVerEngine

            return FicVerEngine(Path(self.model))
        from plotcheck.local import LocalEngine

        return LocalEngine()

    def _llm_settings(self) -> dict[str, Any]:
        names = ("base_url", "context_tokens", "concurrency", "timeout")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}
