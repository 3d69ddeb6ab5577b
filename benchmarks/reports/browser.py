"""Headless Chromium, for looking at the HTML report and the app."""

import os
import shutil
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError

_QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


def open_browser(downloads: Path, width: int = 1440, height: int = 900, scale: float = 1) -> Any:
    """A Selenium driver, to be used in a `with` block. It drives the programs on PATH and downloads none."""
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    chromedriver = shutil.which("chromedriver")
    if browser is None or chromedriver is None:
        raise FicClaimError("Chromium or chromedriver is not on PATH. On Debian: apt install chromium chromium-driver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*_QUIET.split(), "disable-sync", "disable-dev-shm-usage", *(["no-sandbox"] if is_root else [])]:
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(options, webdriver.ChromeService(chromedriver))
    resize(driver, width, height, scale)
    return driver


def resize(driver: Any, width: int = 1440, height: int = 900, scale: float = 1) -> None:
    screen = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def find(driver: Any, selector: str, seconds: float = 30) -> Any:
    """The first element that `selector` matches, once there is one."""
    from selenium.webdriver.support.wait import WebDriverWait

    waiting = WebDriverWait(driver, seconds, poll_frequency=0.1)
    return waiting.until(lambda _: driver.find_element("css selector", selector), f"nothing matches {selector}")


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
