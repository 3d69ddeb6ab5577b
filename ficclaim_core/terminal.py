"""What every command shares: safe text, messages on stderr, and errors without a traceback."""

import io
import logging
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ficclaim_core.errors import FicClaimError
from ficclaim_core.processes import is_main_process

EXIT_ERROR = 2
EXIT_UNCHECKED = 3
EXIT_INTERRUPTED = 130
_OUR_LOGGERS = (
    "__main__ benchmarks evigenerate ficclaim_core ficclaim_dataset hub_cards modeling_ficver plotcheck train_scripts"
).split()

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line of `text` that cannot move the cursor, change colours or reverse the reading order."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def _print_line(message: str) -> None:
    # A progress bar may stand on the line, and draws itself again at its next step. `tqdm.write` would draw it at once,
    # even one that is not yet due, which nothing would then wipe.
    wipe = f"\r{' ' * (shutil.get_terminal_size().columns - 1)}\r" if sys.stderr.isatty() else ""
    print(wipe + printable(message), file=sys.stderr, flush=True)


class _StderrHandler(logging.Handler):
    """Leaves stdout to the results. Of several processes, one speaks."""

    def emit(self, record: logging.LogRecord) -> None:
        if is_main_process():
            _print_line(record.getMessage())


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    before = [(each, each.level, each.handlers, each.propagate) for each in map(logging.getLogger, _OUR_LOGGERS)]
    for logger, *_ in before:
        logger.setLevel(logging.INFO)
        logger.handlers, logger.propagate = [_StderrHandler()], False
    try:
        yield
    finally:
        for logger, level, handlers, propagate in before:
            logger.setLevel(level)
            logger.handlers, logger.propagate = handlers, propagate


@_logging_to_stderr()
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
        logging.getLogger(__name__).warning(f"{name}: interrupted. Run the same command again to go on.")
        return EXIT_INTERRUPTED
    # A launcher stops every process at the first code above 0, and the main one may still be writing.
    return code if is_main_process() else 0


def _in_plain_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror.lower()}. Check the path, and the disk's room and permissions."
    return str(error)
