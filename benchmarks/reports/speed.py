"""How quick the HTML report is on a very long book: `python -m benchmarks.reports.speed DATA`."""

import argparse
import random
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks.record import record
from benchmarks.reports.browser import open_browser, wait_until_painted
from ficclaim_core.storage.files import write_text
from ficclaim_core.terminal import run_command
from plotcheck.findings import KINDS, Finding, Report
from plotcheck.inputs.loading import read_inputs
from plotcheck.reports.html import html_page
from plotcheck.reports.outcome import Outcome
from plotcheck.review import Criteria, Review

BOOKS = {"the-sign-of-the-four": 20, "war-and-peace": 300}
KEY_PRESSES = "jejejdjeje"
_PRESS = 'document.body.dispatchEvent(new KeyboardEvent("keydown", { key: arguments[0], bubbles: true }))'


def made_up_outcome(book: Path, count: int) -> Outcome:
    """Findings between random sentences: only their number and their spread matter here."""
    [story], chance = read_inputs([book]).stories, random.Random(0)
    findings = []
    for index in sorted(chance.sample(range(1, len(story.sentences)), count)):
        passage, evidence = story.sentences[index].span, story.sentences[chance.randrange(index)].span
        findings.append(Finding(chance.choice(KINDS), chance.uniform(0.5, 1), "Made up.", None, passage, (evidence,)))
    return Outcome(Criteria(), [Review(story, Report(findings), 0.5)])


def measure(book: Path, count: int, folder: Path) -> dict[str, Any]:
    outcome, page = made_up_outcome(book, count), folder / f"{book.stem}.html"
    began = time.process_time()
    write_text(page, html_page(outcome))
    writing = time.process_time() - began
    with open_browser(folder) as browser:
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        browser.get(page.as_uri())
        moments = [_busy_seconds(browser)]
        for key in KEY_PRESSES:
            browser.execute_script(_PRESS, key)
            moments.append(_busy_seconds(browser))
    return {
        "book": book.stem,
        "words": f"{len(outcome.documents[0].text.split()):,}",
        "findings": count,
        "page, MB": round(page.stat().st_size / 1e6, 1),
        "to write, CPU s": round(writing, 1),
        "to open, CPU s": round(moments[0], 1),
        "a key press, median CPU ms": round(1000 * statistics.median(b - a for a, b in pairwise(moments))),
    }


def _busy_seconds(browser: Any) -> float:
    """The CPU time of the page's main thread, once it has painted. Other jobs on the machine do not add to it."""
    wait_until_painted(browser)
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds novels/")
    parser.add_argument("--pages", type=Path, help="keep the pages in this folder")
    options = parser.parse_args(argv)

    def run() -> None:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.pages or Path(scratch)).resolve()
            rows = [measure(options.data / "novels" / f"{name}.txt", count, folder) for name, count in BOOKS.items()]
        record("report_speed", "python -m benchmarks.reports.speed DATA", {"page": rows})

    return run_command("report_speed", run)


if __name__ == "__main__":
    sys.exit(main())
