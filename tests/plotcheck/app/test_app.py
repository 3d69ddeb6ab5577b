import io
import json
import re
import shutil
import zipfile

import docx
import lxml.html
import pytest

from benchmarks.readers.manuscripts import WRITERS
from tests.support import word_files
from tests.support.llm_editor import Editor
from tests.support.llm_server import LLMServer

MARKUP = "<img src=x onerror=alert(1)> {{ 7 * 7 }}"
STORY = """Chapter 1

We met Mara and Tom on Monday. Mara's eyes were blue. Tom's hair was red. Tom's coat was black.

Chapter 2

Mara's eyes were brown. Tom's hair was black. Tom's coat was green. Mara's eyes were perhaps grey.
"""


def decisions(page):
    stored = json.loads(page.get_element_by_id("store").get("data-decisions"))
    return [tuple(filter(None, stored[name].values())) for name in page.xpath("//article/@data-id")]


def passages(page):
    return [card.xpath(".//*[@data-key]/span")[0].text_content() for card in page.xpath("//article")]


def words(page):
    return " ".join(page.text_content().split())


def stored_files(app):
    return [path for path in app.settings.folder.rglob("*") if path.is_file()]


@pytest.fixture
def book(app, stored):
    """`STORY`, checked, as format 1 stores it. Its first finding is dismissed, and its second marked fixed."""
    shutil.copytree(stored / "app-1", app.settings.folder, dirs_exist_ok=True)
    return "/books/0123456789ab"


def test_a_book_of_format_1_opens_whole(app, book):
    assert decisions(app.page(book)) == [("contact lenses", "dismissed"), ("fixed",), ("open",)]
    assert "Tom is an only child." in words(app.page(f"{book}/sheet/pinned"))
    assert "1 finding to look at" in words(app.page("/"))


def test_a_newer_or_damaged_book_is_left_alone_and_can_be_deleted(app, book):
    [path] = app.settings.folder.rglob("book.json")
    for content, message in (('{"format_version": 2}', "Upgrade"), ("{", "damaged")):
        path.write_text(content)
        assert message in words(app.page("/"))
        assert message in app.post(f"{book}/undo").json["error"]
        assert path.read_text() == content
    app.post(f"{book}/delete")
    assert stored_files(app) == []


def test_findings_are_never_shown_on_a_text_that_is_read_differently(app, book):
    next(app.settings.folder.rglob("story.txt")).write_text(f"It rained. {STORY}")
    page = app.page(book)
    assert "needs a new check" in words(page) and not passages(page)


def test_every_step_can_be_undone_after_a_restart(app, book):
    app.decide(book, 2, "dismissed"), app.decide(book, 2, "dismissed", "dyed"), app.decide(book, 0, "open")
    app.restart()
    assert decisions(app.page(book)) == [("open",), ("fixed",), ("dyed", "dismissed")]
    assert [app.post(f"{book}/undo").json["undone"] for _ in range(6)] == [
        "Undid reopening a finding",
        "Undid dismissing a finding",
        "Undid pinning “Tom is an only child.”",
        "Undid marking a finding fixed",
        "Undid dismissing a finding",
        None,
    ]
    assert decisions(app.page(book)) == [("open",)] * 3


def test_the_next_draft_shows_what_is_new_fixed_and_still_there(app, book):
    draft = STORY.replace("coat was green", "coat was black") + "\nTom's hair was white."
    app.checked({"second.md": draft}, f"{book}/drafts")
    page = app.page(book)
    assert "Since draft 1: 1 new, 1 fixed, 1 still there" in words(page)
    assert decisions(page) == [("contact lenses", "dismissed"), ("open",), ("open",)]
    assert page.xpath("//article//*[@class='tag']/text()") == ["Marked fixed, but still there", "New"]
    app.post(f"{book}/doubtful", shown="yes")
    assert "Mara's eyes were perhaps grey." in passages(app.page(book))

    [folder] = app.page(f"{book}/start").xpath("//input[@name='draft']/@value")
    app.post(f"{book}/drafts/remove", draft=folder)
    assert "Tom's coat was green." in passages(app.page(book))
    assert not any(path.name == "second.md" for path in stored_files(app))


