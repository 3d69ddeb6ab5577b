"""The rule for every command's outputs: one replaces only an empty file, or one that we wrote and nobody has changed.

Most formats have no room for a signature, so each output's hash is kept in the cache, under a hash of its path. A copy
under another name is therefore the user's. Where the record is lost, the output is refused, and nothing else is lost.
"""

import argparse
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.processes import is_main_process
from ficclaim_core.storage.cache import DiskCache, cache_key
from ficclaim_core.storage.files import real_path, replacing_file, replacing_folder

_LITTER = frozenset((".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__"))


def add_force_option(parser: argparse._ActionsContainer) -> None:
    text = "replace an output that you have changed, or that this command did not write; never an input"
    parser.add_argument("--force", action="store_true", help=text)


class Outputs:
    """Checks outputs before the work starts, and again as it writes them, since the user may be editing meanwhile.

    Args:
        inputs: Files or open descriptors that are never replaced. In a folder among them, `force` does not count.
        force: Replace other files too.
        is_sealed: Whether a file that is not on record shows by itself that it is ours and unchanged.
    """

    def __init__(
        self,
        inputs: Iterable[Path | int | None] = (),
        force: bool = False,
        is_sealed: Callable[[Path], bool] = lambda path: False,
    ) -> None:
        self.force, self._is_sealed = force, is_sealed
        self._inputs = {_identity(each) for each in inputs if each is not None} - {None}
        self._record = DiskCache("outputs")

    def check(self, paths: Iterable[Path]) -> None:
        """Refuse unless each of `paths` may be written."""
        seen: set[object] = set()
        for path in paths:
            real = real_path(path)
            if (name := _identity(path) or os.path.normcase(real)) in seen:
                raise FicClaimError(f"{path}: two outputs would be written to this file. Give each its own name.")
            seen.add(name)
            if reason := self.objection(path):
                raise FicClaimError(f"{path}: {reason}")
            _require_writable(path, real.parent)

    def objection(self, path: Path) -> str | None:
        """Why what is at `path` must stay, if it must."""
        if not path.exists():
            return None
        if path.is_dir():
            return "this is a folder. Give the name of a file to write."
        if not path.is_file():
            return "this is a device or a pipe, not a file. To print, leave out --output."
        if _identity(path) in self._inputs:
            return "this is one of the inputs, and would be overwritten. Give another name."
        among_inputs = not self._inputs.isdisjoint(map(_identity, real_path(path).parents))
        # Only the main process writes, and the others may be on machines that lack the record.
        if (self.force and not among_inputs) or path.stat().st_size == 0 or not is_main_process():
            return None
        written = self._record.get_json(_key(path))
        if _digest(path) in written if written else self._is_sealed(path):
            return None
        if among_inputs:
            return "this is in one of the input folders, and would be overwritten. Give another name."
        reason = "you have edited it since it was written" if written else "you have edited it, or it is your own file"
        return f"{reason}. Give another name, or add --force to replace it."

    def check_folder(self, folder: Path, own: Collection[str]) -> None:
        """Refuse unless `folder` may be written anew. `own` names the files of the output that it holds, if any."""
        if folder.exists() and not folder.is_dir():
            raise FicClaimError(f"{folder}: this is a file. Give the name of a folder to write.")
        _require_writable(folder, real_path(folder))
        if not self.force and (other := next(_others(folder, own), None)):
            raise FicClaimError(f"{folder} holds {other}, which is yours. Choose another folder, or add --force.")
        self.check(folder / name for name in _files_in(folder) if name in own)

    @contextmanager
    def file(self, path: Path) -> Iterator[Path]:
        """A scratch path to write to, which becomes `path` when the block ends without an error."""
        with replacing_file(path) as draft:
            yield draft
            self.check([path])
            self._remember(path, draft)

    def write(self, path: Path, content: str | bytes) -> None:
        with self.file(path) as draft:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)

    @contextmanager
    def folder(self, folder: Path, own: Collection[str]) -> Iterator[Path]:
        """A scratch folder to fill, which takes the place of the files `own` in `folder`. Other files there stay."""
        if next(_others(folder, own), None):
            with self.files_in(folder) as draft:
                yield draft
                self.check_folder(folder, own)
                stale = (set(_files_in(folder)) & set(own)) - set(_files_in(draft))
            for name in stale:
                (folder / name).unlink()
            return
        with replacing_folder(folder) as draft:
            yield draft
            self.check_folder(folder, own)
            if other := next(_others(folder, own), None):
                raise FicClaimError(f"{folder / other} appeared during the work. Run the same command again.")
            for name in _files_in(draft):
                self._remember(real_path(folder) / name, draft / name)

    @contextmanager
    def files_in(self, folder: Path, last: Sequence[str] = ()) -> Iterator[Path]:
        """A scratch folder whose files then go into `folder`. Those named in `last` are there only if all are."""
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".", suffix=".part") as scratch:
            yield Path(scratch)
            names = [name for name in _files_in(Path(scratch)) if name not in last]
            marks = [name for name in last if Path(scratch, name).exists()]
            self.check(folder / name for name in names + marks)
            modes = {
                real_path(folder / name): (folder / name).stat().st_mode for name in marks if (folder / name).exists()
            }
            for path in modes:
                path.unlink()
            for name in names + marks:
                with self.file(folder / name) as draft:
                    shutil.copyfile(Path(scratch, name), draft)
            for path, mode in modes.items():
                path.chmod(mode)

    def _remember(self, path: Path, draft: Path) -> None:
        """Before the rename, and with the file that it replaces, so that a kill leaves either one on record."""
        written = self._record.get_json(_key(path)) or []
        earlier = [digest for digest in [_digest(path)] if digest in written] if written and path.is_file() else []
        self._record.put_json(_key(path), [*earlier, _digest(draft)])


def _identity(path: Path | int) -> tuple[int, int] | None:
    """The same for two names of one file, through links or a file system that ignores case."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _key(path: Path) -> str:
    return cache_key(os.path.normcase(real_path(path)))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files_in(folder: Path) -> list[str]:
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(name.as_posix() for name in names if _LITTER.isdisjoint(name.parts))


def _others(folder: Path, own: Collection[str]) -> Iterator[str]:
    """What replacing the whole folder would lose: the user's files, and their links."""
    return (name for name in _files_in(folder) if name not in own or (folder / name).is_symlink())


def _require_writable(path: Path, folder: Path) -> None:
    folder = next(each for each in (folder, *folder.parents) if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise FicClaimError(f"{path}: cannot be written in {folder}. Choose a folder that you can write to.")
