"""The shipped FicVers on a bare build's test split and on Reddit stories: `python -m benchmarks.ficver.shipped`."""

import argparse
import json
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from benchmarks.inputs import add_data_argument, add_dataset_argument, bare_build, data_folder
from benchmarks.record import record
from ficclaim_core.storage.files import read_json, read_json_lines, write_json, write_text
from ficclaim_core.text.tagging import tag_sentence
from ficclaim_dataset import Recipe, build
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.tables import Row
from modeling_ficver import PRETRAINED, FicVerProcessor
from modeling_ficver.inference import load_detector, score_batch
from modeling_ficver.modeling_detector import Detector
from modeling_ficver.ngrams import ngram_ids
from modeling_ficver.windows import Scores
from train_scripts.ficver import data, metrics
from train_scripts.ficver.references import TfidfBaseline, regex_figures

BATCH = 20


def take_weights(runs: Path) -> None:
    """The code stays behind, since the package holds it."""
    for config, folder in PRETRAINED.items():
        settings = read_json(runs / config / "config.json")
        write_json(folder / "config.json", {name: value for name, value in settings.items() if name != "auto_map"})
        for name in ("model.safetensors", "results.json", "stories.json"):
            shutil.copyfile(runs / config / name, folder / name)


def write_test_posts(stories: Path, count: int | None, scratch: Path) -> Path:
    posts = [post for post in read_json_lines(stories / "reddit.jsonl.gz") if post["split"] == "test"][:count]
    write_text(scratch / "reddit.jsonl", "".join(json.dumps(post) + "\n" for post in posts))
    return scratch / "reddit.jsonl"


def build_reddit(stories: Path, count: int, scratch: Path) -> str:
    build(Recipe(stories=[write_test_posts(stories, count, scratch)], draws=2), scratch / "reddit", list(PRETRAINED))
    return str(scratch / "reddit")


@cache
def ngrams(sentence: str, buckets: int) -> list[int]:
    return ngram_ids(tag_sentence(sentence), buckets)


def score_rows(model: Detector, stories: Sequence[Sequence[str]]) -> list[Scores]:
    processor = FicVerProcessor(model.config)
    with closing(processor.reader):
        # A built story fits in one window.
        windows = [window for [window] in processor.prepare(stories)]
    batches = (processor.collate(windows[first : first + BATCH]) for first in range(0, len(windows), BATCH))
    return [scored for batch in batches for scored in score_batch(model, batch)]


def measure(config: str, dataset: str, reddit: str) -> list[Row]:
    model, splits = load_detector(PRETRAINED[config]), data.load_splits(dataset, config)
    threshold = model.config.threshold
    tfidf = TfidfBaseline(splits["train"], splits["validation"])
    blind = TfidfBaseline(splits["train"], splits["validation"], partial(ngrams, buckets=model.config.ngram_buckets))
    rows = []
    for name, test in (("bundled", splits["test"]), ("Reddit", data.examples_of(open_split(reddit, config, "test")))):
        scores = score_rows(model, [example.sentences for example in test])
        low, high = metrics.f1_interval(test, scores, threshold)
        rows.append(
            {
                "config": config,
                "test stories": f"{len({example.story_id for example in test})} {name}",
                "FicVer": f"{metrics.f1_score(test, scores, threshold):.3f}",
                "95% over stories": f"{low:.2f} to {high:.2f}",
                "story-blind, FicVer's n-grams": f"{blind.figures(test)['f1']:.3f}",
                "story-blind, TF-IDF": f"{tfidf.figures(test)['f1']:.3f}",
                '"not" regex': f"{regex_figures(test)['f1']:.3f}",
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    add_dataset_argument(parser)
    parser.add_argument("--reddit_stories", type=int, default=100, metavar="N", help="the first N of the test split")
    parser.add_argument("--take", type=Path, metavar="RUNS", help="first make RUNS/CONFIG the shipped weights")
    options = parser.parse_args()
    if options.take:
        take_weights(options.take)
    dataset = options.dataset or bare_build()
    with tempfile.TemporaryDirectory() as scratch:
        reddit = build_reddit(data_folder(options.data, "reddit") / "stories", options.reddit_stories, Path(scratch))
        rows = [row for config in PRETRAINED for row in measure(config, dataset, reddit)]
    record("ficver-shipped", "python -m benchmarks.ficver.shipped", {"f1": rows})


if __name__ == "__main__":
    main()
