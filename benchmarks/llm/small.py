"""What a small model adds to the default engine on natural slips, if its answers are used whatever its test says.

python -m benchmarks.llm.small DATA
python -m benchmarks.llm.small DATA --llm MODEL --base-url URL --server-pid PID

Without --llm it scores the default engine: start that with a cache that has not seen the books. Each run replaces its
own row of `llm-small.json`, and a killed one resumes. Minutes are CPU time, of the server if there is one.
"""

import argparse
from collections.abc import Sequence

import psutil

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.llm.books import Book, load_books
from benchmarks.record import record_row
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.readers import document_from_text
from ficclaim_core.terminal import run_command
from ficclaim_core.text.story import Story
from plotcheck import Finding
from plotcheck.engine import Engine
from plotcheck.llm import CheckSettings, ConfirmingEngine
from plotcheck.llm.confirming import ask_pairs, control_pairs, questions, unfitness
from plotcheck.local import LocalEngine

COMMAND = "python -m benchmarks.llm.small DATA [--llm MODEL --base-url URL --server-pid PID]"
MINUTES = "CPU minutes per 10,000 words"


def shown_and_asked(engine: Engine, stories: Sequence[Story]) -> tuple[list[Finding], list[Finding]]:
    """The findings that a writer would see, and those that a small model would be asked about."""
    shown, asked = [], list[Finding]()
    for story in stories:
        findings = engine.check(story).findings
        shown += [each for each in findings if each.confidence >= engine.default_min_confidence]
        asked += questions(story, [each for each in findings if each not in shown], CheckSettings())
    return shown, asked


def score(findings: Sequence[Finding], books: Sequence[Book]) -> dict[str, str | int]:
    slips = [(book.name, slip) for book in books for slip in book.slips]
    hits = [{one for one in findings if one.passage.file == name and slip.is_caught_by(one)} for name, slip in slips]
    return {
        "slips caught": f"{sum(map(bool, hits))} of {len(hits)}",
        "false alarms": len(set(findings).difference(*hits)),
    }


def cpu_minutes(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2]) / 60


def measure(options: argparse.Namespace) -> None:
    data = data_folder(options.data, "public-domain-long")
    books = [book for book in load_books(data, "slips") if book.name in options.books]
    stories = [Story.of(document_from_text(book.text, book.name).sentences) for book in books]
    words, process = sum(len(book.text.split()) for book in books), psutil.Process(options.server_pid)
    engine, started = LocalEngine(), cpu_minutes(process)
    shown, asked = shown_and_asked(engine, stories)

    def record(name: str, findings: Sequence[Finding], minutes: float | None, test: str = "") -> None:
        timed = {} if minutes is None else {MINUTES: round(minutes / words * 10_000, 1)}
        print(row := {"findings": name, **score(findings, books), **timed, "its test": test})
        record_row("llm-small", COMMAND, "sizes", row, books=options.books, words=words, questions=len(asked))

    if (llm := llm_from_arguments(options)) is None:
        record("the default engine", shown, cpu_minutes(process) - started)
        return record("trivial: with a yes to every question", shown + asked, 0)
    tested = ask_pairs(llm, control_pairs())
    trusting = CheckSettings(true_controls_needed=0, false_controls_allowed=len(tested))
    started, before = cpu_minutes(process), llm.meter.usage.requests
    both, _ = shown_and_asked(ConfirmingEngine(llm, engine, trusting), stories)
    # A resumed run times only the questions that it sends.
    sent = llm.meter.usage.requests - before
    minutes = (cpu_minutes(process) - started) * len(asked) / sent if sent else None
    return record(f"with {llm.model}", both, minutes, "fails" if unfitness(tested, CheckSettings()) else "passes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--books", nargs="+", default=["fantasy", "space"], help="of the natural slips")
    parser.add_argument("--server-pid", type=int, help="the process whose time is counted (default: this one)")
    add_llm_arguments(parser)
    raise SystemExit(run_command("llm_small", lambda: measure(parser.parse_args())))
