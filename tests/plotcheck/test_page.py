import json
import os
from pathlib import Path

import lxml.html
import pytest

from benchmarks.reports.browser import download, find, prefer_scheme, press, resize, wait_until_painted

MARKUP = "</script><img src=x.png onerror=alert(1)> {{ 7 * 7 }}"
FILLER = "The tide went out and the boats lay over on the mud until evening.\n\n" * 200
BOOK = (
    f"Chapter 1\n\nWe met Mara and Tom. Mara's eyes were blue. Tom's coat was red.\n\n{FILLER}"
    f"Chapter 2\n\n{FILLER}Mara's eyes were brown {MARKUP}.\n\nTom's coat was green. Tom's coat was perhaps grey.\n"
)
NAMES = [f"{first}{rest}" for first in "BDFGHJKLMN" for rest in ("ola", "ettie", "ubert", "irk", "anna", "ustin")]
CROWDED = "".join(
    f"Chapter {number}\n\n{name}'s eyes were {colour}.\n\n{FILLER[: 68 * 2]}"
    for number, (name, colour) in enumerate(
        [*((name, "blue") for name in NAMES), *((NAMES[n * 37 % 60], "red") for n in range(60))], start=1
    )
)


def test_the_page_holds_the_whole_manuscript_as_text(plotcheck, write):
    text = f"Chapter 1\n\nMara's eyes were blue. It was\nillegible.\n\n* * *\n\nMara's eyes were brown {MARKUP}.\n"
    page = lxml.html.fromstring(plotcheck(write("a&b.txt", text), "--format", "html").out)
    assert "".join(page.xpath("//*[@id='book']/section//text()")).split() == text.split()
    assert page.xpath("//mark[@data-skipped]/text()") == ["It was\nillegible."]
    assert page.xpath("//*[@id='incomplete']")
    assert len(page.xpath("//script")) == 1
    assert not page.xpath("//img | //*[@src]")
    assert all(link.startswith(("#", "data:")) for link in page.xpath("//@href"))


def test_every_quote_is_marked_in_the_manuscript(plotcheck, write):
    write("book/1.md", "# One\n\n*Mara's eyes* were blue.")
    write("book/2.txt", "Mara's eyes were red. Tom's hair was red.")
    notes = write("notes.txt", "- Tom's hair is black")
    page = lxml.html.fromstring(plotcheck("book", "--canon", notes, "--format", "html").out)
    quotes = page.xpath("//*[@data-key]")
    assert len(quotes) == 4
    for quote in quotes:
        marked = page.xpath(f"//mark[@data-quotes='{quote.get('data-key')}']//text()")
        assert "".join(marked) == quote.find("span").text_content()


@pytest.fixture
def show(chromium, plotcheck, write):
    def show(text=BOOK, *options, name="report.html"):
        plotcheck(write("book.txt", text), "--min-confidence", "0", "--output", name, *options)
        # A file's age tells one report from the next, and is known only to the second.
        os.utime(name, (0, 1_700_000_000 + 60 * len(list(Path().glob("*.html")))))
        chromium.get_log("performance")
        chromium.get(Path(name).resolve().as_uri())
        wait_until_painted(chromium)
        return chromium

    yield show
    resize(chromium)
    chromium.execute_script("localStorage.clear()")
    assert chromium.get_log("browser") == []


def open_kinds(page):
    return [card.get_attribute("data-kind") for card in page.find_elements("css selector", ".finding:not(.folded)")]


def in_view(page, pane, selector):
    return page.execute_script(
        """const frame = document.querySelector(arguments[0]).getBoundingClientRect();
        return [...document.querySelectorAll(arguments[0] + " " + arguments[1])]
          .filter((mark) => mark.checkVisibility({ visibilityProperty: true }))
          .filter((mark) => mark.getBoundingClientRect().top > frame.top)
          .filter((mark) => mark.getBoundingClientRect().bottom < Math.min(frame.bottom, innerHeight))
          .map((mark) => mark.textContent);""",
        pane,
        selector,
    )


def marked_in_view(page):
    wait_until_painted(page)
    return in_view(page, "#book", "mark.current.clash")


def mouse(page):
    from selenium.webdriver import ActionChains

    return ActionChains(page, duration=0)


def exported(page, folder):
    return download(page, Path(folder), find(page, "#export").click).read_text("utf-8")


