"""The app on an empty library, and a writer's first steps in it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from waitress import create_server

from benchmarks.reports.browser import drop_files, find, wait_until_painted
from ficclaim_core.errors import FicClaimError
from plotcheck.app import AppSettings
from plotcheck.app.server import HOST
from plotcheck.app.site import create_site
from plotcheck.app.views.context import AppState


@contextmanager
def running_app(settings: AppSettings) -> Iterator[str]:
    """Its address. It is served from this process, until that ends, so that its CPU time can be read."""
    state = AppState(settings)
    server = create_server(create_site(state), threads=8, host=HOST, port=0)
    threading.Thread(target=server.run, daemon=True).start()
    try:
        yield f"http://{HOST}:{server.effective_port}/"
    finally:
        state.checks.close()


def drop(browser: Any, address: str, book: Path) -> None:
    browser.get(address)
    drop_files(browser, book)
    find(browser, "#go")


def check(browser: Any) -> None:
    find(browser, "#go").click()
    if (reached := find(browser, "#review, #stopped")).get_attribute("id") == "stopped":
        raise FicClaimError(reached.text)
    wait_until_painted(browser)
