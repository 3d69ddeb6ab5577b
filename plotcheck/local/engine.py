"""Joins the models' suspicions with the rules'."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ficclaim_core.text.document import Sentence
from plotcheck.engine import Fact
from plotcheck.findings import Finding, Report
from plotcheck.local.calibration import Calibration, Scored
from plotcheck.local.facts import read_facts
from plotcheck.local.rules import Clash, find_clashes
from plotcheck.local.story import Story
from plotcheck.local.suspicions import Suspicion, likely_kind, to_findings

if TYPE_CHECKING:
    from plotcheck.local.cascade import Cascade

SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
# Rules fire too seldom on validation stories to be fitted, so they share one confidence.
RULE_CONFIDENCE = 0.9
LIMITS = (
    "This engine misses more slips than it finds, so silence is not a clean bill. It is weakest on who is present, "
    "on how things happened, and on slips that take some reasoning to see. In a whole novel it finds fewer still, "
    "so check chapters singly too. A large model (--llm) finds far more."
)


class LocalEngine:
    """`weights` is a folder written by `train_scripts.train_engine`. The default is the one in the package."""

    def __init__(self, weights: str | Path = SHIPPED_WEIGHTS) -> None:
        self._weights = Path(weights)
        self._calibration = Calibration.load(self._weights / "calibration.json")
        self.default_min_confidence = self._calibration.min_confidence

    def check(self, sentences: Sequence[Sentence]) -> Report:
        story = Story(_without_repeats(sentences))
        scored = self._cascade.score(story, self._cascade.shortlist(story))
        return Report(findings_from(story, find_clashes(story.analysed), scored, self._calibration), notes=[LIMITS])

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return read_facts(sentences)

    @cached_property
    def _cascade(self) -> "Cascade":
        from plotcheck.local.cascade import Cascade

        return Cascade(self._weights)


def findings_from(story: Story, clashes: list[Clash], scored: list[Scored], calibration: Calibration) -> list[Finding]:
    """Where a rule and the models suspect the same sentence, the rule speaks: it can say exactly what is wrong."""
    ruled = [Suspicion(RULE_CONFIDENCE, *clash) for clash in clashes]
    taken = {one.later for one in ruled}
    judged = [
        Suspicion(calibration.confidence(pair, len(story)), pair.earlier, pair.later, _kind(story, pair))
        for pair in scored
        if pair.later not in taken
    ]
    return to_findings(story, ruled + judged)


def _kind(story: Story, pair: Scored) -> str:
    return likely_kind(pair.kind, story.content_words(pair.earlier), story.content_words(pair.later))


def _without_repeats(sentences: Sequence[Sentence]) -> list[Sentence]:
    """A stretch that the text repeats word for word is read once: it states nothing new."""
    texts = [sentence.text for sentence in sentences]
    first = {}
    for index in reversed(range(len(texts))):
        first[tuple(texts[max(0, index - 2) : index + 1])] = index
    return [sentences[index] for index in sorted(first.values())]
