"""What encoding and parsing each distinct sentence once saves: `python -m benchmarks.ficver.features DATASET`."""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence

from benchmarks.record import record
from modeling_ficver import FicVerConfig, FicVerProcessor
from train_scripts.ficver.data import load_splits
from train_scripts.ficver.presets import PAPER_CONFIGS

Story = Sequence[str]


def cpu_seconds(calls: Sequence[Sequence[Story]], warm: FicVerProcessor) -> float:
    """Each call starts with empty caches. The encoder is loaded already, and that is not counted."""
    total = 0.0
    for stories in calls:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
            os.environ["FICCLAIM_CACHE"] = cache
            processor = FicVerProcessor(warm.config)
            processor.embedder.model = warm.embedder.model
            started = time.process_time()
            processor.prepare(stories)
            total += time.process_time() - started
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--stories", type=int, default=5)
    arguments = parser.parse_args()
    rows = {
        config: [example.sentences for example in load_splits(arguments.dataset, config, arguments.stories, 1)["train"]]
        for config in PAPER_CONFIGS
    }
    everything = [story for stories in rows.values() for story in stories]
    warm = FicVerProcessor(FicVerConfig())
    cpu_seconds([everything], warm)
    alone = {config: cpu_seconds([[story] for story in stories], warm) for config, stories in rows.items()}
    rows["all three"], alone["all three"] = everything, sum(alone.values())
    table = []
    for config, stories in rows.items():
        once, sentences = cpu_seconds([stories], warm), [sentence for story in stories for sentence in story]
        table.append(
            {
                "configs": config,
                "examples": len(stories),
                "sentences": len(sentences),
                "distinct": len(set(sentences)),
                "CPU seconds, per example": round(alone[config], 1),
                "CPU seconds, once": round(once, 2),
                "ratio": round(alone[config] / once, 1),
            }
        )
    record(
        "ficver-features",
        f"python -m benchmarks.ficver.features DATASET --stories {arguments.stories}",
        {"speed": table},
    )


if __name__ == "__main__":
    main()
