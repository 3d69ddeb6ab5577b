"""Trains plotcheck's default engine from nothing: the ranker, the screen, the judge and the calibration.

    accelerate launch -m train_scripts.train_engine DATA --output_dir runs/engine

OUTPUT_DIR/weights then has the layout of plotcheck/local/weights. A killed run goes on where it stopped.
"""

import argparse
import sys
from pathlib import Path

from hub_cards.options import add_push_options
from train_scripts.common.hub import run_trainer
from train_scripts.common.settings import start_accelerator


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="train_engine", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a folder with stories/ and planted/ (see docs/engine.md)")
    parser.add_argument("--output_dir", type=Path, required=True, help="for the weights and every step's work")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the judges' numbers of examples")
    add_push_options(parser)
    arguments = parser.parse_args(argv)

    def run() -> None:
        from train_scripts.engine.steps import EngineTraining

        EngineTraining(start_accelerator(0), arguments.data, arguments.output_dir, arguments.scale).weights()

    return run_trainer(parser.prog, arguments, run, subfolder="weights")


if __name__ == "__main__":
    sys.exit(main())
