"""The DATA folder of a benchmark: the project's own cases from `benchmarks/data`, and public stories, downloaded."""

import argparse
import shutil
from pathlib import Path

from benchmarks.record import ROOT
from ficclaim_core.storage.cache import cache_folder
from ficclaim_dataset import build, download

OWN_CASES = ROOT / "benchmarks" / "data"
PAIRS = ROOT / "train_scripts" / "engine" / "data" / "pairs.jsonl"


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA", help="a folder to read (default: download)")


def data_folder(given: Path | None, *collections: str) -> Path:
    """`given`, or else a folder in the cache with `planted/`, `slips/` and the collections of `ficclaim download`."""
    if given:
        return given
    folder = cache_folder() / "benchmark-data"
    for name in ("planted", "slips"):
        shutil.copytree(OWN_CASES / name, folder / name, dirs_exist_ok=True)
    shutil.copyfile(PAIRS, folder / "planted" / "training_pairs.jsonl")
    download(folder, collections, force=True)
    return folder


def add_dataset_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dataset", metavar="DIR", help="what a bare `ficclaim build` wrote (default: build it)")


def bare_build() -> str:
    build(out=(folder := cache_folder() / "benchmark-data" / "ficclaim"), force=True)
    return str(folder)
