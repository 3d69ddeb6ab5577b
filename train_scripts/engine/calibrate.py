"""Fits the engine's confidence, and chooses its default threshold, on validation stories."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json_lines, write_json
from ficclaim_core.terminal import progress
from plotcheck.local.calibration import Calibration, Scored
from plotcheck.local.cascade import Cascade
from plotcheck.local.engine import findings_from
from plotcheck.local.rules import Clash, find_clashes
from plotcheck.local.story import Story
from train_scripts.engine.drafts import Draft, analyse, drafts, load_book_edits, load_edits, load_texts, read_parts

WORDS_PER_SLIP = 1000
# Below the promised 2, because a few dozen false alarms measure a rate only roughly.
FALSE_ALARMS_PER_10K_WORDS = 1.5
# A writer checks one book, and one book can have five times the mean rate, so the promise is kept on each.
FALSE_ALARMS_IN_BOOKS = 2.0
LONG_STORY_WORDS = 5000
MODERN_STORIES = 100


class CleanStory(NamedTuple):
    words: int
    story: Story
    clashes: list[Clash]
    scored: list[Scored]


def calibrate(data: Path, weights: Path) -> None:
    cascade, texts = Cascade(weights), load_texts(data, "validation")
    story_edits, book_edits = load_edits("validation"), load_book_edits("validation")
    errors, twins = (
        scores_of_edits(cascade, [d for edits in (story_edits, book_edits) for d in drafts(texts, edits, version)])
        for version in ("broken", "sound")
    )
    stories = clean_stories(cascade, list(read_parts(texts, story_edits).values()))
    short, long = ([s for s in stories if (s.words >= LONG_STORY_WORDS) == is_long] for is_long in (False, True))
    books = clean_stories(cascade, list(read_parts(texts, book_edits).values()))
    fitted = _fit(errors, twins, stories + books)

    # Reddit text may not shape shipped weights, but the threshold has to hold on present-day prose too.
    short += clean_stories(cascade, _modern_texts(data))
    thresholds = (replace(fitted, min_confidence=step / 100) for step in range(5, 100))
    fitted = _first_within(FALSE_ALARMS_PER_10K_WORDS, [short], thresholds)
    shifts = [
        [max(len(s.story) for s in short), 0.0],
        _shift(FALSE_ALARMS_PER_10K_WORDS, [long], fitted),
        _shift(FALSE_ALARMS_IN_BOOKS, [[book] for book in books], fitted),
    ]
    calibration = replace(fitted, shifts=shifts)

    groups = {"short stories": short, "long stories": long, "books": books}
    measured = {
        name: {"words": sum(s.words for s in group), "per 10,000 words": round(_false_alarms(group, calibration), 2)}
        for name, group in groups.items()
    }
    write_json(weights / "validation.json", {"false alarms": measured})
    write_json(weights / "calibration.json", asdict(calibration))


def _false_alarms(stories: list[CleanStory], calibration: Calibration) -> float:
    """Per 10,000 words."""
    findings = [finding for s in stories for finding in findings_from(s.story, s.clashes, s.scored, calibration)]
    alarms = sum(finding.confidence >= calibration.min_confidence for finding in findings)
    return 1e4 * alarms / sum(clean.words for clean in stories)


def _first_within(limit: float, groups: list[list[CleanStory]], choices: Iterable[Calibration]) -> Calibration:
    for choice in choices:
        if all(_false_alarms(stories, choice) <= limit for stories in groups):
            return choice
    raise FicClaimError("No threshold keeps false alarms within the limit. Train with a larger --scale.")


def _shift(limit: float, groups: list[list[CleanStory]], calibration: Calibration) -> list[float]:
    """For the stories' middle length, the highest change in log-odds that keeps each group within the limit."""
    length = median_low(len(clean.story) for stories in groups for clean in stories)
    choices = (replace(calibration, shifts=[[length, step / 20]]) for step in range(20, -80, -1))
    return _first_within(limit, groups, choices).shifts[0]


def scores_of_edits(cascade: Cascade, edited: Sequence[Draft]) -> list[list[Scored]]:
    """For each edit, those of its pairs with its evidence that reach the judge."""
    found = []
    for draft in progress(edited, "Scoring edits, story"):
        wanted = draft.right_pairs()
        candidates = [c for c in cascade.shortlist(draft.story) if any(c[:2] in pairs for pairs in wanted)]
        scored = cascade.score(draft.story, candidates)
        found += [[pair for pair in scored if pair[:2] in pairs] for pairs in wanted]
    return found


def clean_stories(cascade: Cascade, texts: Sequence[str]) -> list[CleanStory]:
    stories = ((len(text.split()), analyse(text)) for text in progress(texts, "Scoring clean text, story"))
    return [
        CleanStory(words, story, find_clashes(story), cascade.score(story, cascade.shortlist(story)))
        for words, story in stories
    ]


def _modern_texts(data: Path) -> list[str]:
    evaluation = {case["story_id"] for case in read_json_lines(data / "planted" / "stories.jsonl")}
    rows = read_json_lines(data / "stories" / "reddit.jsonl.gz")
    return [row["text"] for row in rows if row["split"] == "validation" and row["id"] not in evaluation][
        :MODERN_STORIES
    ]


def _fit(errors: list[list[Scored]], twins: list[list[Scored]], clean: list[CleanStory]) -> Calibration:
    """Twins count as much as errors, so that merely looking edited earns no confidence."""
    edit_weight = sum(story.words for story in clean) / WORDS_PER_SLIP / len(errors)
    rows = [
        (max(pairs, key=lambda pair: pair.judge), is_error, edit_weight)
        for side, is_error in ((errors, True), (twins, False))
        for pairs in side
        if pairs
    ]
    rows += [(pair, False, 1.0) for story in clean for pair in story.scored]
    pairs, labels, weights = zip(*rows, strict=True)
    fit = LogisticRegression().fit([pair.measures for pair in pairs], labels, sample_weight=weights)
    prior, screen, judge, echoed, new_name, bias = (round(float(w), 4) for w in (*fit.coef_[0], *fit.intercept_))
    return Calibration(prior, screen, judge, bias, min_confidence=0.5, echoed=echoed, new_name=new_name)