def test_keys_and_clicks_lead_through_a_page_that_makes_no_request(show):
    page = show()
    assert MARKUP in find(page, ".finding .quote").text
    assert marked_in_view(page) == ["brown"]
    press(page, "e")
    assert marked_in_view(page) == ["blue"]
    press(page, "j")
    assert marked_in_view(page) == ["green"]
    find(page, ".finding.current .quote.evidence").click()
    assert marked_in_view(page) == ["red"]
    mouse(page).double_click(find(page, "#book mark.current.clash.evidence")).perform()
    assert (marked_in_view(page), page.execute_script("return String(getSelection())")) == (["red"], "red")
    find(page, ".finding.current").send_keys("m")
    assert page.switch_to.active_element.get_attribute("id") == "book"
    press(page, "m\t\t\t\t")
    assert page.switch_to.active_element.get_attribute("id") == "book"
    events = [json.loads(entry["message"])["message"] for entry in page.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
    assert {url for url in requests if not url.startswith(("data:", "chrome"))} == {page.current_url}


def test_filters_count_what_they_would_leave(show):
    page = show()
    find(page, "#kind [value=object]").click()
    assert open_kinds(page) == ["object", "object"]
    assert len(page.find_elements("css selector", "#map g:not(.out)")) == 2
    assert [each.text for each in page.find_elements("css selector", "#character option")][1:] == [
        "Tom (2)",
        "Mara (0)",
    ]
    find(page, "#confidence [value='50']").click()
    assert (open_kinds(page), find(page, "#character [value=Tom]").text) == (["object"], "Tom (1)")
    find(page, "#character [value=Mara]").click()
    assert find(page, "#nothing").is_displayed()


def test_an_export_keeps_remarks_and_a_removed_id_stays_removed(show, plotcheck, write):
    earlier = write("earlier.txt", "# Asked the editor\npc-0123456789  # contact lenses\n")
    page = show(BOOK, "--ignore", earlier)
    press(page, "ddduu")
    find(page, ".folded .chip").click()
    page.refresh()
    wait_until_painted(page)
    assert open_kinds(page) == ["object", "object"]
    *kept, new = exported(page, "first").splitlines()
    assert (kept[1:], new[13:]) == (earlier.read_text("utf-8").splitlines(), "  # It’s meant")
    both = write("both.txt", "\n".join([*kept, new]))
    assert plotcheck("book.txt", "--ignore", both, "--format", "jsonl").quotes == ["Tom's coat was green."]

    page = show(BOOK, "--ignore", earlier, name="next.html")
    assert len(open_kinds(page)) == 3
    assert exported(page, "second").splitlines() == kept


def test_a_crowded_page_acts_on_what_was_pointed_at(show):
    page = show(CROWDED)
    assert len(page.find_elements("css selector", "#labels span")) > 20
    missed = page.execute_script(
        """const svg = document.querySelector("#map svg"), frame = svg.getBoundingClientRect();
        return [...svg.children].filter((arc) => {
          const { x, y } = arc.querySelector("polyline").points[32];
          svg.dispatchEvent(new PointerEvent("pointerup", { clientX: frame.x + x, clientY: frame.y + y }));
          return !arc.matches(".current");
        }).length;"""
    )
    assert missed == 0
    mouse(page).click(find(page, "#map g circle.evidence")).perform()
    assert marked_in_view(page) == ["blue"]

    cards, scrolled = page.find_elements("css selector", ".finding"), "return findings.scrollTop"
    cards[0].click()
    page.execute_script("arguments[0].scrollIntoView()", cards[30])
    before = page.execute_script(scrolled)
    mouse(page).double_click(find(cards[30], "[data-status=dismissed]")).perform()
    assert (len(open_kinds(page)), page.execute_script(scrolled)) == (59, before)
    cards[32].send_keys("d")
    assert [card.get_attribute("data-state") for card in (cards[0], cards[32])] == ["open", "dismissed"]


def test_narrow_light_and_dark(show):
    page = show()

    def background(scheme):
        prefer_scheme(page, scheme)
        return find(page, "body").value_of_css_property("background-color")

    light, dark = background("light"), background("dark")
    find(page, "#theme").click()
    assert background("dark") == light != dark
    resize(page, 360, 640)
    wait_until_painted(page)
    assert len(in_view(page, "#findings", ".current .quote")) == 2
    find(page, ".current .quote.evidence").click()
    assert marked_in_view(page) == ["blue"]
