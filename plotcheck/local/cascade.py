"""Three models in a row, each dearer and wiser than the last, and each seeing fewer pairs."""

from collections import defaultdict
from pathlib import Path

from plotcheck.local.calibration import Scored
from plotcheck.local.candidates import Candidate
from plotcheck.local.judge import Judge
from plotcheck.local.pairing import Pairing
from plotcheck.local.signs import Signs
from plotcheck.local.story import Story

# Chosen on validation stories, where about two pairs a sentence reach the screen and one in forty of those the judge.
LEAST_PRIOR = -3.6
LEAST_SCREENED = -1.0
PRIOR_WEIGHT = 0.7
MOST_JUDGED_PER_SENTENCE = 3
# In a novel, thousands of sentences share each prior, and few would reach LEAST_PRIOR.
FEWEST_SCREENED_PER_SENTENCE = 2
# The calibration has seen few priors below this, so a lower one counts no further against a pair.
PRIOR_FLOOR = -5.0
# A text this short costs seconds however it is read, so all its candidates are screened.
FEW_SENTENCES = 25


class Cascade:
    def __init__(self, weights: Path) -> None:
        self.pairing = Pairing(weights)
        self._screen = Judge(weights / "screen", "Screening pairs")
        self._judge = Judge(weights / "judge", "Judging pairs")

    def shortlist(self, story: Story) -> list[Candidate]:
        """The candidates that are worth screening."""
        candidates = self.pairing.candidates(story)
        if len(story) <= FEW_SENTENCES:
            return candidates
        priors = sorted((candidate.prior for candidate in candidates), reverse=True)
        least = min(LEAST_PRIOR, priors[round(FEWEST_SCREENED_PER_SENTENCE * len(story))])
        return [candidate for candidate in candidates if candidate.prior >= least]

    def score(self, story: Story, candidates: list[Candidate]) -> list[Scored]:
        verdicts = self._screen.judge([self._reading(story, candidate) for candidate in candidates])

        by_sentence = defaultdict(list)
        for candidate, verdict in zip(candidates, verdicts, strict=True):
            promise = verdict.log_odds + PRIOR_WEIGHT * max(candidate.prior, PRIOR_FLOOR)
            if promise >= LEAST_SCREENED:
                by_sentence[candidate.later].append((promise, candidate, verdict.log_odds))
        passed = [row[1:] for rows in by_sentence.values() for row in sorted(rows)[-MOST_JUDGED_PER_SENTENCE:]]
        verdicts = self._judge.judge([self._reading(story, candidate) for candidate, _ in passed])
        signs = Signs(story)
        return [
            Scored(c.earlier, c.later, max(c.prior, PRIOR_FLOOR), screened, *verdict, *signs.of(c.earlier, c.later))
            for (c, screened), verdict in zip(passed, verdicts, strict=True)
        ]

    def _reading(self, story: Story, pair: Candidate) -> tuple[str, str]:
        # The adapters of format 1 never learned the mark of distance.
        if self.pairing.matcher is None:
            return story.readings[pair.earlier], story.readings[pair.later]
        return story.pair_reading(pair.earlier, pair.later)
