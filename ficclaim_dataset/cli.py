"""The `ficclaim` command."""

import argparse
import json
import logging
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from ficclaim_core import __version__
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import add_llm_arguments
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.storage.outputs import Outputs, add_force_option
from ficclaim_core.storage.tables import is_csv
from ficclaim_core.terminal import printable, run_command
from ficclaim_dataset.folder import Manifest, build, open_split
from ficclaim_dataset.negated import ACCEPTED, config_of_id
from ficclaim_dataset.recipe import DEFAULT_CONFIGS, GROUNDED, GROUNDERS, SPLITS, Recipe, config_name
from ficclaim_dataset.scoring import score
from ficclaim_dataset.scoring.marking import one_row_a_story, read_marks, write_unlabelled
from ficclaim_dataset.sources.downloads import COLLECTIONS, download
from hub_cards.options import add_push_options, add_unlicensed_option, check_push, push_if_asked

logger = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ficclaim", description="Build the FicClaim dataset, and score systems on it."
    )
    parser.add_argument("--version", action="version", version=f"ficclaim {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_build(commands.add_parser("build", help="write a dataset that load_dataset opens"))
    _add_download(commands.add_parser("download", help="write stories by people into a folder"))
    _add_score(commands.add_parser("score", help="score a system's predictions, or a marked sheet"))
    _add_export(commands.add_parser("export", help="write unlabelled stories for people to mark"))
    arguments = parser.parse_args(argv)
    return run_command("ficclaim", lambda: arguments.run(arguments))


def _add_build(parser: argparse.ArgumentParser) -> None:
    parser.description = 'Plant errors in stories. Afterwards, load_dataset("ficclaim", "five_errors") works.'
    parser.set_defaults(run=_build)
    parser.add_argument("--out", type=Path, default=Path("ficclaim"), metavar="DIR", help="(default: ./ficclaim)")
    parser.add_argument("--num-proc", "--num_proc", type=int, default=1, metavar="N", help="worker processes")
    add_force_option(parser)

    def number(group: argparse._ArgumentGroup, name: str, text: str) -> None:
        default = getattr(Recipe, name.replace("-", "_"))
        text += "" if default is None else f" (default: {default})"
        group.add_argument(f"--{name}", type=int, default=default, metavar="N", help=text)

    stories = parser.add_argument_group("stories")
    stories.add_argument(
        "--stories",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="JSON Lines, CSV, Parquet, a folder of texts, Kaggle's file, hf:OWNER/NAME[:CONFIG], or a download: "
        f"{', '.join(COLLECTIONS)} (default: bundled)",
    )
    stories.add_argument("--text-column", default=Recipe.text_column, metavar="NAME", help="(default: %(default)s)")
    stories.add_argument("--license", metavar="NAME", help="the licence of stories that state none")
    stories.add_argument("--keep-notes", action="store_true", help="strip no Reddit plugs, links or edit notes")
    number(stories, "max-stories", "use the first N usable stories")
    number(stories, "min-score", "skip stories with fewer votes")
    number(stories, "min-words", "skip shorter stories")
    number(stories, "max-sentences", "skip longer stories")

    errors = parser.add_argument_group("errors")
    errors.add_argument("--configs", nargs="+", metavar="NAME", help=f"(default: {' '.join(DEFAULT_CONFIGS)})")
    errors.add_argument("--errors", nargs="+", type=int, default=[], metavar="N", help="also a config with N errors")
    errors.add_argument(
        "--negator",
        default=Recipe.negator,
        metavar="NAME",
        help="rules (the default), llm, the paper's discarded toggle-not and antonym, your MODULE:FUNCTION, "
        "or authors: the paper's own examples, from a copy of their repository given as --stories",
    )
    errors.add_argument(
        "--grounded",
        choices=GROUNDERS,
        help="what writes that config's edits (default: bundled, or rules with --stories)",
    )
    number(errors, "draws", "the most rows that one story gives")
    number(errors, "seed", "the same seed gives the same rows")
    add_llm_arguments(parser)
    add_push_options(parser)
    add_unlicensed_option(parser)


def _add_download(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write the folder that train_engine and the benchmarks take as DATA."
    parser.set_defaults(run=_download)
    parser.add_argument("out", type=Path, metavar="DATA")
    collections = COLLECTIONS[:2]
    parser.add_argument(
        "--stories", nargs="+", choices=COLLECTIONS, default=collections, help=f"(default: {' '.join(collections)})"
    )
    add_force_option(parser)


def _download(arguments: argparse.Namespace) -> None:
    _quieten_datasets()
    for path in download(arguments.out, arguments.stories, arguments.force):
        print(printable(str(path)))


def _add_split_options(parser: argparse.ArgumentParser, config: str | None, config_help: str) -> None:
    parser.add_argument(
        "--dataset", default="ficclaim", metavar="DIR", help="a built folder or a Hub id (default: ficclaim)"
    )
    parser.add_argument("--config", default=config, metavar="NAME", help=config_help)
    parser.add_argument("--split", choices=SPLITS, default="test", help="(default: test)")


def _add_score(parser: argparse.ArgumentParser) -> None:
    parser.description = "Print precision, recall, F1 and more, as JSON."
    parser.set_defaults(run=_score)
    parser.add_argument("predictions", type=Path, help="JSON Lines with id and error_indices, or a marked CSV sheet")
    _add_split_options(parser, None, "(default: the one that the ids name)")
    parser.add_argument("--partial", action="store_true", help="score only the rows that have a prediction")


def _add_export(parser: argparse.ArgumentParser) -> None:
    parser.description = "Write one row of each story without its labels. `ficclaim score` reads the marked sheet."
    parser.set_defaults(run=_export)
    parser.add_argument("out", type=Path, help="a .csv or .jsonl file")
    add_force_option(parser)
    _add_split_options(parser, GROUNDED, "(default: grounded)")
    parser.add_argument("--max-stories", type=int, metavar="N", help="a random sample of N stories")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the sample (default: 0)")


def _score(arguments: argparse.Namespace) -> None:
    path, is_sheet = arguments.predictions, is_csv(arguments.predictions)
    predictions = list(read_marks(path) if is_sheet else read_json_lines(path))
    if not predictions:
        raise FicClaimError(f"{path}: holds no predictions. Give one object a line, with `id` and `error_indices`.")
    ids = [str(prediction.get("id")) for prediction in predictions]
    _quieten_datasets()
    rows = open_split(arguments.dataset, arguments.config or config_of_id(ids[0]), arguments.split)
    wanted = set(ids) if arguments.partial or is_sheet else None
    figures = score(predictions, (row for row in rows if wanted is None or row["id"] in wanted))
    if missing := figures["rows_without_prediction"]:
        logger.warning(
            f"{missing:,} rows have no prediction, and count as flagging nothing. --partial leaves them out."
        )
    print(json.dumps({name: round(value, 4) for name, value in figures.items() if value is not None}, indent=2))


def _export(arguments: argparse.Namespace) -> None:
    outputs = Outputs([Path(arguments.dataset)], arguments.force)
    outputs.check([arguments.out])
    if arguments.out.suffix.lower() not in (".csv", ".jsonl"):
        raise FicClaimError(f"{arguments.out}: the format is not known. End the name in .csv or .jsonl.")
    if arguments.max_stories is not None and arguments.max_stories < 1:
        raise FicClaimError(f"--max-stories is {arguments.max_stories}. Give a number above 0.")
    _quieten_datasets()
    rows = open_split(arguments.dataset, arguments.config, arguments.split)
    chosen = one_row_a_story(list(rows["story_id"]), arguments.max_stories, arguments.seed)
    write_unlabelled([rows[position] for position in chosen], arguments.out, outputs)
    logger.info(f"Wrote {len(chosen):,} stories to {arguments.out}.")
    if is_csv(arguments.out):
        logger.info(
            "Put x under `error` beside each sentence that contradicts the story, and under `contradicts` say which."
        )


def _build(arguments: argparse.Namespace) -> None:
    recipe = Recipe(**{option.name: getattr(arguments, option.name) for option in fields(Recipe)})
    configs = [*(arguments.configs or DEFAULT_CONFIGS), *map(config_name, arguments.errors)]
    check_push(arguments, arguments.out)
    _quieten_datasets()
    manifest = build(recipe, arguments.out, configs, arguments.num_proc, arguments.force)
    _report(manifest)
    first = next(iter(manifest["configs"]))
    print(printable(f'Open it with load_dataset("{arguments.out.as_posix()}", "{first}").'))
    push_if_asked(arguments, arguments.out)


def _quieten_datasets() -> None:
    import datasets

    datasets.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        datasets.disable_progress_bars()


def _report(manifest: Manifest) -> None:
    for reason, count in manifest["skipped_stories"].items():
        logger.warning(f"Stories skipped: {count:,} {reason}.")
    if not manifest["licensed"]:
        logger.warning("Some stories state no licence, so the dataset is marked as not for publishing. See --license.")
    for name, config in manifest["configs"].items():
        sizes = ", ".join(f"{part['rows']:,} {split}" for split, part in config["splits"].items())
        stories = sum(part["stories"] for part in config["splits"].values())
        print(f"{name}: {sizes} rows from {stories:,} stories")
        edits = Counter(config["edits"])
        if rejected := {outcome: count for outcome, count in edits.items() if outcome != ACCEPTED}:
            shares = ", ".join(f"{outcome} {count / edits.total():.1%}" for outcome, count in rejected.items())
            noun = "edits" if name == GROUNDED else "sentences"
            print(f"  rejected {sum(rejected.values()):,} of {edits.total():,} {noun}: {shares}")
