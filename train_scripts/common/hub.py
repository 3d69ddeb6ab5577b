"""What every trainer does around its training: the model card, and `--push_to_hub`."""

import argparse
import logging
from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.processes import is_main_process
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.terminal import run_command
from hub_cards.artifacts import model_files, open_artifact
from hub_cards.options import check_push, push_if_asked
from hub_cards.runs import Record, Run
from train_scripts.claims.results import claims_run
from train_scripts.ficver.results import ficver_run

logger = logging.getLogger(__name__)

_INPUT_OPTIONS = ("data", "test_data", "base_model", "init_from", "encoder_from", "word2vec", "pairs", "start_from")


def run_trainer(name: str, arguments: argparse.Namespace, train: Callable[[], object], subfolder: str = "") -> int:
    """`run_command` for a trainer that leaves its model in `--output_dir`, or in a `subfolder` of it."""
    folder = arguments.output_dir / subfolder

    def run() -> None:
        check_push(arguments, folder)
        try:
            train()
        except SafetensorError as error:
            # It stands for a full disk too, where other libraries raise an OSError.
            raise FicClaimError(
                f"Weights could not be saved or read ({first_line(error)}). Mend that, and repeat the command to go on."
            ) from None
        if is_main_process():
            write_card(folder, getattr(arguments, "force", False))
            push_if_asked(arguments, folder, summarise=summarise)

    return run_command(name, run)


def model_outputs(arguments: argparse.Namespace) -> Outputs:
    """Refuses an `--output_dir` whose model is someone's work, or is the one that training starts from."""
    inputs = [Path(path) for name in _INPUT_OPTIONS if (path := getattr(arguments, name, None))]
    outputs = Outputs([*inputs, *(file for path in inputs for file in path.glob("*"))], arguments.force)
    if arguments.output_dir.is_file():
        raise FicClaimError(f"{arguments.output_dir}: is a file. Give --output_dir a folder.")
    outputs.check(model_files(arguments.output_dir).values())
    return outputs


def summarise(kind: str, results: Record) -> Run:
    """The card's record for a run that was saved without one."""
    if kind == "judge":
        training = {name: value for name, value in results.items() if name not in ("base", "losses")}
        return Run(base=results["base"], losses=results["losses"], training=training)
    return ficver_run(results) if kind == "ficver" else claims_run(results)


def write_card(folder: Path, force: bool = False) -> None:
    outputs = Outputs(force=force)
    for name, content in open_artifact(folder, folder.resolve().name, summarise=summarise).card.items():
        if outputs.objection(folder / name):
            logger.warning(f"{folder / name} may hold your work, so it is left as it is. Delete it to get a new one.")
        else:
            outputs.write(folder / name, content)
