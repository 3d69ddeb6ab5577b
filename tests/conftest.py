import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _private_cache_for_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FICCLAIM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("FICCLAIM_CONFIG", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    """No test reads another's cached work or saved choices, or the user's."""
    monkeypatch.setenv("FICCLAIM_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("FICCLAIM_CONFIG", str(tmp_path_factory.mktemp("config")))
