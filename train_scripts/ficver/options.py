"""The command line that `train_ficver` and `train_baseline` share."""

import argparse
from dataclasses import replace

from ficclaim_core.llm import LLM
from ficclaim_core.models.embedding import DEFAULT_ENCODER
from ficclaim_core.storage.outputs import add_force_option
from ficclaim_core.terminal import printable
from train_scripts.common.hub import model_outputs
from train_scripts.common.settings import (
    add_tracker_option,
    add_training_options,
    positive,
    probability,
    settings_from,
    start_accelerator,
    whole_number,
)
from train_scripts.ficver.catalogue import Experiment, TrainingRecipe


def chosen_recipe(
    argv: list[str] | None, flag: str, recipes: dict[str, TrainingRecipe], default: str
) -> TrainingRecipe:
    """The recipe that `flag` names. It is read first, because the other options' defaults depend on it."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(flag, dest="name", nargs="?", default=default)
    return recipes.get(parser.parse_known_args(argv)[0].name, recipes[default])


def add_subsample_options(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--max_train_stories", type=positive, metavar="N", help="train on the first N stories only")
    group.add_argument("--max_eval_stories", type=positive, metavar="N", help="the same for validation and test")


def add_run_options(parser: argparse.ArgumentParser, recipe: TrainingRecipe) -> None:
    group = parser.add_argument_group("data")
    group.add_argument("--dataset", required=True, metavar="DIR", help="what `ficclaim build` wrote, or a Hub id")
    group.add_argument("--config", default="five_errors", help="the dataset's config (default: %(default)s)")
    add_subsample_options(group)
    group = parser.add_argument_group("inputs and outputs")
    group.add_argument("--encoder", dest="encoder_name", metavar="MODEL", help=f"default: {DEFAULT_ENCODER}")
    group.add_argument("--max_sentences", type=positive, metavar="N", help="the model's window (default: 300)")
    group.add_argument("--activation", choices=("sigmoid", "softmax"), help="for each sentence, or over the story")
    group.add_argument("--word2vec", metavar="FILE", help="word vectors (default: trained on the training stories)")
    own = group.add_mutually_exclusive_group()
    own_help = f"the model that LoRA trains (default: {recipe.options.get('own_encoder_name', '--encoder')})"
    own.add_argument("--own_encoder", dest="own_encoder_name", metavar="MODEL", help=own_help)
    from_help = "take a saved model's encoder; --lora_rank 0 freezes it"
    own.add_argument("--encoder_from", metavar="DIR", help=from_help)
    rank_help = "above 0, train the encoder with LoRA; a batch then counts whole stories (default: %(default)s)"
    group.add_argument("--lora_rank", type=whole_number, default=recipe.lora_rank, metavar="N", help=rank_help)
    layers_help = "the encoder's top layers that LoRA trains (default: %(default)s)"
    group.add_argument("--lora_layers", type=positive, default=recipe.lora_layers, metavar="N", help=layers_help)
    threshold_help = f"flag above this (default: {recipe.threshold or 'the best on the validation split'})"
    group.add_argument("--threshold", type=probability, default=recipe.threshold, metavar="P", help=threshold_help)
    add_force_option(group)
    add_training_options(parser, recipe.settings)
    parser.add_argument("--patience", type=positive, metavar="N", help="stop after N epochs with no better F1")
    add_tracker_option(parser)


def model_options(arguments: argparse.Namespace, *names: str) -> dict[str, object]:
    """The config fields that the command line sets."""
    shared = ("encoder_name", "own_encoder_name", "max_sentences", "activation")
    values = {name: getattr(arguments, name) for name in (*shared, *names)}
    return {name: value for name, value in values.items() if value is not None}


def train_from(arguments: argparse.Namespace, recipe: TrainingRecipe, llm: LLM | None = None) -> None:
    settings, outputs = settings_from(arguments), model_outputs(arguments)
    chosen = {name: getattr(arguments, name) for name in ("lora_rank", "lora_layers", "threshold", "word2vec")}
    experiment = Experiment(
        arguments.dataset,
        arguments.config,
        replace(recipe, settings=settings, **chosen),
        arguments.max_train_stories,
        arguments.max_eval_stories,
        getattr(arguments, "init_from", None),
        arguments.encoder_from,
        arguments.patience,
    )
    from train_scripts.ficver.experiment import run_experiment

    accelerator = start_accelerator(settings.seed, arguments)
    results = run_experiment(accelerator, experiment, arguments.output_dir, llm, outputs=outputs)
    if accelerator.is_main_process:
        print(
            f"Test F1 {results['f1']:.3f} (precision {results['precision']:.3f}, recall {results['recall']:.3f}) "
            f'at threshold {results["threshold"]:.3f}. The "not" regex has {results["baseline"]["f1"]:.3f}'
            + (f", and TF-IDF without the story {results['tfidf']['f1']:.3f}." if results["tfidf"] else ".")
        )
        print(printable(f"The model and results.json are in {arguments.output_dir}."))
    accelerator.end_training()
