"""Scores the default engine on natural slips: at its threshold, along the curve, and without each of its parts.

python -m benchmarks.engine.slips          four books that are kept for measuring
python -m benchmarks.engine.slips --own    the test split of the novellas that it learned from
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from typing import Any

from benchmarks.engine.planted import THRESHOLDS, most_similar_pairs, plot
from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.llm.books import Book, KnownSlip, load_books
from benchmarks.record import RESULTS, ROOT, record
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.progress import progress
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json
from ficclaim_core.terminal import run_command
from ficclaim_core.text.story import Story
from modeling_ficver.book.configuration import DETAIL, NAME, RULE, SENTENCE, SURE_NAME
from plotcheck import Finding
from plotcheck.local import LocalEngine
from plotcheck.local.grouping import to_findings
from plotcheck.local.rules import find_clashes
from train_scripts.engine.novellas import load_novellas

PARTS = {"names": {NAME, SURE_NAME}, "details": {DETAIL}, "whole sentences": {SENTENCE}, "rules": {RULE}}


def own_books() -> list[Book]:
    """One draft of each test novella, with a third of its marked facts and four of its names wrong."""
    drafts = (next(novella.drafts(3, 4)) for novella in load_novellas("test"))
    return [
        Book(
            draft.id,
            draft.text,
            [
                KnownSlip(
                    [draft.moved(change[:2]) for change in slip.changes],
                    list(map(draft.moved, slip.evidence)),
                    kind=slip.kind,
                )
                for slip in draft.slips
            ],
        )
        for draft in drafts
    ]


def tally(books: Sequence[Book], findings: Sequence[list[Finding]], threshold: float) -> Counter[str]:
    counts = Counter[str]()
    for book, found in zip(books, findings, strict=True):
        shown = [finding for finding in found if finding.confidence >= threshold]
        for slip in book.slips:
            is_caught = any(map(slip.is_caught_by, shown))
            counts.update({"slips": 1, slip.kind: 1, "caught": is_caught, f"caught {slip.kind}": is_caught})
        counts["alarms"] += sum(not any(slip.is_caught_by(finding) for slip in book.slips) for finding in shown)
        counts["words"] += len(book.text.split())
    return counts


def false_alarms(counts: Counter[str]) -> dict[str, float]:
    return {"false alarms per 10,000 words": round(1e4 * counts["alarms"] / counts["words"], 2)}


def figures(counts: Counter[str]) -> dict[str, Any]:
    return {
        "slips": counts["slips"],
        "caught, with evidence (%)": round(100 * counts["caught"] / counts["slips"], 1),
        "names caught (%)": round(100 * counts["caught name"] / counts["name"], 1),
        **false_alarms(counts),
    }


def headline(books: Sequence[Book], default: Counter[str], trivial: Counter[str]) -> list[dict[str, Any]]:
    """The README's table, with the LLM engine's recorded run on the same books."""
    names, large = {book.name for book in books}, Counter[str]()
    for run in read_json(RESULTS / "llm-16k-window.json")["runs"]:
        if run["text"] in names:
            large.update({key: run[key] for key in ("slips", "caught", "words")}, alarms=len(run["other_findings"]))
    methods = {
        "the default engine, on your CPU": default,
        "`--llm`: a large model, through a file relay": large,
        "trivial: the most similar sentences": trivial,
    }
    return [
        {"method": method, "slips caught": f"{counts['caught']} of {counts['slips']}", **false_alarms(counts)}
        for method, counts in methods.items()
    ]


def measure(options: argparse.Namespace) -> None:
    data = None if options.own else data_folder(options.data, "public-domain-long")
    books, engine, embedder = load_books(data, "slips") if data else own_books(), LocalEngine(), Embedder()
    stories = [Story(document_from_text(book.text).sentences) for book in books]
    checked = [(story, engine.model(story), find_clashes(story)) for story in progress(stories, "Books")]
    threshold, rules = engine.default_min_confidence, engine.model.config.probability(RULE, {}, 1)

    def without(sources: set[str]) -> list[list[Finding]]:
        return [
            to_findings(
                story, [s for s in suspects if s.source not in sources], [] if RULE in sources else clashes, rules
            )
            for story, suspects, clashes in checked
        ]

    found, name = without(set()), "slips-local" if data else "slips-local-own"
    counts = tally(books, found, threshold)
    trivial = tally(books, [most_similar_pairs(book.text, embedder) for book in books], 0)
    kinds = sorted({slip.kind for book in books for slip in book.slips})
    tables = {
        "default": [
            {"method": "plotcheck, default threshold", **figures(counts)},
            {"method": "trivial: the most similar sentences", **figures(trivial)},
        ],
        "kinds": [{kind: f"{counts[f'caught {kind}']} of {counts[kind]}" for kind in kinds}],
        "parts": [{"without": part, **figures(tally(books, without(s), threshold))} for part, s in PARTS.items()],
        "curve": [{"--min-confidence": least, **figures(tally(books, found, least))} for least in THRESHOLDS],
    }
    if data:
        tables["headline"] = headline(books, counts, trivial)
    command = "python -m benchmarks.engine.slips" + " --own" * options.own
    record(name, command, tables, threshold=threshold, words=counts["words"], books=len(books))
    if data:
        plot(tables["curve"], figures(counts), ROOT / "docs" / "images" / f"{name}.png")
    print(*(row for rows in tables.values() for row in rows), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--own", action="store_true", help="score the test novellas")
    raise SystemExit(run_command("slips", lambda: measure(parser.parse_args())))
