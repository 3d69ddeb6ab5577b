"""What a corrector reads: the claim, with some words hidden behind T5's sentinels, and the evidence."""

import random
from collections.abc import Collection, Sequence

from evigenerate.text import WORD, most_relevant, readable, words_of

SENTINELS = 100
EVIDENCE_WORDS = 100


def random_mask(claim: str, chance: random.Random) -> str:
    """For training: hide each word or not, as a coin falls."""
    return _mask(claim, {index for index, _ in enumerate(WORD.finditer(claim)) if chance.random() < 0.5})


def heuristic_mask(claim: str, evidence: str) -> str:
    """For use: hide each word that the evidence lacks, ignoring case."""
    known = set(words_of(evidence))
    words = (match[0].lower().replace("’", "'") for match in WORD.finditer(claim))
    return _mask(claim, {index for index, word in enumerate(words) if word not in known})


def corrector_evidence(claim: str, sentences: Sequence[str], word_budget: int = EVIDENCE_WORDS) -> str:
    return " ".join(most_relevant(claim, [readable(sentence) for sentence in sentences], word_budget))


def corrector_input(claim: str, evidence: str) -> str:
    return f"corrector: claim: {claim} evidence: {evidence}"


def _mask(claim: str, hidden: Collection[int]) -> str:
    pieces, position, used = [], 0, 0
    for index, match in enumerate(WORD.finditer(claim)):
        if index in hidden:
            pieces += [claim[position : match.start()], f"<extra_id_{used % SENTINELS}>"]
            position, used = match.end(), used + 1
    return "".join([*pieces, claim[position:]])
