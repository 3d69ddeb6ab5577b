"""The size and variety of the bundled stories, and of a bare build: `python -m benchmarks.dataset.bundled`."""

import argparse
import re
from calendar import month_name
from collections import Counter
from statistics import median

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.inputs import add_dataset_argument, bare_build
from benchmarks.record import record
from ficclaim_core.text.tagging import is_common_word
from ficclaim_dataset import read_manifest
from ficclaim_dataset.sources.bundled import bundled_stories
from ficclaim_dataset.tables import Row


def variety() -> list[Row]:
    stories = list(bundled_stories().values())
    texts = [story["text"] for story in stories]
    names = [{name for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}", text) if _is_name(name)} for text in texts]
    counted = {
        **{
            field: Counter(story[field] for story in stories if field in story)
            for field in ("genre", "voice", "period")
        },
        "first three words": Counter(" ".join(text.split()[:3]) for text in texts),
        "names": Counter(name for some in names for name in sorted(some)),
    }
    return [
        {"what": what, "distinct": len(counts), "commonest": value, "its stories": count}
        for what, counts in counted.items()
        for value, count in counts.most_common(1)
    ]


def _is_name(word: str) -> bool:
    return not (
        is_common_word(word) or word.endswith(("day", "days")) or word in ("Mrs", "Christmas", "Easter", *month_name)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_dataset_argument(parser)
    manifest = read_manifest(parser.parse_args().dataset or bare_build())
    texts = [story["text"] for story in bundled_stories().values()]
    vectors = TfidfVectorizer(stop_words="english").fit_transform(texts)
    lengths = [len(text.split()) for text in texts]
    sizes = [
        {"config": name, "stories": sum(part["stories"] for part in config["splits"].values())}
        | {f"{split} rows": part["rows"] for split, part in config["splits"].items()}
        | {"test errors": config["splits"]["test"]["errors"]}
        for name, config in manifest["configs"].items()
    ]
    stories = {
        "stories": len(texts),
        "words: fewest, median, most": f"{min(lengths)}, {median(lengths):.0f}, {max(lengths)}",
        "TF-IDF cosine of the two most alike": round(float(np.triu((vectors @ vectors.T).toarray(), 1).max()), 2),
    }
    tables = {"sizes": sizes, "stories": [stories], "variety": variety()}
    record("dataset_default", "python -m benchmarks.dataset.bundled", tables, manifest=manifest)


if __name__ == "__main__":
    main()
