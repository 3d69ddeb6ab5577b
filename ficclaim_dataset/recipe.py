"""Everything that decides a build's rows, and the names of the configs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, open_llm
from ficclaim_core.llm.options import DEFAULT_TIMEOUT
from ficclaim_core.text.lexicon import TENS, UNITS

SPLITS = ("train", "validation", "test")
MIXED, GROUNDED = "mixed", "grounded"
DEFAULT_CONFIGS = ("one_error", "two_errors", "five_errors", MIXED, GROUNDED)
AUTHORS = "authors"
GROUNDERS = ("bundled", "rules", "llm", "published")
_NUMBERS = [*UNITS, TENS[0]]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The options of `ficclaim build`, under the same names. The defaults are the paper's, but for the negator."""

    stories: Sequence[str | Path] = ()
    text_column: str = "text"
    license: str | None = None
    max_stories: int | None = None
    min_score: int | None = None
    min_words: int = 200
    max_sentences: int = 299
    draws: int = 10
    seed: int = 0
    negator: str = "rules"
    grounded: str | None = None
    """By default, `bundled` for the bundled stories and `rules` for others."""
    llm: str | None = None
    base_url: str | None = None
    context_tokens: int | None = None
    concurrency: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    keep_notes: bool = False

    def __post_init__(self) -> None:
        sources = [self.stories] if isinstance(self.stories, str | Path) else self.stories
        object.__setattr__(self, "stories", tuple(str(source) for source in sources))
        object.__setattr__(self, "grounded", self.grounded or ("rules" if self.stories else "bundled"))
        for name in ("max_stories", "max_sentences", "draws"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise FicClaimError(f"--{name.replace('_', '-')} is {value}. Give a number above 0.")
        if self.grounded not in GROUNDERS:
            raise FicClaimError(f"--grounded is {self.grounded!r}. Choose from {', '.join(GROUNDERS)}.")
        if self.grounded == "bundled" and self.stories:
            raise FicClaimError("--grounded bundled edits the bundled stories. Leave it out, or leave out --stories.")
        uses_llm = "llm" in (self.negator, self.grounded)
        if uses_llm and not self.llm:
            raise FicClaimError("No LLM is named. Add --llm MODEL, and --base-url URL if a server runs it.")
        if (self.llm or self.base_url) and not uses_llm:
            raise FicClaimError("Nothing would use the LLM. Add --negator llm or --grounded llm.")

    def open_llm(self) -> LLM:
        return _shared_llm(self.llm or "", self.base_url, self.context_tokens, self.concurrency, self.timeout)


@lru_cache(maxsize=1)
def _shared_llm(
    model: str, base_url: str | None, context_tokens: int | None, concurrency: int | None, timeout: float
) -> LLM:
    """A local model loads once for all configs and splits."""
    return open_llm(model, base_url, context_tokens=context_tokens, concurrency=concurrency, timeout=timeout)


def config_name(errors: int) -> str:
    """The config with this many errors a story: `one_error`, `twenty_errors`, `21_errors`."""
    if errors < 1:
        raise FicClaimError(f"--errors is {errors}. Give a number above 0; the config `mixed` has clean stories.")
    number = _NUMBERS[errors] if errors < len(_NUMBERS) else errors
    return f"{number}_error{'s' * (errors > 1)}"


def error_count(config: str) -> int | None:
    """The errors a story in `config`, or None where that varies."""
    if config in (MIXED, GROUNDED):
        return None
    if match := re.fullmatch(rf"([0-9]+|{'|'.join(_NUMBERS)})_errors?", config):
        errors = int(match[1]) if match[1].isdigit() else _NUMBERS.index(match[1])
        if errors and config_name(errors) == config:
            return errors
    raise FicClaimError(f"There is no config {config!r}. Choose from {', '.join(DEFAULT_CONFIGS)}, or use --errors N.")
