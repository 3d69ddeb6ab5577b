import datasets
import pytest


@pytest.fixture(autouse=True)
def _private_datasets_cache(tmp_path, monkeypatch):
    """For this process, and for those that it starts."""
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets-cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "datasets-cache"))
    monkeypatch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")
