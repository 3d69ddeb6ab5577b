"""Train or run a baseline: `accelerate launch -m train_scripts.train_baseline --model lstm --dataset DIR ...`."""

import argparse
import sys
from dataclasses import replace

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from hub_cards.options import add_push_options
from train_scripts.common.hub import run_trainer
from train_scripts.common.settings import positive
from train_scripts.ficver.catalogue import BASELINES, TrainingRecipe
from train_scripts.ficver.options import add_run_options, chosen_recipe, model_options, train_from


def main(argv: list[str] | None = None) -> int:
    recipe = chosen_recipe(argv, "--model", BASELINES, "lstm")
    parser = argparse.ArgumentParser(prog="train_baseline", description=__doc__, allow_abbrev=False)
    group = parser.add_argument_group("model")
    group.add_argument("--model", choices=BASELINES, required=True, help="sets the defaults below")
    group.add_argument("--max_words", type=positive, metavar="N", help="read N words of each sentence (default: all)")
    hard_help = "blind only: train on errors and on sentences like them; a batch then counts sentences (try 32)"
    group.add_argument("--hard_sentences", action="store_true", help=hard_help)
    add_run_options(parser, recipe)
    add_llm_arguments(parser)
    add_push_options(parser)
    arguments = parser.parse_args(argv)
    return run_trainer(parser.prog, arguments, lambda: _train(arguments, recipe))


def _train(arguments: argparse.Namespace, recipe: TrainingRecipe) -> None:
    if arguments.lora_rank and arguments.model != "blind":
        raise FicClaimError(f"The {arguments.model} baseline has no encoder to train. Leave --lora_rank out.")
    names_encoder = arguments.encoder_from or arguments.own_encoder_name
    if arguments.model != "blind" and (arguments.hard_sentences or names_encoder):
        raise FicClaimError("--hard_sentences, --own_encoder and --encoder_from go with --model blind. Leave them out.")
    recipe = replace(recipe, hard_sentences=arguments.hard_sentences)
    recipe = recipe.changed(**model_options(arguments, "max_words"), noise_seed=arguments.seed)
    train_from(arguments, recipe, llm_from_arguments(arguments))


if __name__ == "__main__":
    sys.exit(main())
