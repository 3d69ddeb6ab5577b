"""Is the next-best sentence an error's evidence, as the paper suggests? `python -m benchmarks.ficver.evidence`"""

import argparse
from collections.abc import Sequence

import numpy as np

from benchmarks.inputs import add_dataset_argument, bare_build
from benchmarks.record import record
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.tables import Row
from modeling_ficver import FicVerProcessor, pretrained
from modeling_ficver.inference import find_evidence, load_detector, score_story
from modeling_ficver.windows import Scores


def next_best(scores: Scores, error: int) -> int:
    return next(index for index in np.argsort(-scores.probabilities).tolist() if index != error)


def shares(question: str, outcomes: Sequence[tuple[bool, float]]) -> Row:
    """Each outcome comes with the chance of it for a sentence drawn at random."""
    found, chance = np.mean(outcomes, axis=0)
    return {"how often": question, "errors": len(outcomes), "share": f"{found:.0%}", "by chance": f"{chance:.0%}"}


def measure(model_name: str, dataset: str) -> list[Row]:
    model = load_detector(model_name)
    processor = FicVerProcessor(model.config)
    unmoved, by_score, by_search = [], [], []
    for row in open_split(dataset, "one_error", "test"):
        edited, sound = (score_story(model, processor, row[text]) for text in ("sentences", "original_sentences"))
        [error] = row["error_indices"]
        unmoved.append((next_best(edited, error) == next_best(sound, error), 1 / (len(row["sentences"]) - 1)))
    for row in open_split(dataset, "grounded", "test"):
        scores = score_story(model, processor, row["sentences"])
        searched = find_evidence(processor, row["sentences"], scores, row["error_indices"])
        for error, evidence in zip(row["error_indices"], row["evidence_indices"], strict=True):
            chance = len(evidence) / (len(row["sentences"]) - 1)
            by_score.append((next_best(scores, error) in evidence, chance))
            by_search.append((searched[error] in evidence, chance))
    return [
        shares("`one_error`: the next-best sentence is the same with the error taken out", unmoved),
        shares("`grounded`: the next-best sentence is the evidence", by_score),
        shares("`grounded`: the pipeline's search finds the evidence", by_search),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_dataset_argument(parser)
    parser.add_argument("--model", default=pretrained("one_error"), metavar="DIR", help="(default: the shipped one)")
    options = parser.parse_args()
    rows = measure(options.model, options.dataset or bare_build())
    record("ficver-evidence", "python -m benchmarks.ficver.evidence", {"next": rows})


if __name__ == "__main__":
    main()