def test_exports_hold_the_open_findings(app, book):
    def saved(name):
        return app.client.get(f"{book}/{name}").data

    def word_text(name):
        return "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(saved(name))).paragraphs)

    assert [covered for _, covered, _ in word_files.comments(io.BytesIO(saved("exports/marked")))] == [
        "Tom's coat was green."
    ]
    assert passages(lxml.html.fromstring(saved("exports/report"))) == ["Tom's coat was green."]
    queries = word_text("exports/queries")
    assert "Tom's coat was green." in queries and "Tom's coat was black." in queries
    assert not re.search("pc-|%|eyes", queries)
    assert len(saved("exports/table").splitlines()) == 2
    assert "Tom is an only child." in word_text("sheet/file.docx")
    assert b"Monday" in saved("sheet/file.csv")
    assert all(app.client.get(link).status_code == 200 for link in app.page(f"{book}/exports").xpath("//a/@href"))


@pytest.mark.slow
def test_the_next_check_obeys_pins_and_merges(app, book):
    def names():
        return set(app.page(f"{book}/sheet").xpath("//details/@data-name"))

    assert names() == {"Mara", "Tom"}
    assert "Differs: eye colour" in words(app.page(f"{book}/sheet"))
    assert "is not a name" in app.post(f"{book}/sheet/merge", name=["Mara", "Nobody"]).json["error"]
    app.post(f"{book}/sheet/merge", name=["Mara", "Tom"])
    [merged] = names()
    app.post(f"{book}/sheet/pin", fact="Tom's coat is green.")
    page = app.check(book)
    assert "Tom's coat was black." in passages(page)
    assert {name for each in page.xpath("//article/@data-characters") for name in json.loads(each)} == {merged}
    app.post(f"{book}/sheet/split", name="Tom")
    assert names() == {"Mara", "Tom"}
    [link, *_] = app.page(f"{book}/sheet/timeline").xpath("//a[@class='jump']/@href")
    assert lxml.html.fromstring(app.client.get(link).json["html"]).xpath("//mark/text()") == [
        "We met Mara and Tom on Monday."
    ]


@pytest.mark.slow
def test_a_check_shows_findings_early_and_can_be_cancelled_and_resumed(app, hold):
    book = app.upload({"story.txt": STORY}).json["url"]
    app.post(f"{book}/check", route="private")
    news = app.status(book, lambda news: news["left"])
    assert (news["stage"], passages(lxml.html.fromstring(news["cards"]))[0]) == (
        "Holding on",
        "Mara's eyes were brown.",
    )
    assert "being checked" in app.upload({"story.txt": STORY}, f"{book}/drafts").json["error"]
    app.post(f"{book}/cancel")
    assert "Resume the check" in words(app.page(book))
    app.post(f"{book}/check", route="private")
    app.restart()
    hold.unlink()
    app.status(book, lambda news: "url" in news)
    assert len(passages(app.page(book))) == 3


@pytest.mark.slow
def test_a_series_of_word_files_keeps_its_order_its_names_and_its_text_as_text(app):
    one, two = (WRITERS[".docx"]([text]) for text in ("Mara's eyes were blue.", f"Mara's eyes were red {MARKUP}."))
    book = app.checked({"z<b>/ch01.docx": one, "a/ch01.docx": two, "a/ch02.docx": b"not Word"})
    page = app.page(book)
    assert [each.text_content() for each in page.xpath("//*[@data-key]/small")] == [
        "Here · a/ch01.docx, paragraph 1",
        "Against · z<b>/ch01.docx, paragraph 1",
    ]
    assert MARKUP in passages(page)[0] and page.xpath("//*[@id='incomplete']")
    for url in ("/", *(f"{book}/{name}" for name in ("findings", "start", "sheet", "sheet/timeline", "exports"))):
        page = app.page(url)
        assert not page.xpath("//*[@onerror]") and str(app.settings.folder) not in words(page)
        assert all(link.startswith(("/", "#")) for link in page.xpath("//@src | //@href | //@action"))
    assert zipfile.ZipFile(io.BytesIO(app.client.get(f"{book}/exports/marked").data)).namelist() == [
        "1-ch01.docx",
        "2-ch01.docx",
    ]


