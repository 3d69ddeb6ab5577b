"""Push built datasets, models and adapters to the Hub, each with its card, in one commit a repository.

accelerate launch -m train_scripts.publish --namespace NAME ficclaim runs/five [--private] [--dry-run]
"""

import argparse
import logging
import sys
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.processes import is_main_process
from ficclaim_core.terminal import printable, run_command
from hub_cards import HubError
from hub_cards.artifacts import Artifact, open_artifact
from hub_cards.options import add_unlicensed_option
from hub_cards.upload import check_licence, check_repo_id, default_name, upload
from train_scripts.common.hub import summarise

logger = logging.getLogger(__name__)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="publish", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a folder that a build or a trainer wrote")
    add("--namespace", required=True, metavar="NAME", help="your user name, or an organisation's")
    add("--name", help="the repository's name, for one PATH (default: the folder's)")
    add("--private", action="store_true", help="only you, or the organisation, can see them")
    add("--dry-run", "--dry_run", action="store_true", help="list the repositories and files, and send nothing")
    add("--license", metavar="NAME", help="for generated evidence, and for models whose results record none")
    add_unlicensed_option(parser)
    arguments = parser.parse_intermixed_args(argv)
    return run_command(parser.prog, lambda: _publish(arguments)) if is_main_process() else 0


def _publish(arguments: argparse.Namespace) -> None:
    """Everything is checked before anything is sent."""
    repos = _open_all(arguments)
    terms = {"private": arguments.private, "allow_unlicensed": arguments.allow_unlicensed}
    for repo_id, artifact in repos:
        for warning in artifact.warnings:
            logger.warning(f"Note on {repo_id}: {warning}.")
        try:
            check_licence(artifact, repo_id, **terms)
        except HubError as error:
            if not arguments.dry_run:
                raise
            logger.warning(f"A real run would stop here. {error}")
    for repo_id, artifact in repos:
        if arguments.dry_run:
            _list(repo_id, artifact, arguments.private)
        else:
            print(printable(upload(artifact, repo_id, **terms)), flush=True)


def _open_all(arguments: argparse.Namespace) -> list[tuple[str, Artifact]]:
    if arguments.name and len(arguments.paths) > 1:
        raise FicClaimError("--name names one repository. Give one PATH with it.")
    repos, taken = [], dict[tuple[str, str], Path]()
    for path in arguments.paths:
        repo_id = f"{arguments.namespace}/{arguments.name or default_name(path)}"
        check_repo_id(repo_id)
        artifact = open_artifact(path, repo_id, on_hub=True, license=arguments.license, summarise=summarise)
        if (key := (artifact.repo_type, repo_id.lower())) in taken:
            raise FicClaimError(f"{taken[key]} and {path} would both be {repo_id}. Publish one apart, with --name.")
        taken[key] = path
        repos.append((repo_id, artifact))
    return repos


def _list(repo_id: str, artifact: Artifact, private: bool) -> None:
    print(f"{repo_id} ({'private' if private else 'public'} {artifact.repo_type})")
    for name, content in sorted(artifact.content.items()):
        size = len(content) if isinstance(content, bytes) else content.stat().st_size
        print(f"{size:>15,}  {printable(name)}")


if __name__ == "__main__":
    sys.exit(main())
