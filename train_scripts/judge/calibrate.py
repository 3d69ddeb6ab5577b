"""Fits the engine's confidence, and chooses its default threshold, on validation stories."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from ficclaim_core.files import read_json_lines, write_json
from ficclaim_core.terminal import progress
from plotcheck.local.calibration import Calibration, Scored
from plotcheck.local.cascade import Cascade
from plotcheck.local.engine import findings_from
from plotcheck.local.rules import Clash, find_clashes
from plotcheck.local.story import Story
from train_scripts.judge.drafts import Draft, analyse, drafts, load_edits, load_texts, read_parts

WORDS_PER_SLIP = 1000
# Below the promised 2, because a few dozen false alarms measure a rate only roughly.
FALSE_ALARMS_PER_10K_WORDS = 1.5
LONG_STORY_WORDS = 5000
MODERN_STORIES = 100


class CleanStory(NamedTuple):
    words: int
    story: Story
    clashes: list[Clash]
    scored: list[Scored]


def calibrate(data: Path, weights: Path) -> None:
    cascade = Cascade(weights)
    texts, edits = load_texts(data, "validation"), load_edits("validation")
    errors, twins = (scores_of_edits(cascade, list(drafts(texts, edits, version))) for version in ("broken", "sound"))
    parts = list(read_parts(texts, edits).values())
    long_texts = [text for text in parts if len(text.split()) >= LONG_STORY_WORDS]
    short = clean_stories(cascade, [text for text in parts if text not in long_texts])
    long = clean_stories(cascade, long_texts)
    fitted = _fit(errors, twins, short + long)

    # Reddit text may not shape shipped weights, but the threshold has to hold on present-day prose too.
    short += clean_stories(cascade, _modern_texts(data))
    book = clean_stories(cascade, ["\n\n".join(long_texts)])
    thresholds = (replace(fitted, min_confidence=step / 100) for step in range(5, 100))
    fitted = next(choice for choice in thresholds if _false_alarms(short, choice) <= FALSE_ALARMS_PER_10K_WORDS)
    shifts = [[max(len(s.story) for s in short), 0.0], *_shifts(long, fitted), *_shifts(book, fitted)]
    calibration = replace(fitted, shifts=shifts)

    groups = {"short stories": short, "long stories": long, "long stories as one book": book}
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


def _shifts(stories: list[CleanStory], calibration: Calibration) -> list[list[float]]:
    """For the stories' range of lengths, the least cut in log-odds that keeps false alarms within the limit."""
    for step in range(40):
        if (
            _false_alarms(stories, replace(calibration, bias=calibration.bias - step / 10))
            <= FALSE_ALARMS_PER_10K_WORDS
        ):
            break
    lengths = [len(clean.story) for clean in stories]
    return [[length, -step / 10] for length in sorted({min(lengths), max(lengths)})]


def scores_of_edits(cascade: Cascade, edited: Sequence[Draft]) -> list[list[Scored]]:
    """For each edit, those of its pairs with its evidence that reach the judge."""
    found = []
    for draft in progress(edited, "Scoring edits, story"):
        wanted = [
            {(min(index, passage), max(index, passage)) for index in evidence}
            for passage, evidence in zip(draft.passages, draft.evidence, strict=True)
        ]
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
    fit = LogisticRegression().fit([[p.prior, p.screen, p.judge] for p in pairs], labels, sample_weight=weights)
    prior, screen, judge, bias = (round(float(value), 4) for value in (*fit.coef_[0], fit.intercept_[0]))
    return Calibration(prior, screen, judge, bias, min_confidence=0.5)
