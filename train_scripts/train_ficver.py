"""Train FicVer: `accelerate launch -m train_scripts.train_ficver --dataset DIR --output_dir OUT`."""

import argparse
import sys
from dataclasses import replace

from ficclaim_core.errors import FicClaimError
from hub_cards.options import add_push_options
from train_scripts.common.hub import run_trainer
from train_scripts.common.settings import whole_number
from train_scripts.ficver.catalogue import ARCHITECTURES, EXTRACTORS, TrainingRecipe
from train_scripts.ficver.options import add_run_options, chosen_recipe, model_options, train_from

_CHOICES = {
    "gnn": (("gatv2", "gcn", "none"), "the graph network"),
    "extractor": (EXTRACTORS, "where the triples come from"),
    "node_features": (("embedding", "one_hot"), "a node's input"),
    "edge_features": (("embedding", "word2vec"), "a relation's input"),
    "readout": (("sentence", "pooled"), "each sentence's own nodes, or one vector for the story"),
}
_COUNTS = {
    "ngram_buckets": "hash each sentence's n-grams into N learned vectors",
    "rivals": "set each score against the story's N highest",
}
_SWITCHES = {
    "clean_graph": "merge aliases and drop overlapping triples",
    "entity_attention": "attention between sentences about the same entity",
    "evidence_head": "a head that points at the evidence",
}


def main(argv: list[str] | None = None) -> int:
    recipe = chosen_recipe(argv, "--architecture", ARCHITECTURES, "default")
    parser = argparse.ArgumentParser(prog="train_ficver", description=__doc__, allow_abbrev=False)
    group = parser.add_argument_group("model")
    group.add_argument("--architecture", choices=ARCHITECTURES, default="default", help="sets the defaults below")
    for name, (choices, text) in _CHOICES.items():
        default = recipe.options.get(name, choices[0])
        group.add_argument(f"--{name}", choices=choices, help=f"{text} (default: {default})")
    for name, text in _SWITCHES.items():
        group.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=text)
    for name, text in _COUNTS.items():
        default = recipe.options.get(name, 0)
        group.add_argument(f"--{name}", type=whole_number, metavar="N", help=f"{text} (default: {default})")
    group.add_argument("--init_from", metavar="DIR", help="go on from a saved model, whose architecture is kept")
    add_run_options(parser, recipe)
    add_push_options(parser)
    arguments = parser.parse_args(argv)
    return run_trainer(parser.prog, arguments, lambda: _train(arguments, recipe))


def _train(arguments: argparse.Namespace, recipe: TrainingRecipe) -> None:
    options = model_options(arguments, *_CHOICES, *_SWITCHES, *_COUNTS)
    # The activation has no weights, so a saved model can take another.
    shape = [name for name in options if name != "activation"]
    if arguments.init_from and (changed := next(iter(shape), arguments.encoder_from and "encoder")):
        raise FicClaimError(f"--init_from keeps the saved model's {changed}. Leave one of them out.")
    train_from(arguments, replace(recipe, options=options) if arguments.init_from else recipe.changed(**options))


if __name__ == "__main__":
    sys.exit(main())
