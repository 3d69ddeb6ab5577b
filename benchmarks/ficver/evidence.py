"""Is the next-best sentence an error's evidence, as the paper suggests? `python -m benchmarks.ficver.evidence`"""

import argparse

import numpy as np

from benchmarks.ficver.shipped import score_rows
from benchmarks.inputs import add_dataset_argument, bare_build
from benchmarks.record import record
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.tables import Row
from modeling_ficver import FicVerProcessor, pretrained
from modeling_ficver.inference import find_evidence, load_detector
from modeling_ficver.windows import Scores


def next_best(scores: Scores, error: int) -> int:
    return next(index for index in np.argsort(-scores.probabilities).tolist() if index != error)


def measure(model_name: str, one_error: list[Row], grounded: list[Row]) -> dict[str, list[bool]]:
    """For each question, its answer at each error."""
    model = load_detector(model_name)
    processor = FicVerProcessor(model.config)
    edited, sound = (
        score_rows(model, [row[text] for row in one_error]) for text in ("sentences", "original_sentences")
    )
    unmoved = [
        next_best(with_error, error) == next_best(without, error)
        for row, with_error, without in zip(one_error, edited, sound, strict=True)
        for error in row["error_indices"]
    ]
    by_score, by_search = [], []
    for row, scores in zip(grounded, score_rows(model, [row["sentences"] for row in grounded]), strict=True):
        searched = find_evidence(processor, row["sentences"], scores, row["error_indices"])
        for error, evidence in zip(row["error_indices"], row["evidence_indices"], strict=True):
            by_score.append(next_best(scores, error) in evidence)
            by_search.append(searched[error] in evidence)
    return {
        "`one_error`: the next-best sentence is the same with the error taken out": unmoved,
        "`grounded`: the next-best sentence is the evidence": by_score,
        "`grounded`: the pipeline's search finds the evidence": by_search,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_dataset_argument(parser)
    parser.add_argument("--model", default=pretrained("one_error"), metavar="DIR", help="(default: the shipped one)")
    parser.add_argument("--paper", metavar="DIR", help="also a trained model of the paper's architecture")
    options = parser.parse_args()
    dataset = options.dataset or bare_build()
    one_error, grounded = (open_split(dataset, config, "test").to_list() for config in ("one_error", "grounded"))
    models = {"the paper's architecture": options.paper, "shipped FicVer": options.model}
    answers = {heading: measure(name, one_error, grounded) for heading, name in models.items() if name}
    any_one = [1 / (len(row["sentences"]) - 1) for row in one_error]
    cited = [len(cited) / (len(row["sentences"]) - 1) for row in grounded for cited in row["evidence_indices"]]
    rows = [
        {"how often": question, "errors": len(chances)}
        | {heading: f"{np.mean(found[question]):.0%}" for heading, found in answers.items()}
        | {"by chance": f"{np.mean(chances):.0%}"}
        for question, chances in zip(answers["shipped FicVer"], (any_one, cited, cited), strict=True)
    ]
    record(
        "ficver-evidence", "python -m benchmarks.ficver.evidence" + " --paper DIR" * bool(options.paper), {"next": rows}
    )


if __name__ == "__main__":
    main()
