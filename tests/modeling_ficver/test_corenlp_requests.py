from pathlib import Path

from modeling_ficver.graphs import corenlp
from tests.support import corenlp_server


def test_a_running_server_is_told_to_allow_more_than_its_15_seconds(monkeypatch):
    with corenlp_server.running() as server:
        monkeypatch.setenv("CORENLP_URL", server.url)
        corenlp.CoreNLPExtractor().extract(["Tom sold horses."])
    assert int(server.received[0]["timeout"]) > 15_000


def test_the_servers_address_is_not_taken_for_the_downloads(monkeypatch, tmp_path):
    import stanza

    def download(folder, url="the default, which is $CORENLP_URL", **_):
        Path(folder, "corenlp.jar").write_text(url, "utf-8")

    monkeypatch.setenv("CORENLP_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(stanza, "install_corenlp", download)
    corenlp.install()
    assert "stanfordnlp/CoreNLP" in (tmp_path / "home" / "corenlp.jar").read_text("utf-8")
