"""Scores a story's findings against its label and its labelled quotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean

from ficclaim_core.text.document import Span
from plotcheck import Report
from train_scripts.public_benchmarks.cases import Case

# Labelled quotes are often shortened or slightly reworded. So many words in a row still say where one is.
LEAST_WORDS_IN_A_ROW = 5
_WORD = re.compile(r"[^\W_]+")

Place = tuple[int, int]


@dataclass(frozen=True)
class CaseResult:
    id: str
    group: str | None
    has_error: bool
    findings: int
    error_found: bool | None
    """Whether a finding quotes the error. None if the story has none, or its labelled quote is not in the text."""
    both_found: bool | None
    """Whether one finding quotes the error and what it contradicts. None if either is not known."""
    partly_unchecked: bool


def judge_report(case: Case, report: Report) -> CaseResult:
    """Either side of a finding may be the labelled error: a text cannot say which of two sentences was edited."""
    error, contradicted = (
        locate(case.text, quotes) if case.has_error else [] for quotes in (case.error_quotes, case.contradicted_quotes)
    )
    pairs = [(finding.passage, other) for finding in report.findings for other in finding.evidence or [finding.passage]]
    pairs += [(second, first) for first, second in pairs]
    on_error = [(first, second) for first, second in pairs if _touches(first, error)]
    both = any(first != second and _touches(second, contradicted) for first, second in on_error)
    return CaseResult(
        id=case.id,
        group=case.group,
        has_error=case.has_error,
        findings=len(report.findings),
        error_found=bool(on_error) if error else None,
        both_found=both if error and contradicted else None,
        partly_unchecked=bool(report.skipped),
    )


def locate(text: str, quotes: Sequence[str]) -> list[Place]:
    """Where the quotes stand in `text`, whatever their case and punctuation."""
    words = list(_WORD.finditer(text))
    story, places = [word[0].casefold() for word in words], []
    for quote in quotes:
        quoted = [word.casefold() for word in _WORD.findall(quote)]
        matcher = SequenceMatcher(None, quoted, story, autojunk=False)
        runs = _shared_runs(matcher, 0, len(quoted), len(story), max(1, min(LEAST_WORDS_IN_A_ROW, len(quoted))))
        places += [(words[first].start(), words[last].end()) for first, last in runs]
    return places


def figures(outcomes: Sequence[CaseResult]) -> dict[str, object]:
    flawed = [outcome for outcome in outcomes if outcome.has_error]
    labels = [outcome.has_error for outcome in outcomes]
    errors = [outcome.error_found for outcome in flawed if outcome.error_found is not None]
    pairs = [outcome.both_found for outcome in flawed if outcome.both_found is not None]
    return {
        "stories": len(outcomes),
        "stories_with_an_error": len(flawed),
        "partly_unchecked": sum(outcome.partly_unchecked for outcome in outcomes),
        "findings_per_story": _mean([outcome.findings for outcome in outcomes]),
        **_detection(labels, [outcome.findings > 0 for outcome in outcomes]),
        "error_found": _mean(errors),
        "error_found_of": len(errors),
        "both_found": _mean(pairs),
        "both_found_of": len(pairs),
        "baselines": {
            "flag every story": _detection(labels, [True] * len(labels)),
            "flag none": _detection(labels, [False] * len(labels)),
        },
    }


def _shared_runs(matcher: SequenceMatcher[str], start: int, end: int, story_words: int, least: int) -> Iterator[Place]:
    """The first and last story word of each run. They may come in any order, as a list of quotes may."""
    in_quote, in_story, size = matcher.find_longest_match(start, end, 0, story_words)
    if size >= least:
        yield in_story, in_story + size - 1
        yield from _shared_runs(matcher, start, in_quote, story_words, least)
        yield from _shared_runs(matcher, in_quote + size, end, story_words, least)


def _touches(span: Span, places: list[Place]) -> bool:
    return any(span.start < end and start < span.end for start, end in places)


def _detection(labels: list[bool], flags: list[bool]) -> dict[str, float]:
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    precision, recall, f1, _ = precision_recall_fscore_support(labels, flags, average="binary", zero_division=0)
    found = {"accuracy": accuracy_score(labels, flags), "precision": precision, "recall": recall, "f1": f1}
    return {name: round(float(value), 4) for name, value in found.items()}


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 4) if values else None
