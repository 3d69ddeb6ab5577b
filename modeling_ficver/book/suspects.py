"""Pairs of passages that may contradict each other, and the choice of those worth reading."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace

from ficclaim_core.text.details import Detail
from ficclaim_core.text.story import Story
from modeling_ficver.book.configuration import Budget
from modeling_ficver.book.readings import detail_pair, sentence_pair

# The confidence was fitted on few priors below this, so a lower one counts no further against a pair.
PRIOR_FLOOR = -5.0
# A text this short costs seconds however it is read, so all its candidates are screened.
FEW_SENTENCES = 25


@dataclass
class Suspect:
    """Sentence `passage` may be wrong, by the word of sentence `evidence`."""

    source: str
    """What proposed it: `sentence`, `detail`, `name` or `sure name`."""
    passage: int
    evidence: int
    prior: float
    """Its source's log-odds."""
    values: tuple[Detail, Detail] | None = None
    """The doubtful value and the one that it contradicts, unless whole sentences were compared."""
    signs: dict[str, float] = field(default_factory=dict)
    kind: str = "other"
    confidence: float = 0.0

    def __post_init__(self) -> None:
        self.signs = {"prior": max(self.prior, PRIOR_FLOOR)} | self.signs

    @classmethod
    def of_details(cls, source: str, doubtful: Detail, other: Detail, prior: float) -> "Suspect":
        return cls(source, doubtful.sentence, other.sentence, prior, (doubtful, other))

    def reversed(self) -> "Suspect":
        """With the other passage at fault."""
        return replace(self, passage=self.evidence, evidence=self.passage, values=self.values and self.values[::-1])

    def reading(self, story: Story) -> tuple[str, str]:
        """The two passages for a judge, in reading order."""
        if self.values:
            return detail_pair(story, *sorted(self.values))
        return sentence_pair(story, self.evidence, self.passage)

    def promise(self, budget: Budget) -> float:
        return self.signs.get("screen", 0.0) + budget.prior_weight * self.signs["prior"]


def shortlist(suspects: Iterable[Suspect], budget: Budget, sentences: int) -> list[Suspect]:
    """Those that are worth screening, likeliest first."""
    ranked = sorted(suspects, key=lambda suspect: -suspect.prior)
    if sentences <= FEW_SENTENCES:
        return ranked
    count = sum(suspect.prior >= budget.least_prior for suspect in ranked)
    return ranked[: min(max(count, round(budget.fewest * sentences)), round(budget.most * sentences) + FEW_SENTENCES)]


def first_few(ranked: Iterable[Suspect], count: int, keys: Callable[[Suspect], Iterable[Hashable]]) -> list[Suspect]:
    """`ranked` without the suspects of which a key has come up `count` times already."""
    seen, kept = Counter[Hashable](), []
    for suspect in ranked:
        own = list(keys(suspect))
        if all(seen[key] < count for key in own):
            seen.update(own)
            kept.append(suspect)
    return kept
