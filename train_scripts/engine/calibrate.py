"""Fits the engine's confidence, and chooses its default threshold, on validation stories."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Any

from sklearn.linear_model import LogisticRegression

from ficclaim_core.progress import progress
from modeling_ficver.book.configuration import DETAIL, NAME, RULE, SENTENCE, SURE_NAME, FicVerBookConfig
from modeling_ficver.book.modeling import FicVerBookModel
from modeling_ficver.book.suspects import Suspect
from plotcheck.findings import Finding
from plotcheck.local.grouping import to_findings
from plotcheck.local.rules import Clash, find_clashes
from train_scripts.engine.corpus import Corpus
from train_scripts.engine.recipe import CalibrationSettings
from train_scripts.engine.slips import FaultyStory

NOVELLAS = "present-day novellas"
# The rules fire too seldom in validation to be fitted there alone, so their count starts at nine right and one wrong.
RULE_PRIOR = [(RULE, dict[str, float](), True, 9.0), (RULE, {}, False, 1.0)]
SOURCES = (SENTENCE, DETAIL, NAME, SURE_NAME, RULE)


@dataclass
class CheckedStory:
    faulty: FaultyStory
    suspects: list[Suspect]
    clashes: list[Clash]

    @property
    def words(self) -> int:
        return len(self.faulty.text.split())

    def findings(self, config: FicVerBookConfig) -> list[Finding]:
        story = self.faulty.story
        for suspect in self.suspects:
            suspect.confidence = config.probability(suspect.source, suspect.signs, len(story))
        return to_findings(story, self.suspects, self.clashes, config.probability(RULE, {}, len(story)))


@dataclass
class ValidationSet:
    """Slips are counted in `broken`. False alarms are counted in `sound`, where its harmless twins count too."""

    broken: list[CheckedStory]
    sound: list[CheckedStory]


def calibrate(model: FicVerBookModel, corpus: Corpus, settings: CalibrationSettings) -> dict[str, Any]:
    """Sets the confidence, threshold and shifts in the model's config, and returns what they give on `corpus`."""

    def check(stories: Iterable[FaultyStory]) -> list[CheckedStory]:
        return [CheckedStory(one, model(one.story), find_clashes(one.story)) for one in progress(stories, "Story")]

    data = corpus.settings
    drafts = [next(novella.drafts(data.novella_drafts, data.names_per_draft)) for novella in corpus.novellas]
    clean = [FaultyStory(novella.id, novella.text) for novella in corpus.novellas]
    sets = {NOVELLAS: ValidationSet(check(drafts), check(clean))}
    for name, read, count in (
        ("old books", corpus.books, settings.old_books),
        ("old stories", corpus.stories, settings.old_stories),
    ):
        if broken := check(read(count)):
            sets[name] = ValidationSet(broken, check(read(count, "sound")))
    return fit(model.config, sets, settings)


def fit(config: FicVerBookConfig, sets: dict[str, ValidationSet], settings: CalibrationSettings) -> dict[str, Any]:
    rows = [row for one in sets.values() for row in _rows(one, settings.words_per_slip)] + RULE_PRIOR
    config.confidence = {source: _regression([row[1:] for row in rows if row[0] == source]) for source in SOURCES}
    config.shifts, limit = {}, settings.false_alarms_in_old_texts
    config.threshold = _least_threshold(config, sets[NOVELLAS].sound, settings.false_alarms_per_10k_words)
    shifts = sorted(
        [
            median_low(len(one.faulty.story) for one in found.sound),
            round(_log_odds(config.threshold) - _log_odds(_least_threshold(config, found.sound, limit)), 2),
        ]
        for found in sets.values()
    )
    # No length is trusted more than the novellas, on which the threshold was chosen.
    config.shifts = {source: [[size, min(shift, 0.0)] for size, shift in shifts] for source in (SENTENCE, DETAIL, NAME)}
    return {name: measure(found, config) for name, found in sets.items()}


def measure(found: ValidationSet, config: FicVerBookConfig) -> dict[str, Any]:
    def shown(one: CheckedStory) -> list[Finding]:
        return [finding for finding in one.findings(config) if finding.confidence >= config.threshold]

    slips, caught = Counter[str](), Counter[str]()
    for one in found.broken:
        slips.update(slip.kind for slip in one.faulty.slips)
        numbers = {one.faulty.slip_quoted([f.passage, *f.evidence]) for f in shown(one)}
        caught.update(one.faulty.slips[number].kind for number in numbers if number is not None)
    words = sum(one.words for one in found.sound)
    return {
        "words": words,
        "slips": slips.total(),
        "caught (%)": round(100 * caught.total() / max(1, slips.total()), 1),
        "false alarms per 10,000 words": round(1e4 * sum(len(shown(one)) for one in found.sound) / words, 2),
        "by kind": {kind: f"{caught[kind]} of {slips[kind]}" for kind in sorted(slips)},
    }


def _rows(found: ValidationSet, words_per_slip: int) -> Iterable[tuple[str, dict[str, float], bool, float]]:
    """Each suspect's source, signs, label and weight, as if slips were `words_per_slip` apart."""
    slips = sum(len(one.faulty.slips) for one in found.broken)
    weight = sum(one.words for one in found.sound) / words_per_slip / max(1, slips)
    for one in found.sound:
        yield from ((suspect.source, suspect.signs, False, 1.0) for suspect in one.suspects)
        yield from ((RULE, {}, False, 1.0) for _ in one.clashes)
    for one in found.broken:
        story, changed = one.faulty.story, set().union(*one.faulty.passages)
        pairs = [(s.source, s.signs, s.passage, s.evidence) for s in one.suspects]
        for source, signs, *indices in pairs + [(RULE, {}, clash.later, clash.earlier) for clash in one.clashes]:
            if not changed.isdisjoint(indices):
                yield source, signs, one.faulty.slip_quoted([story[n].span for n in indices]) is not None, weight


def _regression(rows: Sequence[tuple[dict[str, float], bool, float]]) -> dict[str, float]:
    """Two made-up cases, one of each label, keep a source that has fired seldom from being certain."""
    names = sorted(rows[0][0]) if rows else []
    table = [[0.0, *(signs[name] for name in names)] for signs, _, _ in rows]
    middle = [sum(column) / len(rows) for column in zip(*table, strict=True)] or [0.0]
    labels, weights = [label for _, label, _ in rows], [weight for _, _, weight in rows]
    fitted = LogisticRegression(max_iter=1000).fit([*table, middle, middle], [*labels, 0, 1], [*weights, 0.5, 0.5])
    values = (fitted.intercept_[0], *fitted.coef_[0][1:])
    return {name: round(float(value), 4) for name, value in zip(("bias", *names), values, strict=True)}


def _least_threshold(config: FicVerBookConfig, sound: Sequence[CheckedStory], limit: float) -> float:
    alarms = sorted((finding.confidence for one in sound for finding in one.findings(config)), reverse=True)
    allowed = int(limit * sum(one.words for one in sound) / 1e4)
    return min(0.99, max(0.05, math.floor(100 * alarms[allowed] + 1) / 100 if allowed < len(alarms) else 0))


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))
