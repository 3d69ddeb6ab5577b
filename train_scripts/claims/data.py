"""The data that the verifier's and the corrector's trainers share."""

import argparse
import random
import zlib
from dataclasses import dataclass
from pathlib import Path

from evigenerate.data.claims import Claim, read_labelled_claims
from ficclaim_core.errors import FicClaimError

VALIDATION_ONE_IN = 10


@dataclass
class ClaimSplits:
    train: list[Claim]
    validation: list[Claim]
    test: list[Claim]


def add_data_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("data")
    group.add_argument(
        "--data", type=Path, required=True, help="a folder from `evigenerate dataset`, or a file of labelled claims"
    )
    group.add_argument("--test_data", type=Path, help="claims to report on (default: the dataset's test split)")
    group.add_argument("--evidence_field", default="evidence", help="in a file of claims (default: evidence)")
    group.add_argument("--max_train", type=int, help="use a seeded sample of this many training examples")
    group.add_argument("--max_eval", type=int, help="and of this many validation and test examples")


def load_splits(arguments: argparse.Namespace, evidence_field: str | None) -> ClaimSplits:
    """A tenth of the training claims is held out to choose the epoch. The test claims choose nothing."""
    if arguments.data.is_dir():
        from evigenerate.data.dataset import load_evidence_dataset

        claims, test = load_evidence_dataset(arguments.data)
    else:
        claims, test = read_labelled_claims(arguments.data, evidence_field), []
    if arguments.test_data:
        test = read_labelled_claims(arguments.test_data, evidence_field)
    # In a trial run of a few claims, some tenths are empty.
    held_out = min(map(tenth_of, claims), default=0)
    train, validation = [c for c in claims if tenth_of(c) != held_out], [c for c in claims if tenth_of(c) == held_out]
    if not train:
        raise FicClaimError(f"{arguments.data}: {len(claims)} claims are too few to hold some out. Give 50 or more.")
    return ClaimSplits(train, validation, test)


def tenth_of(claim: Claim) -> int:
    """Claims made from one evidence sentence are near twins, so they fall on one side."""
    key = claim.evidence[0] if claim.evidence else claim.text
    return zlib.crc32(key.encode()) % VALIDATION_ONE_IN


def sample(claims: list[Claim], count: int | None, seed: int = 0) -> list[Claim]:
    if count is not None and count < 1:
        raise FicClaimError(f"A sample of {count} claims is empty. Give a number above 0.")
    return claims if count is None or count >= len(claims) else random.Random(seed).sample(claims, count)
