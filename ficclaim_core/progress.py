"""Progress of long work: a bar on stderr, or calls to whoever is watching."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from tqdm import tqdm

from ficclaim_core.processes import is_main_process

T = TypeVar("T")
Watcher = Callable[[str, int, int | None], None]

_FORMAT = "{desc}: {n_fmt} of {total_fmt} [{elapsed}<{remaining}]"
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """What a watcher raises to stop the work. Like KeyboardInterrupt, it passes every `except Exception`."""


@contextmanager
def watching_progress(watcher: Watcher) -> Iterator[None]:
    """Within the block, and in this thread, progress goes to `watcher` in place of stderr.

    Args:
        watcher: Called with a stage's label, the steps done, and the steps in all if known. It may raise `Cancelled`.
            Finished work stays in the cache.
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, and report once the work has proved slow. `TQDM_DISABLE=1` silences it."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    if watcher := _watcher.get():
        watcher(label, 0, total)
        for done, item in enumerate(items, start=1):
            yield item
            watcher(label, done, total)
    elif is_main_process():
        in_a_log: dict[str, Any] = {"file": _Lines(), "mininterval": 15, "position": 0, "bar_format": _FORMAT}
        options = {} if sys.stderr.isatty() else in_a_log
        yield from tqdm(items, label, total, leave=False, delay=2, miniters=1, **options)
    else:
        yield from items


class _Lines:
    """A log cannot redraw a bar, so each state of it gets a line."""

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
