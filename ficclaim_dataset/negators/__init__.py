"""Negators: each turns sentences into their opposites, or says why it could not."""

import importlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.text.document import plain
from ficclaim_dataset.negators.checks import Rejection
from ficclaim_dataset.negators.llm import negate_with
from ficclaim_dataset.negators.paper import first_verb_antonym, toggle_not
from ficclaim_dataset.negators.rules import negate
from ficclaim_dataset.recipe import Recipe

Negator = Callable[[Sequence[str]], list[str | Rejection]]
SentenceNegator = Callable[[str], str | None]

BY_RULE: dict[str, SentenceNegator] = {"rules": negate, "toggle-not": toggle_not, "antonym": first_verb_antonym}


def open_negator(recipe: Recipe) -> Negator:
    if recipe.negator == "llm":
        return partial(negate_with, recipe.open_llm())
    function = sentence_negator(recipe.negator)
    return lambda sentences: [_apply(function, recipe.negator, sentence) for sentence in sentences]


def sentence_negator(name: str) -> SentenceNegator:
    """A rule negator by name, or the user's `module:function`, which may lie in the current folder."""
    if name in BY_RULE:
        return BY_RULE[name]
    module, _, attribute = name.partition(":")
    if not module or not attribute:
        raise FicClaimError(f"There is no negator {name!r}. Choose {', '.join(BY_RULE)}, llm or MODULE:FUNCTION.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        function = getattr(importlib.import_module(module.removesuffix(".py")), attribute)
    except Exception as error:  # Importing runs the user's code.
        raise FicClaimError(f"--negator {name}: cannot be imported ({first_line(error)}). Check both names.") from None
    if not callable(function):
        raise FicClaimError(f"--negator {name}: not a function. Name one that takes a sentence.")
    return function


def _apply(function: SentenceNegator, name: str, sentence: str) -> str | Rejection:
    try:
        negation = function(sentence)
    except Exception as error:
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise FicClaimError(f"The negator {name} failed on {sentence[:80]!r} ({reason}). Mend it.") from error
    if not isinstance(negation, str | None):
        raise FicClaimError(f"The negator {name} returned a {type(negation).__name__}. Return a string, or None.")
    if not negation or not negation.strip():
        return Rejection.DECLINED
    # Curly quotes that only edited sentences had would give the errors away.
    negation = plain(negation)
    return Rejection.UNCHANGED if negation.split() == sentence.split() else negation
