"""What EviGenerate's benchmarks share."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.claims.data import claims_file
from benchmarks.inputs import add_data_argument
from benchmarks.record import Rows
from evigenerate.checker import ClaimChecker
from evigenerate.data.claims import LABELS, UNCERTAIN, Claim, balanced_sample, read_labelled_claims
from evigenerate.metrics import correction_metrics, rounded, share_interval, verification_metrics
from ficclaim_core.llm import LLM, open_llm

LARGE_MODEL = "large"


def parser_for(description: str | None, needs_server: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add_data_argument(parser)
    if needs_server:
        parser.add_argument("url", help=f"an OpenAI-compatible server with a model named {LARGE_MODEL!r}")
    return parser


def large_model(url: str) -> LLM:
    return open_llm(LARGE_MODEL, url, concurrency=100, timeout=3600)


def balanced(data: Path | None, name: str, count: int | None, evidence_field: str | None = None) -> list[Claim]:
    return balanced_sample(read_labelled_claims(claims_file(data, name), evidence_field), count)


def interval(outcomes: Sequence[bool]) -> str:
    return f"{fmean(outcomes):.2f} ({share_interval(outcomes)})"


def verdict_figures(labels: Sequence[Any], binary: Sequence[Any], hedged: Sequence[Any]) -> dict[str, Any]:
    """The figures of the verdicts of one run with `--binary` and one without."""
    scores = verification_metrics(labels, binary)
    decided = [verdict == label for label, verdict in zip(labels, hedged, strict=True) if verdict in LABELS]
    figures = {
        "accuracy": scores["accuracy"],
        "F1": scores["f1"],
        f"not {UNCERTAIN}": len(decided) / len(labels),
        "accuracy on those": fmean(decided or [0]),
    }
    return {"claims": len(labels), **rounded(figures)}


def both_ways(checker: ClaimChecker, claims: Sequence[Claim]) -> dict[str, Any]:
    """The second run costs nothing, because the first fills the caches."""
    runs = (replace(checker, binary=binary, explain=False).check(claims) for binary in (True, False))
    return verdict_figures([claim.label for claim in claims], *([result.verdict for result in run] for run in runs))


def correction_rows(claims: Sequence[Claim], outputs: Mapping[str, Sequence[str | None]]) -> Rows:
    """A row for each output, and for two trivial baselines."""
    texts, references = [claim.text for claim in claims], [claim.reference or "" for claim in claims]
    trivial = {"copy the claim": texts, "drop its last word": [text.rsplit(" ", 1)[0] for text in texts]}
    return [
        {
            "output": name,
            "claims": len(claims),
            "changed": sum(new not in (None, old) for old, new in zip(texts, written, strict=True)),
            **rounded(correction_metrics(texts, written, references)),
        }
        for name, written in {**outputs, **trivial}.items()
    ]
