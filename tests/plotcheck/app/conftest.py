import io
import time

import lxml.html
import pytest

from plotcheck.app.site import create_site
from plotcheck.app.views.context import AppState
from tests.support.app import stand_in_settings


class AppVisitor:
    """Does by requests what the app's pages do."""

    def __init__(self, settings):
        self.settings = settings
        self.start()

    def start(self):
        self.state = AppState(self.settings)
        self.state.checks.resume()
        self.client = create_site(self.state).test_client()

    def restart(self):
        self.state.checks.close()
        self.start()

    def post(self, url, **fields):
        return self.client.post(url, data=fields, headers={"Accept": "application/json"})

    def page(self, url):
        response = self.client.get(url, follow_redirects=True)
        assert response.status_code == 200, response.text
        return lxml.html.fromstring(response.text)

    def upload(self, files, url="/books"):
        contents = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
        return self.post(url, files=[(io.BytesIO(data), name) for name, data in contents.items()])

    def status(self, book, until):
        for _ in range(12_000):
            if until(news := self.client.get(f"{book}/status").json):
                return news
            time.sleep(0.05)
        raise AssertionError(news)

    def check(self, book, route="private", **fields):
        assert self.post(f"{book}/check", route=route, **fields).status_code == 302
        self.status(book, lambda news: "url" in news)
        return self.page(book)

    def checked(self, files, url="/books"):
        self.check(book := self.upload(files, url).json["url"])
        return book

    def decide(self, book, number, status, reason=""):
        page = self.page(book)
        finding, draft = page.xpath("//article/@data-id")[number], page.get_element_by_id("store").get("data-draft")
        assert self.post(f"{book}/decisions", id=finding, draft=draft, status=status, reason=reason).status_code == 200


@pytest.fixture(autouse=True)
def _no_keyring(monkeypatch):
    import keyring
    from keyring.backends.null import Keyring

    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setattr(keyring.core, "_keyring_backend", Keyring())


@pytest.fixture
def app(tmp_path):
    visitor = AppVisitor(stand_in_settings(folder=tmp_path / "data", largest_upload=2_000_000))
    yield visitor
    visitor.state.checks.close()


@pytest.fixture
def hold(tmp_path, monkeypatch):
    """While this file exists, no check ends."""
    monkeypatch.setenv("HOLD", str(path := tmp_path / "hold"))
    path.touch()
    return path
