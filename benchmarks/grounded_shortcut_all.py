"""A harder try at the published edition's shortcut: python -m benchmarks.grounded_shortcut_all DATA

The edition's train split is small, so here the classifiers learn from both versions of every committed train edit.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.grounded_shortcut import SETTINGS, Example, edited_sentences, fine_tuned, with_interval, word_model
from benchmarks.record import record
from ficclaim_core.document import plain
from ficclaim_core.files import read_json_lines
from ficclaim_dataset import Recipe, build
from ficclaim_dataset.grounded.published import EDITION


def both_versions(stories: Path) -> list[Example]:
    files = ("public_domain.jsonl.gz", "public_domain_long.jsonl.gz")
    texts = {row["id"]: row["text"] for name in files for row in read_json_lines(stories / name)}
    examples = []
    for item in read_json_lines(EDITION.with_name("public_domain.jsonl")):
        if item["split"] == "train":
            text, (start, end), (first, last) = texts[item["story_id"]], item["passage"], item["edit"]
            for label, version in enumerate(("sound", "broken")):
                examples.append((plain(text[start:first] + item[version] + text[last:end]), label))
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stories/")
    stories = parser.parse_args().data / "stories"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "dataset"
        build(Recipe(stories=[stories / "public_domain.jsonl.gz"], grounded="published"), folder, ["grounded"])
        examples = {split: edited_sentences(folder, split) for split in ("validation", "test")}
        examples["train"] = both_versions(stories)
        minilm = fine_tuned(examples, Path(scratch), replace(SETTINGS, epochs=1, batch_size=32))
    row = {
        "training sentences": len(examples["train"]),
        "fine-tuned MiniLM": with_interval(examples["test"], minilm),
        "words, logistic regression": with_interval(examples["test"], word_model(examples["train"])),
    }
    record("grounded_shortcut_all", "python -m benchmarks.grounded_shortcut_all DATA", {"blind": [row]})


if __name__ == "__main__":
    main()
