"""Headless Chromium, for looking at the HTML report and the app."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError, first_line

# Only a fault waits this long. A busy machine may take a minute over a step.
PATIENCE_SECONDS = 600
_QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


def open_browser(width: int = 1440, height: int = 900, scale: float = 1) -> Any:
    """A Selenium driver, to be used in a `with` block. It drives the programs on PATH and downloads none."""
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    chromedriver = shutil.which("chromedriver")
    if browser is None or chromedriver is None:
        raise FicClaimError("Chromium or chromedriver is not on PATH. On Debian: apt install chromium chromium-driver")
    from selenium import webdriver
    from selenium.common import WebDriverException

    options = webdriver.ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*_QUIET.split(), "disable-sync", "disable-dev-shm-usage", *(["no-sandbox"] if is_root else [])]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    try:
        driver: Any = webdriver.Chrome(options, webdriver.ChromeService(chromedriver))
    except WebDriverException as error:
        raise FicClaimError(f"Chromium did not start: {first_line(error)}") from None
    driver.command_executor.client_config.timeout = PATIENCE_SECONDS
    driver.set_script_timeout(PATIENCE_SECONDS)
    resize(driver, width, height, scale)
    return driver


def resize(driver: Any, width: int = 1440, height: int = 900, scale: float = 1) -> None:
    screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def wait_for(driver: Any, found: Callable[[], Any], what: str) -> Any:
    from selenium.webdriver.support.wait import WebDriverWait

    return WebDriverWait(driver, PATIENCE_SECONDS, poll_frequency=0.4).until(lambda _: found(), f"no {what}")


def find(driver: Any, selector: str) -> Any:
    """The first element that `selector` matches, once there is one."""
    return wait_for(driver, lambda: driver.find_element("css selector", selector), selector)


def download(driver: Any, folder: Path, start: Callable[[], None]) -> Path:
    """The file that `start` makes the browser save, once it is whole. `folder` must be new."""
    folder.mkdir()
    driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder.resolve())})
    start()

    def whole() -> Path | None:
        saved = list(folder.iterdir())
        is_whole = len(saved) == 1 and saved[0].suffix != ".crdownload" and not saved[0].name.startswith(".")
        return saved[0] if is_whole and saved[0].stat().st_size else None

    return wait_for(driver, whole, "download")


def drop_files(driver: Any, *paths: Path) -> None:
    """Drag files or folders on to the page."""
    data = {"items": [], "files": [str(path.resolve()) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "dragOver", "drop"):
        driver.execute_cdp_cmd("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data})
        wait_until_painted(driver)


def press(driver: Any, keys: str) -> None:
    for key in keys:
        driver.switch_to.active_element.send_keys(key)
        wait_until_painted(driver)


def prefer_scheme(driver: Any, scheme: str) -> None:
    """Act as a system that is set to `light` or `dark`."""
    driver.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )


def wait_until_painted(driver: Any) -> None:
    driver.execute_async_script(
        "const done = arguments[0], frame = (n) => (n ? requestAnimationFrame(() => frame(n - 1)) : done()); frame(4);"
    )
