"""`plotcheck.check`: the command's work, from Python."""

import os
from collections.abc import Iterable
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, open_llm
from ficclaim_core.readers import document_from_text
from ficclaim_core.text.document import Span
from plotcheck.engine import Engine
from plotcheck.engine_choice import choose_engine
from plotcheck.findings import Report, Skipped
from plotcheck.inputs.canon import canon_from_text, read_canon
from plotcheck.inputs.loading import read_inputs
from plotcheck.inputs.manuscript import Manuscript, ManuscriptFile
from plotcheck.llm import Task
from plotcheck.reports.summary import left_out_lines
from plotcheck.review import Criteria, review


def check(
    text: str | os.PathLike[str],
    *,
    model: str | Path | None = None,
    llm: str | LLM | None = None,
    base_url: str | None = None,
    context_tokens: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    llm_task: Task = "auto",
    min_confidence: float | None = None,
    canon: str | os.PathLike[str] | None = None,
    ignore: Iterable[str] = (),
    engine: Engine | None = None,
) -> Report:
    """Find the contradictions in a story.

    Args:
        text: The story's text as a `str`, or its file or folder as a `Path`.
        model: A trained FicVer model, in place of the default engine.
        llm: An LLM, or its name, to work beside the default engine. The choice that `--setup` saved is never used.
        base_url: The server that runs the named LLM. Without one, the text stays on this machine.
        context_tokens: The size of that LLM's window.
        concurrency: How many requests it is sent at once.
        timeout: Seconds to wait for one reply.
        llm_task: Whether it is to `read` the story, or only `confirm` doubtful findings. `auto` goes by its size.
        min_confidence: Findings below this are left out. By default, the engine chooses.
        canon: Facts that the story must not contradict, as text or a `Path`.
        ignore: The ids of dismissed findings.
        engine: An engine to use, so that its models load once for many stories.

    Raises:
        FicClaimError: For bad input, with the cause and the mend.
    """
    settings = {"base_url": base_url, "context_tokens": context_tokens, "concurrency": concurrency, "timeout": timeout}
    given: dict = {name: value for name, value in settings.items() if value is not None}
    if given and not isinstance(llm, str):
        raise FicClaimError(f"{min(given)} goes with the name of an LLM. Add llm=MODEL, or leave it out.")
    if sum(choice is not None for choice in (model, llm, engine)) > 1:
        raise FicClaimError("model, llm and engine each choose an engine. Give only one of them.")
    files = [] if canon is None or isinstance(canon, str) else [Path(canon)]
    notes = [canon_from_text(canon, "<canon>")] if isinstance(canon, str) else list(map(read_canon, files))
    criteria = Criteria(min_confidence, notes, {ignore} if isinstance(ignore, str) else set(ignore))
    story, unread = _read(text, files)
    if engine is None:
        engine = choose_engine(model, open_llm(llm, **given) if isinstance(llm, str) else llm, llm_task)
    report = review(story, engine, criteria).report
    return Report(report.findings, [*unread, *report.skipped], [*report.notes, *left_out_lines(story)])


def _read(text: str | os.PathLike[str], not_chapters: list[Path]) -> tuple[Manuscript, list[Skipped]]:
    """The story, and those of a folder's files that could not be read."""
    if isinstance(text, str):
        if not text.strip():
            raise FicClaimError("The text is empty. Give a story to check.")
        return Manuscript("the text", "", (ManuscriptFile(document_from_text(text)),)), []
    inputs = read_inputs([Path(text)], not_chapters)
    if not inputs.stories:
        raise FicClaimError(next(iter(inputs.unread.values())))
    return inputs.stories[0], [Skipped(Span(file, 0, 0, "", 1, None), why) for file, why in inputs.unread.items()]
