import hashlib
import io
import json
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import datasets
import pytest

from ficclaim_core.storage.files import read_json_lines
from ficclaim_dataset import read_manifest
from ficclaim_dataset.cli import main
from ficclaim_dataset.grounded.published import EDITION
from ficclaim_dataset.sources import downloads
from tests.support.stories import story, write_json_lines

EBOOK = f"""<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"><body>
<article id="mill"><header><h2>I</h2><p>The Mill</p></header><p>It was\u2060—<i>old</i>.<a epub:type="noteref">1</a></p>
<p>{story(1)}</p></article></body></html>"""
FILES = {"mill.xhtml": EBOOK, "tale.csv": 'section,text\r\n1,"One.\n\nTwo."\r\n2,Three.\r\n'}
POSTS = {"kaggle_10_1.txt": f"{story(2)} Thanks for reading!", "kaggle_9_1.txt": story(3)}
TEXT = f"It was—old.\n\n{' '.join(story(1).split())}"


def write_archive(repository, files):
    (path := Path("mirror", repository, "archive", "abc.tar.gz")).parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"top/text/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


def entry(repository, files, license, stories):
    write_archive(repository, files)
    listing = "".join(f"{hashlib.sha256(files[name].encode()).hexdigest()}  {name}\n" for name in sorted(files))
    pin = {"commit": "abc", "sha256": hashlib.sha256(listing.encode()).hexdigest(), "folder": "text/", "files": ".+"}
    return {"repository": repository, "prefix": "", "license": license, "stories": stories, **pin}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    listed = {"public-domain": {"mill": [], "tale": ["tale.csv"]}, "books": {"mill": ["mill.xhtml"]}}
    entries = [entry("a/b", FILES, "CC0", listed), entry("a/posts", POSTS, None, {"reddit": {}})]
    monkeypatch.setattr(downloads, "CATALOGUE", Path(write_json_lines(tmp_path / "catalogue.jsonl", entries)))
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "downloads")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="mirror")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("FICCLAIM_GITHUB", f"http://127.0.0.1:{server.server_port}")
        yield
        server.shutdown()


def test_the_data_folder_holds_the_text_and_is_written_again_without_the_server(mirror):
    command = ["download", "data", "--stories", "public-domain", "books"]
    assert main(command) == 0
    Path("mirror").rename("gone")
    assert main(command) == 0
    rows = list(read_json_lines(Path("data/stories/public_domain.jsonl.gz")))
    assert [(row["id"], row["text"]) for row in rows] == [("mill", TEXT), ("tale", "One.\n\nTwo.\n\nThree.")]
    assert rows[0]["source"] == "github.com/a/b@abc:text/mill.xhtml"
    assert Path("data/mill.txt").read_text("utf-8").endswith(f"The Mill\n\n{TEXT}\n")


@pytest.mark.parametrize(
    ("name", "first", "licensed"), [("public-domain", "mill", True), ("reddit", "kaggle_9_1", False)]
)
def test_a_build_downloads_its_stories(mirror, build, name, first, licensed):
    rows = [row for split in build("--stories", name).values() for row in split]
    assert first in {row["story_id"] for row in rows}
    assert "Thanks" not in json.dumps(rows)
    assert read_manifest("ficclaim")["licensed"] == licensed


def test_a_changed_source_is_refused_and_not_kept(mirror, refusal):
    write_archive("a/b", FILES | {"tale.csv": "text\nOther."})
    assert "checksum" in refusal("download", "data")
    assert not Path("data").exists()
    write_archive("a/b", FILES)
    assert main(["download", "data"]) == 0


def test_every_story_of_the_published_edition_can_be_downloaded():
    entries = read_json_lines(downloads.CATALOGUE)
    known = {entry["prefix"] + name for entry in entries for name in entry["stories"].get("public-domain", ())}
    assert {entry["story_id"] for entry in read_json_lines(EDITION)} <= known


def test_the_authors_examples_are_imported_with_their_own_negations(build, capsys):
    examples = {
        "1-err_continuity0": "continuity [2]\nAnn ran.\nShe fell.\nIt did not rain.",
        "1-err_continuity3": "continuity [0]\r\nAnn did not run.\r\nShe fell.\r\nIt rained.\r\n",
        "1-err_continuity6": "continuity [0]\nNo.\nAnn stood.\nShe fell.\nIt rained.",
        "2-err_continuity1": 'continuity [2, 1]\nAnn ran.\n"She did not\nIt was dry.',
    }
    Path("copy/FicClaim/documents").mkdir(parents=True)
    for name, text in examples.items():
        Path(f"copy/FicClaim/documents/synthetic_kaggle_1_770_{name}.txt").write_bytes(text.encode())
    assert build("--stories", "copy", "--negator", "authors")["train"]["error_indices"] == [[2], [0]]
    assert "1 examples whose lines do not match" in capsys.readouterr().err
    [row] = build("--stories", "copy", "--negator", "authors", config="two_errors")["train"]
    assert (row["sentences"], row["labels"]) == (["Ann ran.", '"She did not', "It was dry."], [0, 1, 1])
    assert row["original_sentences"] == ["Ann ran.", "She fell.", "It rained."]
    assert not read_manifest("ficclaim")["licensed"]
