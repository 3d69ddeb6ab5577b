"""The default engine's speed and memory on whole novels, as ratios within one run. Needs a POSIX system.

    python -m benchmarks.engine.speed

Times are CPU seconds of the whole `plotcheck` command, from an empty cache, so other jobs matter little.
The runs with AVX2 alone stand for most laptops: the maths libraries are told to use nothing newer.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.models.embedding import Embedder, nearest
from ficclaim_core.models.nli import DEFAULT_NLI
from ficclaim_core.readers import read_document
from ficclaim_core.storage.files import read_text, write_text

PLAIN_NEIGHBOURS = 5
PLAIN_SAMPLE = 40
AVX2 = dict.fromkeys(("ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS"), "AVX2") | {"ATEN_CPU_CAPABILITY": "avx2"}
SAMPLE_CHARACTERS = 60_000


class TimedRun(NamedTuple):
    words: int
    seconds: float
    gigabytes: float

    def row(self, name: str) -> dict[str, Any]:
        figures = {"words": self.words, "CPU seconds": round(self.seconds), "peak GB": round(self.gigabytes, 2)}
        return {"run": name, **figures}


def run_plotcheck(book: Path, cache: Path, **variables: str) -> TimedRun:
    output = cache / "findings.jsonl"
    command = [sys.executable, "-m", "plotcheck", str(book), "--output", str(output), "--local"]
    process = subprocess.Popen(command, env=os.environ | {"FICCLAIM_CACHE": str(cache)} | variables)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"plotcheck failed on {book}")
    gigabytes = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return TimedRun(len(read_text(book).split()), usage.ru_utime + usage.ru_stime, gigabytes)


def plain_seconds(book: Path) -> float:
    """A base NLI model in float32 on each sentence and its five nearest, timed on a sample and scaled to the book."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    texts = [sentence.text for sentence in read_document(book).sentences]
    vectors = Embedder().embed(texts)
    sample = random.Random(0).sample(range(len(texts)), PLAIN_SAMPLE)
    neighbours = nearest(vectors[sample], vectors, PLAIN_NEIGHBOURS + 1)[:, 1:]
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_NLI)
    model = AutoModelForSequenceClassification.from_pretrained(DEFAULT_NLI, dtype=torch.float32)
    began = time.process_time()
    with torch.inference_mode():
        for index, others in zip(sample, neighbours, strict=True):
            model(**tokenizer([(texts[other], texts[index]) for other in others], padding=True, return_tensors="pt"))
    return (time.process_time() - began) * len(texts) / PLAIN_SAMPLE


def with_one_paragraph_edited(text: str) -> str:
    paragraphs = text.split("\n\n")
    middle = len(paragraphs) // 2
    paragraphs[middle] = f"It had rained since breakfast. {paragraphs[middle]} Her two brothers were still in Bath."
    return "\n\n".join(paragraphs)


def measure(novels: Path, scratch: Path) -> None:
    book, edited = novels / "pride-and-prejudice.txt", scratch / "edited.txt"
    write_text(edited, with_one_paragraph_edited(read_text(book)))
    first, again = run_plotcheck(book, scratch / "one"), run_plotcheck(edited, scratch / "one")
    plain = plain_seconds(book)
    runs = [
        {
            "run": "the plain way, Pride and Prejudice (scaled from a sample)",
            "words": first.words,
            "CPU seconds": round(plain),
        },
        first.row("Pride and Prejudice"),
        again.row("again, after editing one paragraph"),
    ]
    ratios = {
        "speed against the plain way": round(plain / first.seconds, 1),
        "re-check against the first check (%)": round(100 * again.seconds / first.seconds, 1),
    }
    sample = scratch / "sample.txt"
    write_text(sample, read_text(book)[:SAMPLE_CHARACTERS])
    runs.append(run_plotcheck(sample, scratch / "sample").row("its first chapters"))
    for dtype in ("int8", "float32"):
        run = run_plotcheck(sample, scratch / dtype, FICCLAIM_DTYPE=dtype, **AVX2)
        runs.append(run.row(f"the same with AVX2 alone, in {dtype}"))
    # The longer book takes most of the time, so a run that is stopped there keeps the rest.
    _record(runs, ratios)
    long = run_plotcheck(novels / "war-and-peace.txt", scratch / "two")
    per_word = round(long.seconds / long.words / (first.seconds / first.words), 2)
    _record([*runs, long.row("War and Peace")], ratios | {"time per word, War and Peace against the other": per_word})


def _record(runs: list[dict[str, Any]], ratios: dict[str, float]) -> None:
    record("local-speed", "python -m benchmarks.engine.speed", {"runs": runs, "ratios": [ratios]})
    print(*runs, ratios, sep="\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    with tempfile.TemporaryDirectory() as folder:
        measure(data_folder(parser.parse_args().data, "books") / "novels", Path(folder))
