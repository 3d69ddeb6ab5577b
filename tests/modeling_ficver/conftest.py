import pytest

from tests.support.ficver import save_tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(autouse=True)
def _exact_arithmetic(monkeypatch):
    monkeypatch.setenv("FICCLAIM_DTYPE", "float32")
