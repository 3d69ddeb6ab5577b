"""Joins FicVer's suspects with the rules' clashes."""

from collections.abc import Sequence
from pathlib import Path

from ficclaim_core.text.document import Sentence
from ficclaim_core.text.story import Story
from plotcheck.engine import Fact, announce_early
from plotcheck.findings import Report
from plotcheck.local.facts import read_facts
from plotcheck.local.rules import find_clashes

LIMITS = (
    "This engine misses about two slips in three, so silence is not a clean bill. It is best on names, looks and "
    "objects, and weakest on ages, times, who is present, and slips that take some reasoning to see. "
    "A large model (--setup) finds more."
)


class LocalEngine:
    """The default engine.

    Args:
        weights: A folder that `train_scripts.train_engine` wrote, or its Hub id. By default, those in the package.
    """

    def __init__(self, weights: str | Path | None = None) -> None:
        from modeling_ficver.book.modeling import SHIPPED_WEIGHTS, FicVerBookModel

        self.model = FicVerBookModel.open(weights or SHIPPED_WEIGHTS)
        self.default_min_confidence: float = self.model.config.threshold

    def check(self, sentences: Sequence[Sentence]) -> Report:
        from modeling_ficver.book.configuration import RULE
        from plotcheck.local.grouping import to_findings

        story = _without_repeats(Story.of(sentences))
        suspects = self.model(story, on_sure=lambda sure: announce_early(to_findings(story, sure)))
        rule_confidence = self.model.config.probability(RULE, {}, len(story))
        return Report(to_findings(story, suspects, find_clashes(story), rule_confidence), notes=[LIMITS])

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return read_facts(sentences)


def _without_repeats(story: Story) -> Story:
    """A stretch that the text repeats word for word is read once: it states nothing new."""
    texts = [sentence.text for sentence in story]
    first = {}
    for index in reversed(range(len(texts))):
        first[tuple(texts[max(0, index - 4) : index + 1])] = index
    return (
        story if len(first) == len(story) else Story(map(story.__getitem__, sorted(first.values())), story.identities)
    )
