import keyring
import pytest
from keyring.backend import KeyringBackend

from tests.support.fake_engine import FakeEngine
from tests.support.llm_editor import Editor
from tests.support.llm_server import LLMServer


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.passwords = {}

    def get_password(self, service, username):
        return self.passwords.get((service, username))

    def set_password(self, service, username, password):
        self.passwords[service, username] = password

    def delete_password(self, service, username):
        del self.passwords[service, username]


@pytest.fixture(autouse=True)
def passwords(monkeypatch):
    """No test reaches the developer's own keyring."""
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend := MemoryKeyring())
    monkeypatch.delenv("FICCLAIM_API_KEY", raising=False)
    return backend.passwords


@pytest.fixture(autouse=True)
def no_networks(request, monkeypatch):
    """Only slow tests load the networks with which an estimate counts slips."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr("plotcheck.llm.forecast.signs_of_slips", lambda story: 2)


@pytest.fixture
def server():
    with LLMServer(Editor(), pages={"/v1/models": {"data": [{"id": "mock"}, {"id": "other"}]}}) as running:
        yield running


@pytest.fixture
def default_engine(monkeypatch):
    """The command's default engine, with no model behind it. It knows coats and hair, which the mock LLM does not."""
    monkeypatch.setattr("plotcheck.local.LocalEngine", FakeEngine)
