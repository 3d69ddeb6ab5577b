"""What EviGenerate's benchmarks share."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from evigenerate.checker import Checker, Result
from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN, Claim, balanced_sample, read_labelled_claims
from evigenerate.metrics import rounded, verification_metrics
from ficclaim_core.llm import LLM, open_llm

LARGE_MODEL = "large"


def parser_for(description: str | None, needs_server: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds claims/")
    if needs_server:
        parser.add_argument("url", help=f"an OpenAI-compatible server with a model named {LARGE_MODEL!r}")
    return parser


def large_model(url: str) -> LLM:
    return open_llm(LARGE_MODEL, url, concurrency=100, timeout=3600)


def claims_file(data: Path, name: str) -> Path:
    return data / "claims" / f"{name}.jsonl.gz"


def balanced(data: Path, name: str, count: int | None, evidence_field: str | None = None) -> list[Claim]:
    return balanced_sample(read_labelled_claims(claims_file(data, name), evidence_field), count)


def verdict_figures(claims: Sequence[Claim], binary: Sequence[Result], hedged: Sequence[Result]) -> dict[str, Any]:
    """The figures of one run with `--binary` and one without."""
    scores = verification_metrics([str(claim.label) for claim in claims], [str(result.verdict) for result in binary])
    decided = [r.verdict == c.label for c, r in zip(claims, hedged, strict=True) if r.verdict in (SUPPORTS, REFUTES)]
    figures = {
        "accuracy": scores["accuracy"],
        "F1": scores["f1"],
        f"not {UNCERTAIN}": len(decided) / len(claims),
        "accuracy on those": fmean(decided or [0]),
    }
    return {"claims": len(claims), **rounded(figures)}


def both_ways(checker: Checker, claims: Sequence[Claim]) -> dict[str, Any]:
    """The second run costs nothing, because the first fills the caches."""
    runs = (replace(checker, binary=binary, explain=False).check(claims) for binary in (True, False))
    return verdict_figures(claims, *runs)
