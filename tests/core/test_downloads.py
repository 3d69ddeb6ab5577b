from types import SimpleNamespace

from ficclaim_core.models.downloads import announce_download


def test_a_download_is_announced_with_its_size_and_a_folder_is_not(tmp_path, monkeypatch, caplog):
    shards = [SimpleNamespace(file_size=size) for size in (5_000_000_000, 67_000_000)]
    monkeypatch.setattr("huggingface_hub.is_offline_mode", lambda: False)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, allow_patterns, dry_run: dry_run and shards)
    announce_download(tmp_path)
    announce_download("ada/absent")
    assert caplog.messages == ["Downloading ada/absent, once: 5,067 MB."]
