import json
import time
from pathlib import Path

import lxml.html
import pytest

from benchmarks.reports.browser import open_browser, prefer_scheme, wait_until_painted
from ficclaim_core.errors import FicClaimError

MARKUP = "</script><img src=x.png onerror=alert(1)> {{ 7 * 7 }}"
FILLER = "The tide went out and the boats lay over on the mud until evening.\n\n" * 400
BOOK = (
    f"Chapter 1\n\nWe met Mara and Tom. Mara's eyes were blue. Tom's coat was red.\n\n{FILLER}"
    f"Chapter 2\n\n{FILLER}Mara's eyes were brown {MARKUP}.\n\nTom's coat was green. Tom's coat was perhaps grey.\n"
)


def test_the_page_holds_the_whole_manuscript_as_text(plotcheck, write):
    text = f"Chapter 1\n\nMara's eyes were blue. It was\nillegible.\n\n* * *\n\nMara's eyes were brown {MARKUP}.\n"
    page = lxml.html.fromstring(plotcheck(write("a&b.txt", text), "--format", "html").out)
    book = page.get_element_by_id("book")
    assert book.text_content().split() == text.split()
    assert "".join(book.xpath(".//mark[@data-passage]/text()")) == f"Mara's eyes were brown {MARKUP}."
    assert book.xpath(".//mark[@class='skipped']/text()") == ["It was\nillegible."]
    assert page.xpath("//*[@class='warning']")
    assert len(page.xpath("//script")) == 1
    assert not page.xpath("//img | //*[@src]")
    assert all(link.startswith(("#", "data:")) for link in page.xpath("//@href"))


def test_every_quote_has_its_place_in_the_manuscript(plotcheck, write):
    (
        write("book/1.md", "# One\n\n*Mara's eyes* were blue."),
        write("book/2.txt", "Mara's eyes were red. Tom's hair was red."),
    )
    notes = write("notes.txt", "- Tom's hair is black")
    page = lxml.html.fromstring(plotcheck("book", "--canon", notes, "--format", "html").out)
    quotes = page.xpath("//button[@data-target]")
    assert len(quotes) == 4
    for quote in quotes:
        assert quote.find("span").text_content().startswith(page.get_element_by_id(quote.get("data-target")).text)


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def chromium(downloads):
    pytest.importorskip("selenium")
    try:
        driver = open_browser(downloads)
    except FicClaimError as error:
        pytest.skip(str(error))
    with driver:
        yield driver


@pytest.fixture
def page(chromium, plotcheck, write):
    earlier = write("earlier.txt", "pc-0123456789")
    plotcheck(write("book.txt", BOOK), "--min-confidence", "0", "--ignore", earlier, "--output", "report.html")
    chromium.get_log("performance")
    chromium.get(Path("report.html").resolve().as_uri())
    wait_until_painted(chromium)
    yield chromium
    assert chromium.get_log("browser") == []
    chromium.execute_script("localStorage.clear()")


def find(page, selector):
    return page.find_element("css selector", selector)


def press(page, keys):
    for key in keys:
        page.switch_to.active_element.send_keys(key)
    wait_until_painted(page)


def kinds_shown(page):
    return page.execute_script(
        "return [...document.querySelectorAll('.finding:not([hidden])')].map(f => f.dataset.kind)"
    )


def marked_in_view(page):
    return page.execute_script(
        """const frame = document.getElementById("book").getBoundingClientRect();
        return [...document.querySelectorAll("#book mark.current.clash")]
          .filter((mark) => mark.getBoundingClientRect().top > frame.top)
          .filter((mark) => mark.getBoundingClientRect().bottom < frame.bottom)
          .map((mark) => mark.textContent);"""
    )


@pytest.mark.slow
def test_the_page_makes_no_request(page):
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in requests if not url.startswith(("data:", "chrome"))} == {page.current_url}
    assert MARKUP in find(page, ".finding .quote").text


@pytest.mark.slow
def test_keys_and_clicks_jump_between_the_passages(page):
    assert marked_in_view(page) == ["brown"]
    press(page, "e")
    assert marked_in_view(page) == ["blue"]
    press(page, "j")
    assert marked_in_view(page) == ["green"]
    find(page, ".finding.current .quote.evidence").click()
    wait_until_painted(page)
    assert marked_in_view(page) == ["red"]
    find(page, "#book mark.current.clash.evidence").click()
    wait_until_painted(page)
    assert marked_in_view(page) == ["green"]


@pytest.mark.slow
def test_filters(page):
    find(page, "#kind [value=object]").click()
    assert kinds_shown(page) == ["object", "object"]
    assert len(page.find_elements("css selector", "#map g:not(.out)")) == 2
    find(page, "#confidence").click()
    assert kinds_shown(page) == ["object"]
    find(page, "#character [value=Mara]").click()
    assert find(page, "#nothing").is_displayed()
    find(page, "#kind [value='']").click()
    assert kinds_shown(page) == ["appearance"]


@pytest.mark.slow
def test_dismissals_are_remembered_and_exported_for_ignore(page, plotcheck, downloads):
    press(page, "ddu")
    page.refresh()
    assert kinds_shown(page) == ["object", "object"]
    find(page, "#export").click()
    exported = downloads / "dismissed.txt"
    for _ in range(300):
        if exported.exists() and exported.stat().st_size:
            break
        time.sleep(0.1)
    assert "pc-0123456789" in exported.read_text("utf-8")
    assert plotcheck("book.txt", "--ignore", exported, "--format", "jsonl").quotes == ["Tom's coat was green."]


@pytest.mark.slow
def test_light_and_dark(page):
    def background(scheme):
        prefer_scheme(page, scheme)
        return find(page, "body").value_of_css_property("background-color")

    light, dark = background("light"), background("dark")
    find(page, "#theme").click()
    assert background("dark") == light != dark
