import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from benchmarks.record import ROOT
from benchmarks.reports.browser import PATIENCE_SECONDS, download, drop_files, find, press, wait_for


def console_messages(chromium):
    """All but Chromium's remark that the focus was placed before the page's own autofocus, which is no fault."""
    return [
        entry for entry in chromium.get_log("browser") if "Autofocus processing was blocked" not in entry["message"]
    ]


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.setenv("FICCLAIM_DATA", str(tmp_path / "data"))

    def launch():
        command = [sys.executable, "-m", "tests.support.app"]
        server = stack.enter_context(subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        return server, re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]

    with ExitStack() as stack:
        yield launch


def test_a_taken_port_gets_one_line(command, tmp_path, monkeypatch):
    monkeypatch.setenv("FICCLAIM_DATA", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command("--app", "--no-browser", "--port", taken.getsockname()[1])
    assert (result.code, result.err.count("\n")) == (2, 1) and "is taken" in result.err


@pytest.mark.parametrize("arguments", ["--app a.txt", "--app --llm mock", "a.txt --port 1"])
def test_options_that_would_be_ignored_are_refused(command, arguments):
    with pytest.raises(SystemExit, match="2"):
        command(*arguments.split())


@pytest.mark.slow
def test_from_a_folder_to_a_pinned_fact_across_a_crash(launch, chromium, command, write, hold):
    write("The Quay/1.txt", "We met Mara. Mara's eyes were blue. Tom's hair was red.")
    folder = write("The Quay/2.txt", "Mara's eyes were brown. Tom's hair was black.").parent
    server, address = launch()
    assert address in command("--app", "--no-browser").out
    chromium.get_log("performance")
    chromium.get(address)
    find(chromium, "#folder").send_keys(str(folder.resolve()))
    find(chromium, "#go").click()
    assert "brown" in find(chromium, "#early .finding").text

    chromium.get("about:blank")
    server.kill(), server.wait(), hold.unlink()
    server, second = launch()
    chromium.get(second)
    find(chromium, ".shelf a").click()
    find(chromium, ".finding.current [data-status=dismissed]").click()
    find(chromium, ".reason input").send_keys("contact lenses\n")
    press(chromium, "f")
    find(chromium, "#undo[title*=fixed]")
    chromium.refresh()
    assert find(chromium, "#nothing").text == "You have been through them all."
    press(chromium, "u")
    assert "hair" in find(chromium, ".finding.current").text
    find(chromium, "label:has([value=dismissed])").click()
    assert find(chromium, ".finding.current .reason input").get_attribute("value") == "contact lenses"

    find(chromium, "a[href$=sheet]").click()
    find(chromium, "[data-name=Mara] summary").click()
    find(chromium, "[data-name=Mara] .fact .chip").click()
    find(chromium, "#sheet:not([aria-busy]) .fact:has([aria-pressed=true]) .jump").click()
    assert find(chromium, "#context mark").text == "Mara's eyes were blue."
    find(chromium, ".brand").click()
    find(chromium, "form[action$=quit] button").click()
    wait_for(chromium, lambda: "has stopped" in chromium.page_source, "last page")
    assert server.wait(PATIENCE_SECONDS) == 0

    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert all(url.startswith((address, second, "data:", "chrome")) for url in urls)
    assert console_messages(chromium) == []


@pytest.mark.slow
def test_dropped_books_a_merge_and_the_next_draft(launch, chromium, write):
    first = write("Book 1/ch01.txt", "We met Peggy and Tom. Peggy's eyes were blue. Tom's hair was red.")
    second = write("Book 2/ch01.txt", "We met Vesper. Peggy's eyes were brown. Tom's hair was black.")
    chromium.get(launch()[1])
    drop_files(chromium, second.parent, first.parent)
    find(chromium, "#several[open] [value=together]").click()
    find(chromium, "#go").click()
    card = find(chromium, "#review .finding.current").text
    assert card.index("Book 2/ch01.txt") < card.index("Book 1/ch01.txt")

    find(chromium, "a[href$=sheet]").click()
    find(chromium, "[data-name=Peggy] summary").click()
    find(chromium, "[data-name=Peggy] input").send_keys("Vesper\n")
    find(chromium, "#sheet:not([aria-busy]) [aria-label='Split off Vesper']")
    find(chromium, "a[href$=exports]").click()
    saved = download(chromium, Path("saved"), find(chromium, "a[href$='file.json']").click)
    assert json.loads(saved.read_text("utf-8"))["merges"] == [["Peggy", "Vesper"]]

    write(second, "We met Vesper. Peggy's eyes were blue. Tom's hair was black. Tom's hair was grey.")
    drop_files(chromium, first.parent, second.parent)
    find(chromium, "#several[open] [value=together]").click()
    find(chromium, "#go").click()
    assert find(chromium, ".since summary").text == "Since draft 1: 1 new, 1 fixed, 1 still there"
    assert console_messages(chromium) == []
