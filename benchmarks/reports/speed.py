"""How quick the app and the HTML report are on a very long book: `python -m benchmarks.reports.speed DATA`."""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import Rows, record
from benchmarks.reports.app import check, drop, running_app
from benchmarks.reports.browser import download, find, open_browser, wait_until_painted
from ficclaim_core.terminal import run_command
from ficclaim_core.text.document import Sentence
from plotcheck.app import AppSettings
from plotcheck.engine import Fact
from plotcheck.findings import KINDS, Finding, Report

BOOK, FINDINGS = "war-and-peace.txt", 300
_EXPORTS = {"marked Word copy": "exports/marked", "style sheet": "sheet/file.docx", "report": "exports/report"}
_PRESS = 'document.body.dispatchEvent(new KeyboardEvent("keydown", { key: arguments[0], bubbles: true }))'


class RandomEngine:
    """Findings between random sentences: only their number and their spread matter here."""

    default_min_confidence = 0.5

    def __init__(self, *_choices: Any) -> None:
        self._chance = random.Random(0)

    def check(self, sentences: Sequence[Sentence]) -> Report:
        findings, chance = [], self._chance
        for index in sorted(chance.sample(range(1, len(sentences)), FINDINGS)):
            passage, evidence = sentences[index].span, sentences[chance.randrange(index)].span
            findings.append(
                Finding(chance.choice(KINDS), chance.uniform(0.5, 1), "Made up.", None, passage, (evidence,))
            )
        return Report(findings)

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return []


def _steps(browser: Any, address: str, book: Path, folder: Path) -> Iterator[str | None]:
    """Does each step and then names it. One without a name is not reported."""
    drop(browser, address, book)
    yield "drop the book"
    check(browser)
    home = browser.current_url.removesuffix("/findings")
    yield None
    browser.refresh()
    yield f"open its {FINDINGS} findings"
    browser.execute_script(_PRESS, "j")
    yield "go to the next"
    browser.execute_script(_PRESS, "d")
    find(browser, "#undo:enabled")
    yield "dismiss it"
    browser.get(f"{home}/sheet")
    yield "open the style sheet"
    second = find(browser, ".entry + .entry").get_attribute("data-name")
    find(browser, ".entry summary").click()
    (field := find(browser, ".entry[open] input")).clear()
    field.send_keys(f"{second}\n")
    find(browser, "#undo[title*=merging]")
    yield "merge two names"
    for name, url in _EXPORTS.items():
        saved = download(browser, folder / name, partial(browser.get, f"{home}/{url}"))
        yield f"save the {name}"
    browser.get(saved.as_uri())
    yield "open that report"


def measure(book: Path, folder: Path) -> Rows:
    rows = []
    with running_app(AppSettings(folder, RandomEngine)) as address, open_browser() as browser:
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        before, page = (time.process_time(), 0.0), None
        for step in _steps(browser, address, book, folder):
            now = time.process_time(), _busy_seconds(browser)
            # A new page starts a new count.
            page, earlier = browser.execute_script("return performance.timeOrigin"), page
            seconds = now[0] - before[0], now[1] - before[1] * (page == earlier)
            if step:
                rows.append({"step": step, "app, CPU s": round(seconds[0], 2), "page, CPU s": round(seconds[1], 2)})
            before = time.process_time(), now[1]
    return rows


def _busy_seconds(browser: Any) -> float:
    """The CPU time of the page's main thread, once it has painted. Other jobs on the machine do not add to it."""
    wait_until_painted(browser)
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    options = parser.parse_args(argv)

    def run() -> None:
        with tempfile.TemporaryDirectory() as scratch:
            rows = measure(data_folder(options.data, "books") / "novels" / BOOK, Path(scratch).resolve())
        record("report_speed", "python -m benchmarks.reports.speed DATA", {"steps": rows})

    return run_command("report_speed", run)


if __name__ == "__main__":
    sys.exit(main())
