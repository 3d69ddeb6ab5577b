"""Three models in a row, each dearer and wiser than the last, and each seeing fewer pairs."""

from collections import defaultdict
from pathlib import Path

from ficclaim_core.embedding import Embedder
from plotcheck.local.calibration import Scored
from plotcheck.local.candidates import Candidate, Ranker
from plotcheck.local.features import Features
from plotcheck.local.judge import Judge
from plotcheck.local.story import Story

# Chosen on validation stories, where about two pairs a sentence reach the screen and a tenth of those the judge.
LEAST_PRIOR = -3.6
LEAST_SCREENED = -0.7
PRIOR_WEIGHT = 0.4
MOST_JUDGED_PER_SENTENCE = 2
# In a novel, thousands of sentences share each prior, and few would reach LEAST_PRIOR.
FEWEST_SCREENED_PER_SENTENCE = 1.2
# A text this short costs seconds however it is read, so all its candidates are screened.
FEW_SENTENCES = 25


class Cascade:
    def __init__(self, weights: Path) -> None:
        self._embedder = Embedder()
        self._ranker = Ranker.load(weights / "ranker.safetensors")
        self._screen = Judge(weights / "screen", "Screening pairs")
        self._judge = Judge(weights / "judge", "Judging pairs")

    def candidates(self, story: Story) -> list[Candidate]:
        return self._ranker.candidates(Features(story, self._embedder)) if len(story) > 1 else []

    def shortlist(self, story: Story) -> list[Candidate]:
        """The candidates that are worth screening."""
        candidates = self.candidates(story)
        if len(story) <= FEW_SENTENCES:
            return candidates
        priors = sorted((candidate.prior for candidate in candidates), reverse=True)
        least = min(LEAST_PRIOR, priors[round(FEWEST_SCREENED_PER_SENTENCE * len(story))])
        return [candidate for candidate in candidates if candidate.prior >= least]

    def score(self, story: Story, candidates: list[Candidate]) -> list[Scored]:
        readings = [story.reading(index) for index in range(len(story))]
        verdicts = self._screen.judge([(readings[c.earlier], readings[c.later]) for c in candidates])

        by_sentence = defaultdict(list)
        for candidate, verdict in zip(candidates, verdicts, strict=True):
            promise = verdict.log_odds + PRIOR_WEIGHT * max(candidate.prior, LEAST_PRIOR)
            if promise >= LEAST_SCREENED:
                by_sentence[candidate.later].append((promise, candidate, verdict.log_odds))
        passed = [row[1:] for rows in by_sentence.values() for row in sorted(rows)[-MOST_JUDGED_PER_SENTENCE:]]
        verdicts = self._judge.judge([(readings[c.earlier], readings[c.later]) for c, _ in passed])
        return [
            Scored(c.earlier, c.later, max(c.prior, LEAST_PRIOR), screened, *verdict)
            for (c, screened), verdict in zip(passed, verdicts, strict=True)
        ]
