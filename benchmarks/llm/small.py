"""What a small model adds to the default engine on natural slips, if its answers are used whatever its test says.

python -m benchmarks.llm.small DATA
python -m benchmarks.llm.small DATA --llm MODEL --base-url URL --server-pid PID

Without --llm it scores the default engine. Each run replaces its own row of `llm-small.json`. Minutes are CPU time, of
the server if there is one, so start with a cache that has not seen the books.
"""

import argparse
from collections.abc import Sequence
from typing import Any

import psutil

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.llm.books import Book, load_books
from benchmarks.record import RESULTS, record
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json
from ficclaim_core.terminal import run_command
from plotcheck.engine import Engine
from plotcheck.llm import CheckSettings, ConfirmingEngine
from plotcheck.llm.confirming import ask_pairs, control_pairs, unfitness
from plotcheck.local import LocalEngine


def score(engine: Engine, books: Sequence[Book], process: psutil.Process) -> tuple[int, int, float]:
    """The slips caught, the false alarms, and the minutes per 10,000 words."""
    caught, false, started = 0, 0, sum(process.cpu_times()[:2])
    for book in books:
        findings = engine.check(document_from_text(book.text).sentences).findings
        shown = [each for each in findings if each.confidence >= engine.default_min_confidence]
        caught += sum(any(map(slip.is_caught_by, shown)) for slip in book.slips)
        false += sum(not any(slip.is_caught_by(each) for slip in book.slips) for each in shown)
    minutes = (sum(process.cpu_times()[:2]) - started) / 60
    return caught, false, round(minutes / sum(len(book.text.split()) for book in books) * 10_000, 1)


def measure(options: argparse.Namespace) -> None:
    data = data_folder(options.data, "public-domain-long")
    books, engine = [book for book in load_books(data, "slips") if book.name in options.books], LocalEngine()
    caught, false, minutes = score(engine, books, psutil.Process())
    cells: list[Any] = [
        "the default engine",
        f"{caught} of {sum(len(book.slips) for book in books)}",
        false,
        minutes,
        "",
    ]
    if llm := llm_from_arguments(options):
        tested = ask_pairs(llm, control_pairs())
        trusting = CheckSettings(true_controls_needed=0, false_controls_allowed=len(tested))
        both = score(ConfirmingEngine(llm, engine, trusting), books, psutil.Process(options.server_pid))
        test = "fails" if unfitness(tested, CheckSettings()) else "passes"
        cells = [f"added by {llm.model}", both[0] - caught, both[1] - false, both[2], test]
    headings = ("findings", "slips caught", "false alarms", "CPU minutes per 10,000 words", "its test")
    path = RESULTS / "llm-small.json"
    rows = {row["findings"]: row for row in read_json(path)["tables"]["sizes"]} if path.exists() else {}
    rows[cells[0]] = dict(zip(headings, cells, strict=True))
    command = "python -m benchmarks.llm.small DATA [--llm MODEL --base-url URL --server-pid PID]"
    record(
        path.stem, command, {"sizes": sorted(rows.values(), key=lambda row: bool(row["its test"]))}, books=options.books
    )
    print(rows[cells[0]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--books", nargs="+", default=["piano"], help="of the natural slips")
    parser.add_argument("--server-pid", type=int, help="the process whose time is counted (default: this one)")
    add_llm_arguments(parser)
    raise SystemExit(run_command("llm_small", lambda: measure(parser.parse_args())))
