"""What every command shares: safe text, progress on stderr, and errors without a traceback."""

import io
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

from ficclaim_core.errors import FicClaimError
from ficclaim_core.processes import is_main_process

T = TypeVar("T")

EXIT_ERROR = 2
EXIT_UNCHECKED = 3
EXIT_INTERRUPTED = 130
QUIET_SECONDS = 2.0
SECONDS_BETWEEN_LOG_LINES = 15.0

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line of `text` that cannot move the cursor, change colours or reverse the reading order."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def say(message: str) -> None:
    """Tell the user something on stderr, which leaves stdout to the results. Of several processes, one speaks."""
    if is_main_process():
        _print_line(message)


def _print_line(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, reporting on stderr once the work has proved slow: in place on a terminal, by line in a log."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    in_place = sys.stderr.isatty()
    due = time.monotonic() + QUIET_SECONDS if is_main_process() else math.inf
    shown = False
    try:
        for done, item in enumerate(items):
            if time.monotonic() >= due:
                line = f"{printable(label)}: {done}" + (f" of {total}" if total else "")
                print(f"\r{line}" if in_place else line, end="" if in_place else "\n", file=sys.stderr, flush=True)
                shown, due = True, time.monotonic() + (0.2 if in_place else SECONDS_BETWEEN_LOG_LINES)
            yield item
    finally:
        if shown and in_place:
            print("\r" + " " * len(line) + "\r", end="", file=sys.stderr, flush=True)


def run_command(name: str, body: Callable[[], int | None]) -> int:
    """Run a command's body and return its exit code, turning expected failures into one line on stderr."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        code = body() or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_ERROR
    except (FicClaimError, OSError) as error:
        _print_line(f"{name}: {_in_plain_words(error)}")
        return EXIT_ERROR
    except KeyboardInterrupt:
        say(f"{name}: interrupted. Run the same command again to go on.")
        return EXIT_INTERRUPTED
    # A launcher stops every process at the first code above 0, and the main one may still be writing.
    return code if is_main_process() else 0


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror.lower()}. Check the path, and the disk's room and permissions."
    return str(error)