def test_a_scrivener_project_is_one_book(app, stored):
    project = stored.parent / "manuscripts" / "Mill.scriv"
    files = {path.relative_to(project.parent).as_posix(): path for path in project.rglob("*") if path.is_file()}
    page = app.page(app.upload({name: path.read_bytes() for name, path in files.items()}).json["url"])
    assert page.xpath("//input[@name='title']/@value") == ["Mill"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "No file"),
        ({"a.txt": ""}, "a.txt: the file is empty"),
        ({"a.docx": b"PK\x03\x04 cut short"}, "a.docx: "),
        ({"../a.txt": STORY}, "cannot be stored"),
        ({"book/../../../a.txt": STORY}, "cannot be stored"),
        ({"a.txt": STORY * 20_000}, "limit of 2 MB"),
    ],
)
def test_a_bad_upload_is_explained_and_leaves_nothing(app, tmp_path, files, message):
    error = app.upload(files).json["error"]
    assert message in error and str(tmp_path) not in error
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_sites_are_refused(app, book, headers):
    for response in (
        app.client.get(f"{book}/findings", headers=headers),
        app.client.post(f"{book}/delete", headers=headers),
    ):
        assert response.status_code in (400, 403) and "Mara" not in response.text
    assert passages(app.page(book))


@pytest.mark.slow
def test_a_model_is_tried_priced_and_used_and_its_replies_go_with_the_book(app, book, monkeypatch, tmp_path):
    with LLMServer(Editor(), pages={"/v1/models": {"data": [{"id": "mock"}]}}) as server:
        setup = {"base_url": server.url, "model": "mock", "key": "sk-secret", "window": "16000", "price": "3,15"}
        assert app.post("/model/models", **setup).json == {"models": ["mock"]}
        assert "caught 0 of 5" in app.post("/model/trial", **setup).json["lines"][0]
        app.post("/model/save")
        assert f"It is sent to mock at {server.url}" in words(app.page(f"{book}/start"))
        server.requests.clear()
        assert "$" in app.client.get(f"{book}/plan").json["detail"] and not server.requests
        stale = app.post(f"{book}/check", route="model", model="another", base_url=server.url)
        assert "Another model" in stale.json["error"]
        page = app.check(book, "model", model="mock", base_url=server.url, max_cost="1")
        assert "Mara's eyes were brown." in passages(page)
        assert {request.headers["authorization"] for request in server.requests} == {"Bearer sk-secret"}
    assert "eye colour" in words(app.page(f"{book}/sheet"))
    assert not any(b"sk-secret" in path.read_bytes() for path in stored_files(app))
    assert any(path.name == "llm.sqlite" for path in stored_files(app))
    app.post(f"{book}/delete")
    assert stored_files(app) == []


@pytest.mark.slow
def test_the_chat_route(app, book):
    [code] = re.findall(r"Its code is (\w+)", app.client.get(f"{book}/chat.txt").text)
    assert "answers no part" in words(app.check(book, "chat", reply="I would rather not."))
    assert len(passages(app.page(f"{book}/findings"))) == 3
    page = app.check(book, "chat", reply=json.dumps({"done": code}))
    assert page.xpath("//*[@id='nothing']") and not page.xpath("//*[@id='incomplete']")
