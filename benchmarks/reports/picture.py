"""Checks the demo story and photographs its HTML report for the README: `python -m benchmarks.reports.picture`."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.record import ROOT
from benchmarks.reports.browser import open_browser, prefer_scheme, wait_until_painted
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import replacing_file
from ficclaim_core.terminal import run_command
from plotcheck.cli import main as plotcheck


def photograph(story: Path, picture: Path, scheme: str, plotcheck_options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        if plotcheck([str(story), "--output", str(page), *plotcheck_options]) != 1:
            raise FicClaimError(f"{story}: the check ended without findings to show, so no picture was taken.")
        with open_browser(Path(folder), 1360, 820, scale=1.5) as browser, replacing_file(picture) as draft:
            prefer_scheme(browser, scheme)
            browser.get(page.as_uri())
            wait_until_painted(browser)
            draft.write_bytes(browser.get_screenshot_as_png())


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options are passed on to plotcheck.")
    parser.add_argument("--story", type=Path, default=Path("examples", "the-lighthouse-ledger.txt"))
    parser.add_argument("--picture", type=Path, default=ROOT / "docs" / "images" / "report.png")
    parser.add_argument("--scheme", choices=("light", "dark"), default="light")
    options, rest = parser.parse_known_args(argv)
    return run_command("report_picture", lambda: photograph(options.story, options.picture, options.scheme, rest))


if __name__ == "__main__":
    sys.exit(main())
