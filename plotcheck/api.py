"""`plotcheck.check`: the command's work, from Python."""

from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import document_from_text
from plotcheck.engine import Engine
from plotcheck.engine_choice import EngineChoice
from plotcheck.findings import Report
from plotcheck.review import review
from plotcheck.stories import Story


def check(
    text: str,
    *,
    model: str | Path | None = None,
    llm: str | None = None,
    base_url: str | None = None,
    context_tokens: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    min_confidence: float | None = None,
    engine: Engine | None = None,
) -> Report:
    """Find the contradictions in a story. The options are those of the command."""
    if not text.strip():
        raise FicClaimError("The text is empty. Give a story to check.")
    choice = EngineChoice(model, llm, base_url, context_tokens, concurrency, timeout)
    return review(Story("text", (document_from_text(text),)), engine or choice.build(), min_confidence)
