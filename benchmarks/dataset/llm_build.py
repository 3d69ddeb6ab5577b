"""Reddit's test stories, negated by an LLM and graded beside the rules.

    python -m benchmarks.dataset.llm_build --llm MODEL --base-url URL --judge MODEL=URL

It also scores the shipped `one_error` model, which has learned from the rules' negations alone.
"""

import argparse
import random
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.dataset.negators import grade, graded_row, named_llm
from benchmarks.ficver.shipped import score_rows, write_test_posts
from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.llm import LLM
from ficclaim_dataset import Recipe, build, read_manifest
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.negators import Rejection, open_negator
from ficclaim_dataset.tables import Row
from modeling_ficver import pretrained
from modeling_ficver.inference import load_detector
from train_scripts.ficver import data, metrics
from train_scripts.ficver.references import regex_figures

CONFIG, STORIES, DRAWS, GRADED = "one_error", 100, 4, 100


def graded(judge: LLM, llm: str, rows: list[Row]) -> list[Row]:
    """A sample of the LLM's accepted negations, and the rules' of the same sentences."""
    errors = {row["original_sentences"][i]: row["sentences"][i] for row in rows for i in row["error_indices"]}
    sample = random.Random(0).sample(sorted(errors), GRADED)
    made: dict[str, list[tuple[str, str | Rejection]]] = {
        llm: [(old, errors[old]) for old in sample],
        "rules": list(zip(sample, open_negator(Recipe())(sample), strict=True)),
    }
    grades = grade(judge, {(old, new) for some in made.values() for old, new in some if not isinstance(new, Rejection)})
    return [graded_row(name, some, grades) for name, some in made.items()]


def described(name: str, dataset: str) -> Row:
    model, test = load_detector(pretrained(CONFIG)), data.examples_of(open_split(dataset, CONFIG, "test"))
    scores = score_rows(model, [example.sentences for example in test])
    outcomes = read_manifest(dataset)["configs"][CONFIG]["edits"]
    return {
        "negator": name,
        "stories": len({example.story_id for example in test}),
        "rows": len(test),
        "sentences tried": ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()),
        "shipped FicVer's F1": f"{metrics.f1_score(test, scores, model.config.threshold):.3f}",
        "regex's F1": f"{regex_figures(test)['f1']:.3f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--llm", required=True, metavar="MODEL")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--judge", type=named_llm, required=True, metavar="MODEL=URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        posts = write_test_posts(data_folder(options.data, "reddit") / "stories", None, Path(scratch))
        by_rules = Recipe(stories=[posts], max_stories=STORIES, draws=DRAWS)
        by_llm = replace(by_rules, negator="llm", llm=options.llm, base_url=options.base_url)
        build(by_llm, llm_dataset := f"{scratch}/llm", [CONFIG])
        build(by_rules, rules_dataset := f"{scratch}/rules", [CONFIG])
        tables = {
            "built": [described(options.llm, llm_dataset), described("rules", rules_dataset)],
            "graded": graded(options.judge, options.llm, open_split(llm_dataset, CONFIG, "test").to_list()),
        }
    command = "python -m benchmarks.dataset.llm_build --llm MODEL --base-url URL --judge MODEL=URL"
    record("llm_build", command, tables, judge=options.judge.model)


if __name__ == "__main__":
    main()
