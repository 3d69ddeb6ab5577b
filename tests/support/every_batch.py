"""Runs every command that shards, on however many ranks it was launched: `-m tests.support.every_batch URL OUT`."""

import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

import evigenerate.cli
import plotcheck.cli
from benchmarks.readers.manuscripts import WRITERS
from tests.support.claim_models import red_ship_llm, ship_rows, write_rows
from tests.support.llm_editor import Editor

STORIES = {"a.txt": "Ada", "b.docx": "Bea", "c.md": "Cat", "book/1.txt": "Dot", "book/2.txt": "Eve", "e.pdf": "Fay"}


def write_inputs():
    Path("book").mkdir()
    for file, name in STORIES.items():
        paragraphs = [f"{name}'s eyes were green.", f"She rowed out. {name}'s eyes were brown."]
        Path(file).write_bytes(WRITERS[Path(file).suffix](paragraphs))
    write_rows(Path("claims.jsonl"), [*ship_rows(11), "no claim"])


def answer(request):
    return (Editor() if "<manuscript>" in request.last else red_ship_llm)(request)


def run_all(url, out):
    """The exit codes. No cache is shared, so work that is done twice reaches the server twice."""
    llm = ["--llm", "mock", "--base-url", url]
    stories = [*dict.fromkeys(Path(file).parts[0] for file in STORIES), *llm]
    claims = ["--input", "claims.jsonl", *llm]
    commands = [
        (plotcheck.cli, stories),
        (plotcheck.cli, [*stories, "--output", f"{out}/report.html"]),
        (plotcheck.cli, [*stories, "--dry-run"]),
        (evigenerate.cli, ["check", *claims, "--verifier", "llm", "--corrector", "llm"]),
        (evigenerate.cli, ["dataset", *claims, "--output", f"{out}/evidence"]),
    ]
    rank, codes = os.environ.get("RANK", "0"), []
    for module, arguments in commands:
        cache = f"caches/{out}-{rank}-{len(codes)}"
        with patch.dict(os.environ, FICCLAIM_CACHE=cache, FICCLAIM_API_KEY=f"rank-{rank}"):
            codes.append(module.main(arguments))
    return codes


if __name__ == "__main__":
    Path(f"codes-{os.environ['RANK']}.json").write_text(json.dumps(run_all(*sys.argv[1:])), "utf-8")
