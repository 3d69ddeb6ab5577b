"""`--source` on StorySumm: each sentence of a summary is checked against its story. Validation chooses the bar."""

from collections import Counter
from typing import Any

import numpy as np

from benchmarks.claims.common import claims_file, parser_for
from benchmarks.record import record
from evigenerate.checker import ClaimChecker, ClaimResult
from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN, Claim
from evigenerate.verification.retrieval import RetrievalConfig, Retriever
from evigenerate.verification.verifiers import ModelVerifier
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.models.nli import NLIScorer
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json_lines

BARS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.93, 0.95, 0.97)

Story = list[tuple[bool, ClaimResult]]
"""For each sentence of a story's summaries, whether people found it faithful, and our result."""


def balanced_accuracy(stories: list[Story], bar: float) -> float:
    right = [(faithful, ((result.confidence or 0) > bar) == faithful) for each in stories for faithful, result in each]
    return float(np.mean([np.mean([ok for faithful, ok in right if faithful == side]) for side in (True, False)]))


def row_of(split: str, stories: list[Story], bar: float) -> dict[str, Any]:
    draws = np.random.default_rng(0).integers(len(stories), size=(1000, len(stories)))
    low, high = np.nanpercentile([balanced_accuracy([stories[n] for n in draw], bar) for draw in draws], [2.5, 97.5])
    return {
        "split": split,
        "stories": len(stories),
        "sentences": sum(map(len, stories)),
        "balanced accuracy": f"{balanced_accuracy(stories, bar):.2f} ({low:.2f} to {high:.2f})",
        "one label for all": 0.5,
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--stories", type=int, help="the first so many are checked without --binary too (default: all)")
    arguments = parser.parse_args()
    rows = list(read_json_lines(claims_file(arguments.data, "storysumm")))
    verifier, embedder = ModelVerifier(NLIScorer()), Embedder()

    def check(split: str, binary: bool, count: int | None = None) -> list[Story]:
        stories = []
        for text in list(dict.fromkeys(row["story"] for row in rows if row["split"] == split))[:count]:
            marked = [
                p for row in rows if row["story"] == text for p in zip(row["errors"], row["summary"], strict=True)
            ]
            # With no bar every claim is supported, and its confidence is the probability that a bar would meet.
            retriever = Retriever([document_from_text(text)], RetrievalConfig(support_bar=-1), embedder)
            checker = ClaimChecker(verifier, retriever=retriever, binary=binary, explain=False)
            results = checker.check([Claim(sentence) for _, sentence in marked])
            stories.append([(bool(mark), result) for (mark, _), result in zip(marked, results, strict=True)])
        return stories

    validation = check("val", binary=True)
    bar = max(BARS, key=lambda bar: balanced_accuracy(validation, bar))
    print(f"Validation chooses a support_bar of {bar}. It is now {RetrievalConfig().support_bar}.", flush=True)
    summary = [row_of("validation", validation, bar), row_of("test", check("test", binary=True), bar)]
    print(summary, flush=True)
    hedged = check("test", binary=False, count=arguments.stories)
    counts = Counter((faithful, result.verdict) for story in hedged for faithful, result in story)
    verdicts = [
        {
            "summary sentences": name,
            **{verdict: counts[faithful, verdict] for verdict in (SUPPORTS, UNCERTAIN, REFUTES)},
        }
        for faithful, name in ((True, "faithful"), (False, "unfaithful"))
    ]
    command = "python -m benchmarks.claims.sources DATA" + f" --stories {arguments.stories}" * bool(arguments.stories)
    record("evigenerate_sources", command, {"summary": summary, "verdicts": verdicts}, support_bar=bar)


if __name__ == "__main__":
    main()
