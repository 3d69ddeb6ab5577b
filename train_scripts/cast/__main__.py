"""Trains the rankers that tell who is who: `python -m train_scripts.cast`."""

import argparse
from pathlib import Path

from ficclaim_core.terminal import run_command
from ficclaim_core.text.cast.ranker import SHIPPED_WEIGHTS
from train_scripts.cast.training import train_cast

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--litbank", type=Path, help="a checkout of dbamman/litbank (default: download a pinned commit)")
    add("--output", type=Path, default=SHIPPED_WEIGHTS, help="the file to write (default: the package's)")
    options = parser.parse_args()
    raise SystemExit(run_command("train_scripts.cast", lambda: train_cast(options.litbank, options.output)))
