"""The verdict of a local LLM's own memory, read from its probabilities and calibrated on labelled claims."""

from collections.abc import Sequence

from evigenerate.text import readable
from evigenerate.verification.verdicts import Calibration
from evigenerate.verification.verifiers import Case, Prediction, Verifier
from ficclaim_core.llm.local import LocalLLM

# A change to this wording needs a new calibration: `python -m benchmarks.claims.recall`.
INSTRUCTION = "You are a careful fact-checker. Is the user's statement true? Answer with one word: True or False."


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
        system = {"role": "system", "content": INSTRUCTION}
        conversations = [[system, {"role": "user", "content": readable(claim)}] for claim in claims]
        return self.llm.log_odds(conversations, "True", "False", "Verifying claims")

    def _read(self, cases: Sequence[Case]) -> list[Prediction]:
        odds = self.log_odds([claim for claim, _ in cases])
        return [Prediction(self.calibration.of_log_odds(each)) for each in odds]
