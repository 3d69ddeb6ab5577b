"""`--source` on StorySumm: each sentence of a summary is checked against its story. Validation chooses the bar."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.claims.common import large_model, parser_for
from benchmarks.claims.data import claims_file
from benchmarks.record import Rows, record
from evigenerate.checker import ClaimChecker, ClaimResult
from evigenerate.data.claims import REFUTES, SUPPORTS, UNCERTAIN, Claim
from evigenerate.verification.retrieval import FOR_AN_LLM, RetrievalConfig, Retriever
from evigenerate.verification.verifiers import LLMVerifier, ModelVerifier, Verifier
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.models.nli import NLIScorer
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json_lines

BARS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.93, 0.95, 0.97)

Story = list[tuple[bool, ClaimResult]]
"""For each sentence of a story's summaries, whether people found it faithful, and our result."""


def check(data: Path | None, split: str, verifier: Verifier, config: RetrievalConfig, binary: bool) -> list[Story]:
    marked: dict[str, list[tuple[int, str]]] = {}
    for row in read_json_lines(claims_file(data, "storysumm")):
        if row["split"] == split:
            marked.setdefault(row["story"], []).extend(zip(row["errors"], row["summary"], strict=True))
    embedder, stories = Embedder(), []
    for text, sentences in marked.items():
        retriever = Retriever([document_from_text(text)], config, embedder)
        checker = ClaimChecker(verifier, retriever=retriever, binary=binary, explain=False)
        results = checker.check([Claim(sentence) for _, sentence in sentences])
        stories.append([(bool(mark), result) for (mark, _), result in zip(sentences, results, strict=True)])
    return stories


def balanced_accuracy(stories: list[Story]) -> float:
    right = [(faithful, (result.verdict == SUPPORTS) == faithful) for each in stories for faithful, result in each]
    return float(np.mean([np.mean([ok for faithful, ok in right if faithful == side]) for side in (True, False)]))


def summary(split: str, stories: list[Story]) -> dict[str, Any]:
    draws = np.random.default_rng(0).integers(len(stories), size=(1000, len(stories)))
    low, high = np.nanpercentile([balanced_accuracy([stories[n] for n in draw]) for draw in draws], [2.5, 97.5])
    return {
        "split": split,
        "stories": len(stories),
        "sentences": sum(map(len, stories)),
        "balanced accuracy": f"{balanced_accuracy(stories):.2f} ({low:.2f} to {high:.2f})",
        "one label for all": 0.5,
    }


def verdict_counts(stories: list[Story]) -> Rows:
    counts = Counter((faithful, result.verdict) for story in stories for faithful, result in story)
    return [
        {"summary sentences": name, **{each: counts[faithful, each] for each in (SUPPORTS, UNCERTAIN, REFUTES)}}
        for faithful, name in ((True, "faithful"), (False, "unfaithful"))
    ]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--url", help="measure this server's model `large`, as with --verifier llm")
    arguments = parser.parse_args()
    data, command, rows = arguments.data, "python -m benchmarks.claims.sources", []
    verifier: Verifier
    if arguments.url:
        name, command = "evigenerate_sources_llm", f"{command} --url URL"
        verifier, config = LLMVerifier(large_model(arguments.url)), FOR_AN_LLM
    else:
        name, verifier = "evigenerate_sources", ModelVerifier(NLIScorer())
        by_bar = {bar: check(data, "val", verifier, RetrievalConfig(support_bar=bar), binary=True) for bar in BARS}
        config = RetrievalConfig(support_bar=max(BARS, key=lambda bar: balanced_accuracy(by_bar[bar])))
        print(f"Validation chooses a support_bar of {config.support_bar}. It is now {RetrievalConfig().support_bar}.")
        rows.append(summary("validation", by_bar[config.support_bar]))
    rows.append(summary("test", check(data, "test", verifier, config, binary=True)))
    verdicts = verdict_counts(check(data, "test", verifier, config, binary=False))
    record(name, command, {"summary": rows, "verdicts": verdicts}, support_bar=config.support_bar)


if __name__ == "__main__":
    main()
