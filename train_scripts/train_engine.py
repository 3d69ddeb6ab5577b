"""Trains plotcheck's default engine by a recipe: its sources of suspects, its screen, its judge and its confidence.

    accelerate launch -m train_scripts.train_engine [DATA] --output_dir runs/engine

OUTPUT_DIR/weights then opens with AutoModel.from_pretrained and LocalEngine. A killed run goes on where it stopped.
"""

import argparse
import sys
from pathlib import Path

from ficclaim_core.storage.outputs import Outputs, add_force_option
from hub_cards.options import add_push_options
from train_scripts.common.hub import run_trainer
from train_scripts.common.settings import add_tracker_option, start_accelerator
from train_scripts.engine.recipe import SHIPPED_RECIPE, EngineRecipe


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="train_engine", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="?",
        help="what `ficclaim download` wrote (default: learn from the bundled stories alone)",
    )
    add("--output_dir", type=Path, required=True, help="for the weights and every step's work")
    add("--recipe", type=Path, default=SHIPPED_RECIPE, help="a TOML file (default: that of the shipped weights)")
    add("--start_from", type=Path, help="weights whose ranker and matcher are kept, and whose judges learn on")
    add("--scale", type=float, default=1.0, help="multiplies the judges' numbers of examples")
    add_tracker_option(parser)
    add_force_option(parser)
    add_push_options(parser)
    arguments = parser.parse_args(argv)

    def run() -> None:
        recipe, work, start = EngineRecipe.read(arguments.recipe), arguments.output_dir, arguments.start_from
        outputs = Outputs([arguments.recipe, *(start.rglob("*") if start else ())], arguments.force)
        outputs.check(path for path in (work / "weights").rglob("*") if path.is_file() and path.suffix != ".md")

        from train_scripts.engine.steps import EngineTraining

        accelerator = start_accelerator(0, arguments)
        EngineTraining(accelerator, recipe, arguments.data, work, outputs, start, arguments.scale).run()

    return run_trainer(parser.prog, arguments, run, subfolder="weights")


if __name__ == "__main__":
    sys.exit(main())
