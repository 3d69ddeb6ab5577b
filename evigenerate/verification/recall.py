"""The verdict of a local LLM's own memory, read from its probabilities and calibrated on labelled claims."""

from collections.abc import Sequence

from evigenerate.text import readable
from evigenerate.verification.facts import is_denial, things_in
from evigenerate.verification.verdicts import Calibration
from evigenerate.verification.verifiers import Case, Prediction, Verifier
from ficclaim_core.llm import Conversation
from ficclaim_core.llm.local import LocalLLM

# A change to either wording needs a new calibration: `python -m benchmarks.claims.recall`.
INSTRUCTION = "You are a careful fact-checker. Is the user's statement true? Answer with one word: True or False."
# The thing is named alone: shown a whole claim, a small model calls it unknown whenever it is false.
RECOGNITION = """\
The user names something. Would an encyclopedia tell you about it? Answer Yes for a general topic, or a famous person, \
place or work that you really know. Answer No for a name that is made up, private or new to you, and for someone or \
something that is not identified.
Marie Curie: Yes
Helen Prescott: No
Most birds: Yes
The driver: No
Lake Titicaca: Yes
Lake Emberlin: No
The moon: Yes
Sam: No"""
LEAST_RECOGNITION = -1.0
"""The log odds of "Yes" that a thing must pass. Chosen on the calibration claims and on invented ones."""


class RecallVerifier(Verifier):
    """It reads no evidence: a small model's evidence repeats its mistakes, and makes them look certain.

    Args:
        llm: A chat model on this machine.
        calibration: What turns its odds into the chance that a claim is true.
    """

    reads_evidence = False

    def __init__(self, llm: LocalLLM, calibration: Calibration) -> None:
        self.llm, self.calibration = llm, calibration

    def log_odds(self, claims: Sequence[str]) -> list[float]:
        """The model's own, for each claim, that it is true."""
        return self.llm.log_odds(_conversations(INSTRUCTION, claims), "True", "False", "Verifying claims")

    def can_judge(self, claims: Sequence[str]) -> list[bool]:
        """Whether it knows what each claim is about. It takes what it has never heard of to be false.

        A sure "True" shows knowledge by itself, unless the claim is a denial.
        """
        chances = map(self.calibration.of_log_odds, self.log_odds(claims))
        doubted = [
            things_in(readable(claim)) if chance < self.calibration.threshold or is_denial(claim) else []
            for claim, chance in zip(claims, chances, strict=True)
        ]
        things = [thing for some in doubted for thing in some]
        odds = self.llm.log_odds(_conversations(RECOGNITION, things), "Yes", "No", "Recognising names")
        unknown = {thing for thing, each in zip(things, odds, strict=True) if each <= LEAST_RECOGNITION}
        return [unknown.isdisjoint(some) for some in doubted]

    def _read(self, cases: Sequence[Case]) -> list[Prediction]:
        odds = self.log_odds([claim for claim, _ in cases])
        return [Prediction(self.calibration.of_log_odds(each)) for each in odds]


def _conversations(instruction: str, texts: Sequence[str]) -> list[Conversation]:
    return [[{"role": "system", "content": instruction}, {"role": "user", "content": readable(t)}] for t in texts]
