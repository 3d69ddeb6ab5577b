"""Checks the demo story in the app, and photographs it and its report: `python -m benchmarks.reports.picture`."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.record import ROOT
from benchmarks.reports.app import check, drop, running_app
from benchmarks.reports.browser import download, open_browser, prefer_scheme, wait_until_painted
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import replacing_file
from ficclaim_core.terminal import run_command
from plotcheck.app import AppSettings


def photograph(story: Path, pictures: Path, scheme: str) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_app(AppSettings(Path(folder))) as address,
        open_browser(1360, 820, scale=1.5) as browser,
    ):
        prefer_scheme(browser, scheme)
        drop(browser, address, story)
        check(browser)
        if not browser.find_elements("css selector", ".finding"):
            raise FicClaimError(f"{story}: the check ended without findings to show, so no picture was taken.")
        _save(browser, pictures / "app.png")
        export = partial(browser.get, browser.current_url.replace("/findings", "/exports/report"))
        report = download(browser, Path(folder, "report"), export)
        browser.get(report.as_uri())
        _save(browser, pictures / "report.png")


def _save(browser: Any, picture: Path) -> None:
    wait_until_painted(browser)
    with replacing_file(picture) as draft:
        draft.write_bytes(browser.get_screenshot_as_png())


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--story", type=Path, default=ROOT / "examples" / "the-night-bakery.txt")
    parser.add_argument("--pictures", type=Path, default=ROOT / "docs" / "images", help="for app.png and report.png")
    parser.add_argument("--scheme", choices=("light", "dark"), default="light")
    options = parser.parse_args(argv)
    return run_command("report_picture", lambda: photograph(options.story, options.pictures, options.scheme))


if __name__ == "__main__":
    sys.exit(main())
