"""plotcheck's default engine on `grounded`, alone and with FicVer: `python -m benchmarks.ficver.grounded_engine OUT`.

OUT is the folder that `benchmarks.ficver.table` filled.
"""

import argparse
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score

from benchmarks.ficver.plan import JUDGES_READER
from benchmarks.record import record
from ficclaim_core.progress import progress
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json_lines
from modeling_ficver.windows import Scores
from plotcheck.engine import Engine
from plotcheck.engine_choice import choose_engine
from train_scripts.ficver import metrics
from train_scripts.ficver.data import Example, load_splits

# What a sentence with no finding counts as, when log-odds are added.
LEAST_CONFIDENCE = 1e-4
MODELS = ("improved-none", "reader", JUDGES_READER)


def engine_scores(engine: Engine, example: Example) -> Scores:
    """Each sentence has the confidence and the first evidence of its surest finding."""
    starts = list(accumulate((len(sentence) + 1 for sentence in example.sentences), initial=0))
    confidence, evidence = np.zeros(len(example.sentences)), np.full(len(example.sentences), -1)
    findings = engine.check(document_from_text(" ".join(example.sentences)).sentences).findings
    for finding in sorted(findings, key=lambda finding: finding.confidence):
        middles = [(span.start + span.end) // 2 for span in (finding.passage, finding.evidence[0])]
        flagged, pointed = np.searchsorted(starts, middles, side="right") - 1
        confidence[flagged], evidence[flagged] = finding.confidence, pointed
    return Scores(confidence, evidence)


def ranking(name: str, examples: list[Example], scores: list[Scores], false_alarms: int) -> dict[str, Any]:
    labels, flat = metrics.flatten(examples, scores)
    bar = np.sort(flat[~labels])[-1 - false_alarms]
    return {
        "system": name,
        f"errors found, at {false_alarms} false alarms": int((flat[labels] > bar).sum()),
        "average precision": f"{average_precision_score(labels, flat):.3f}",
        "errors vs harmless edits, ROC-AUC": f"{metrics.all_figures(examples, scores, 0.5)['edit_roc_auc']:.3f}",
    }


def joined(*scores: Scores) -> Scores:
    return Scores(expit(sum(logit(each.probabilities.clip(LEAST_CONFIDENCE, 1 - LEAST_CONFIDENCE)) for each in scores)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_dir", type=Path)
    folder = parser.parse_args().output_dir
    test = load_splits(str(folder / "datasets" / "grounded"), "grounded")["test"]
    engine = choose_engine(None, None)
    own = [engine_scores(engine, example) for example in progress(test, "Stories")]
    labels, flat = metrics.flatten(test, own)
    false_alarms = int((flat[~labels] >= engine.default_min_confidence).sum())
    rows = [ranking("plotcheck's default engine", test, own, false_alarms)]
    for name in MODELS:
        predictions = read_json_lines(folder / "runs" / "grounded" / name / "seed-0" / "predictions.jsonl")
        alone = [Scores(np.array(row["scores"])) for row in predictions]
        rows.append(ranking(name, test, alone, false_alarms))
        rows.append(ranking(f"the engine and {name}", test, list(map(joined, own, alone)), false_alarms))
    record("grounded_engine", "python -m benchmarks.ficver.grounded_engine OUT", {"test": rows})
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
