"""Sends an artifact to the Hub in one commit, so that a repository never holds half of it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hub_cards.artifacts import Artifact
from hub_cards.errors import HubError

_NAME = r"\w([\w.-]{0,94}\w)?"


def check_repo_id(repo_id: str) -> None:
    if not re.fullmatch(f"({_NAME}/)?{_NAME}", repo_id, re.ASCII) or re.search(r"--|\.\.|\.git$", repo_id):
        raise HubError(f"{repo_id!r} is not a Hub id. Write OWNER/NAME, in letters, digits, -, _ and full stops.")


def default_name(folder: Path) -> str:
    """The folder's own name. A run of the table is called `seed-0`, so its config and model are added."""
    parts = folder.resolve().parts
    name = "-".join(parts[-3:]) if re.fullmatch(r"seed-\d+", parts[-1]) else parts[-1]
    return re.sub(r"[^\w.]+", "-", name, flags=re.ASCII).strip("-.")


def check_token() -> None:
    from huggingface_hub import get_token

    if not get_token():
        raise HubError("There is no Hugging Face token. Run `hf auth login`, or set HF_TOKEN to one that may write.")


def with_owner(repo_id: str) -> str:
    """A bare name belongs to the token's user."""
    from huggingface_hub import HfApi

    with _explained(repo_id):
        return repo_id if "/" in repo_id else f"{HfApi().whoami()['name']}/{repo_id}"


def check_licence(artifact: Artifact, repo_id: str, *, private: bool, allow_unlicensed: bool) -> None:
    if artifact.unlicensed_text and not (private or allow_unlicensed):
        raise HubError(
            f"{repo_id}: holds text with no stated licence, so it is not made public. Add --private, or "
            "--allow-unlicensed if you may share it. For generated evidence, give the claims' --license."
        )


def upload(artifact: Artifact, repo_id: str, *, private: bool = False, allow_unlicensed: bool = False) -> str:
    """Returns a line that says where it is, and whether anything changed."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    check_licence(artifact, repo_id, private=private, allow_unlicensed=allow_unlicensed)
    check_token()
    api, repo = HfApi(), {"repo_id": repo_id, "repo_type": artifact.repo_type}
    with _explained(repo_id):
        address = api.create_repo(**repo, private=private, exist_ok=True)
        before = api.repo_info(**repo)
        # `create_repo` leaves the visibility of an existing repository as it is.
        if private and not before.private:
            raise HubError(f"{repo_id} is already public. Make it private in its settings, or choose another name.")
        stale = [file.rfilename for file in before.siblings or () if artifact.supersedes(file.rfilename)]
        operations = [CommitOperationAdd(name, content) for name, content in artifact.content.items()]
        # The client leaves out the files that the Hub already has, and makes no commit if none is left.
        commit = api.create_commit(
            **repo, operations=[*operations, *map(CommitOperationDelete, stale)], commit_message="Publish with ficclaim"
        )
    state = "Already up to date" if commit.oid == before.sha else "Published"
    return f"{state}: {address} ({'private' if before.private else 'public'})"


@contextmanager
def _explained(repo_id: str) -> Iterator[None]:
    try:
        yield
    except HubError:
        raise
    except Exception as error:  # The Hub client, its HTTP library and its storage client each raise their own kinds.
        raise HubError(f"{repo_id}: {_explain(error)}") from error


def _explain(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    said = getattr(error, "server_message", None) or " ".join(str(error).split())[:200] or type(error).__name__
    if status == 401:
        return "the Hub did not accept the token. Run `hf auth login` with one that may write."
    if status == 403:
        return f"the Hub refused ({said}). Check that the token may write to this namespace."
    if status == 429 or (status or 0) >= 500:
        return f"the Hub is busy or down (HTTP {status}). Try again later: nothing is half published."
    if status or type(error) is ValueError:
        return f"the Hub refused ({said}). Mend that, and try again."
    return f"the connection to the Hub failed ({said}). Try again: nothing is half published."
