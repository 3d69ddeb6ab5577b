"""Scores an engine on planted continuity errors, at its default threshold and along the whole curve.

python -m benchmarks.engine.planted --name planted-local-stories
python -m benchmarks.engine.planted --name planted-local-novel --cases novel
"""

import argparse
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engine.planted_cases import PlantedStory, load_planted
from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import ROOT, record
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.progress import progress
from ficclaim_core.readers import document_from_text
from ficclaim_core.terminal import run_command
from plotcheck import Finding
from plotcheck.engine_choice import choose_engine
from plotcheck.findings import KINDS

VERSIONS = ("broken", "sound")
THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
BASELINE_WORDS_PER_FINDING = 1000

Checked = list[tuple[PlantedStory, list[Finding], list[Finding]]]


def most_similar_pairs(text: str, embedder: Embedder) -> list[Finding]:
    """The trivial baseline: the two sentences most alike, once for every thousand words."""
    sentences = document_from_text(text).sentences
    vectors = embedder.embed([sentence.text for sentence in sentences])
    similarity = np.tril(vectors @ vectors.T, k=-1)
    count = max(1, len(text.split()) // BASELINE_WORDS_PER_FINDING)
    return [
        Finding("other", 1.0, "", None, sentences[later].span, (sentences[similarity[later].argmax()].span,))
        for later in np.argsort(-similarity.max(axis=1))[:count]
    ]


def tally(checked: Checked, threshold: float) -> Counter[str]:
    total: Counter[str] = Counter()
    for story, *versions in checked:
        total.update(story.tally(*([f for f in findings if f.confidence >= threshold] for findings in versions)))
    return total


def figures(counts: Counter[str]) -> dict[str, Any]:
    return {
        "errors": counts["cases"],
        "caught, with evidence (%)": round(100 * counts["caught"] / counts["cases"], 1),
        "harmless twins flagged (%)": round(100 * counts["twins"] / counts["cases"], 1),
        "false alarms per 10,000 words": round(1e4 * counts["false_alarms"] / counts["words"], 2),
    }


def plot(curve: list[dict[str, Any]], default: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    x, y = "false alarms per 10,000 words", "caught, with evidence (%)"
    figure = Figure(figsize=(5, 3.2), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.plot([row[x] for row in curve], [row[y] for row in curve], marker=".")
    axes.plot(default[x], default[y], "o", color="crimson", label="default threshold")
    axes.set_xscale("symlog", linthresh=1)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel=x, ylabel=y, ylim=(0, 102), xlim=(-0.05, None))
    axes.grid(alpha=0.3)
    axes.legend()
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path)


def measure(options: argparse.Namespace) -> None:
    data = data_folder(options.data, "public-domain", "public-domain-long", "reddit", "books")
    stories = load_planted(data, data / "planted" / f"{options.cases}.jsonl")[: options.limit]
    engine, embedder = choose_engine(options.model, llm_from_arguments(options)), Embedder()
    checked: Checked = []
    baseline: Checked = []
    skipped = 0
    for story in progress(stories, "Stories"):
        broken, sound = (engine.check(document_from_text(story.text(version)).sentences) for version in VERSIONS)
        skipped += len(broken.skipped) + len(sound.skipped)
        checked.append((story, broken.findings, sound.findings))
        alike = [most_similar_pairs(story.text(version), embedder) for version in VERSIONS]
        baseline.append((story, alike[0], alike[1]))

    counts = tally(checked, engine.default_min_confidence)
    curve = [{"--min-confidence": threshold, **figures(tally(checked, threshold))} for threshold in THRESHOLDS]
    tables = {
        "default": [
            {"method": "plotcheck, default threshold", **figures(counts)},
            {"method": "trivial: the most similar sentences", **figures(tally(baseline, 0))},
        ],
        "kinds": [
            {
                kind: f"{counts[f'caught {kind}']} of {counts[f'cases {kind}']}"
                for kind in KINDS
                if counts[f"cases {kind}"]
            }
        ],
        "curve": curve,
    }
    given = {"cases": options.cases, "limit": options.limit, "model": options.model, "llm": options.llm}
    flags = " ".join(f"--{name} {value}" for name, value in given.items() if value)
    command = f"python -m benchmarks.engine.planted --name {options.name} {flags}"
    details = {"threshold": engine.default_min_confidence, "words": counts["words"], "skipped": skipped}
    record(options.name, command, tables, **details)
    plot(curve, figures(counts), ROOT / "docs" / "images" / f"{options.name}.png")
    print(*tables["default"], details, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--name", required=True, help="of the results file and the plot")
    parser.add_argument("--cases", choices=("stories", "novel"), default="stories")
    parser.add_argument("--limit", type=int, help="only the first N stories")
    parser.add_argument("--model", help="a trained FicVer, in place of the default engine")
    add_llm_arguments(parser)
    raise SystemExit(run_command("planted", lambda: measure(parser.parse_args())))
