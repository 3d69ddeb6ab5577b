"""Work on a book in a process of its own, which stops at once, gives its memory back, and has the book's cache."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.progress import watching_progress
from plotcheck.engine import watching_findings


class WorkerProcess:
    """Starts `task(*arguments)`, which must be a module's own function, with `cache` for its disk cache."""

    def __init__(self, cache: Path, task: Callable[..., Any], *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        self._news, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(sender, cache, task, arguments))
        self._process.start()
        sender.close()

    def result(self, listener: Callable[[str, Any], None] | None = None) -> Any:
        """Wait for the task's value. Meanwhile, `listener` is told of its `progress` and its early `findings`."""
        try:
            while (message := self._news.recv())[0] not in ("result", "error"):
                if listener:
                    listener(*message)
        except (EOFError, OSError):
            message = "error", "The work stopped short, perhaps for want of memory. What it had done is kept."
        finally:
            self.stop()
            self._process.join()
            self._news.close()
        if message[0] == "error":
            raise FicClaimError(message[1])
        return message[1]

    def stop(self) -> None:
        self._process.terminate()


def _work(sender: Connection, cache: Path, task: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    os.environ["FICCLAIM_CACHE"] = str(cache)
    # Ctrl-C reaches every process of a terminal. The app stops its workers itself, and they do not outlive it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The lock that tqdm would make is one between processes, which a stopped worker leaves behind.
    tqdm.set_lock(threading.RLock())
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        with (
            watching_progress(lambda *step: sender.send(("progress", step))),
            watching_findings(lambda findings: sender.send(("findings", list(findings)))),
        ):
            sender.send(("result", task(*arguments)))
    except (FicClaimError, OSError) as error:
        sender.send(("error", str(error)))
    except Exception as error:
        traceback.print_exc()
        sender.send(("error", f"plotcheck met a fault of its own ({type(error).__name__}: {first_line(error)})."))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
