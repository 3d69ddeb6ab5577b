"""Trains one of plotcheck's judges, a LoRA adapter over an NLI model, on labelled pairs of sentences.

    accelerate launch -m train_scripts.train_judge --pairs pairs.jsonl --output_dir OUT

`train_scripts.train_engine` makes the pairs and runs every step of the default engine's training.
"""

import argparse
import sys
from pathlib import Path

from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.storage.outputs import add_force_option
from hub_cards.options import add_push_options
from train_scripts.common.hub import model_outputs, run_trainer
from train_scripts.common.settings import (
    TrainingSettings,
    add_tracker_option,
    add_training_options,
    settings_from,
    start_accelerator,
)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="train_judge", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--pairs", type=Path, required=True, help='JSON Lines of {"earlier", "later", "kind"}; kind is null if sound'
    )
    parser.add_argument("--base", default="cross-encoder/nli-deberta-v3-xsmall", help="a DeBERTa-v3 NLI checkpoint")
    parser.add_argument("--layers", type=int, default=12, help="how many of the top layers learn (default: 12)")
    parser.add_argument("--rank", type=int, default=16, help="LoRA's rank (default: 16)")
    parser.add_argument("--start_from", type=Path, help="an adapter to go on training")
    add_training_options(parser, TrainingSettings(batch_size=8, learning_rate=5e-4))
    add_tracker_option(parser)
    add_force_option(parser)
    add_push_options(parser)
    arguments = parser.parse_args(argv)

    def run() -> None:
        from train_scripts.engine.adapter import train_adapter
        from train_scripts.engine.pairs import Pair
        from train_scripts.engine.recipe import AdapterShape

        settings, outputs = settings_from(arguments), model_outputs(arguments)
        pairs = [Pair.from_row(row) for row in read_json_lines(arguments.pairs)]
        shape = AdapterShape(arguments.base, arguments.layers, arguments.rank)
        train_adapter(
            start_accelerator(settings.seed, arguments),
            shape,
            pairs,
            settings,
            arguments.output_dir,
            outputs,
            arguments.start_from,
        )

    return run_trainer(parser.prog, arguments, run)


if __name__ == "__main__":
    sys.exit(main())
