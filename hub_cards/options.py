"""`--push_to_hub` and its companions, for every command that writes a folder."""

import argparse
import logging
import os
from pathlib import Path

from hub_cards.artifacts import open_artifact
from hub_cards.errors import HubError
from hub_cards.runs import Summarise
from hub_cards.upload import check_repo_id, check_token, default_name, upload, with_owner

logger = logging.getLogger(__name__)


def add_push_options(parser: argparse.ArgumentParser, id_help: str = "(default: your name, and the folder's)") -> None:
    add = parser.add_argument_group("Hugging Face Hub").add_argument
    add("--push_to_hub", "--push-to-hub", action="store_true", help="upload the result, with its card")
    add("--hub_model_id", "--hub-model-id", metavar="OWNER/NAME", help=id_help)
    add("--private", "--hub_private_repo", action="store_true", help="only you, or the organisation, can see it")


def add_unlicensed_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--allow-unlicensed", action="store_true", help="push text with no stated licence in public")


def is_main_process() -> bool:
    """Every launcher that Accelerate uses sets RANK. Asking Accelerate would mean importing torch."""
    return os.environ.get("RANK", "0") == "0"


def check_push(arguments: argparse.Namespace, folder: Path) -> None:
    """What can be refused before hours of work is refused then. Nothing is sent."""
    if arguments.push_to_hub:
        check_repo_id(arguments.hub_model_id or default_name(folder))
        if is_main_process():
            check_token()
    elif arguments.hub_model_id or arguments.private:
        raise HubError("--hub_model_id and --private go with --push_to_hub. Add it, or leave them out.")


def push_if_asked(
    arguments: argparse.Namespace, folder: Path, repo_id: str | None = None, summarise: Summarise | None = None
) -> None:
    """`repo_id` is for a command that makes several repositories."""
    if not arguments.push_to_hub or not is_main_process():
        return
    repo_id = repo_id or arguments.hub_model_id or default_name(folder)
    allowed, license = getattr(arguments, "allow_unlicensed", False), getattr(arguments, "license", None)
    try:
        repo_id = with_owner(repo_id)
        artifact = open_artifact(folder, repo_id, on_hub=True, license=license, summarise=summarise)
        for warning in artifact.warnings:
            logger.warning(f"Note on {repo_id}: {warning}.")
        logger.info(upload(artifact, repo_id, private=arguments.private, allow_unlicensed=allowed))
    except HubError as error:
        owner, _, name = repo_id.rpartition("/")
        flags = " --private" * arguments.private + " --allow-unlicensed" * allowed
        flags += f' --license "{license}"' if license else ""
        retry = f'python -m train_scripts.publish --namespace {owner or "OWNER"} --name {name} "{folder}"{flags}'
        raise HubError(f"{error} The work is saved, so push it with: {retry}") from error
