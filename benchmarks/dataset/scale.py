"""A build's memory at the paper's size and at ten times that: python -m benchmarks.dataset.scale DATA"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.record import record
from ficclaim_core.storage.files import read_json_lines
from ficclaim_dataset import read_manifest
from ficclaim_dataset.tables import Row

WORDS_PER_STORY = 700
RUNS = ((1_000, 2), (10_000, 2))


def texts(data: Path) -> Iterator[str]:
    """The Reddit stories and then, for want of more, the public-domain ones cut to the same length."""
    yield from (row["text"] for row in read_json_lines(data / "stories" / "reddit.jsonl.gz"))
    for name in ("public_domain.jsonl.gz", "public_domain_long.jsonl.gz"):
        for row in read_json_lines(data / "stories" / name):
            words = row["text"].split(" ")
            for first in range(0, len(words) - WORDS_PER_STORY + 1, WORDS_PER_STORY):
                yield " ".join(words[first : first + WORDS_PER_STORY])


def measure(source: Path, stories: int, workers: int) -> Row:
    out = source.with_name("built")
    options = ["--stories", source, "--max-stories", stories, "--num-proc", workers, "--configs", "five_errors"]
    command = [sys.executable, "-m", "ficclaim_dataset", "build", "--out", out, *options]
    build = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    peak, seconds = 0, {}
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for process in [build, *build.children(recursive=True)]:
                peak = max(peak, process.memory_info().rss)
                seconds[process.pid] = sum(process.cpu_times()[:2])
        time.sleep(0.25)
    if build.returncode:
        raise SystemExit("The build failed.")
    config = read_manifest(out)["configs"]["five_errors"]
    return {
        "stories": sum(split["stories"] for split in config["splits"].values()),
        "rows": sum(split["rows"] for split in config["splits"].values()),
        "--num-proc": workers,
        "largest process, MB": round(peak / 1e6),
        "CPU seconds": round(sum(seconds.values())),
        "of those, in workers": round(sum(seconds.values()) - seconds[build.pid]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stories/")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "stories.jsonl"
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps({"text": text}) + "\n" for text in texts(data))
        table = [measure(source, stories, workers) for stories, workers in RUNS]
    record("dataset_scale", "python -m benchmarks.dataset.scale DATA", {"memory": table})


if __name__ == "__main__":
    main()
