"""Deep nesting and gzip bombs get a line that states the limit, in every option that reads such a file."""

import gzip
from importlib import import_module
from pathlib import Path

import pytest

DEEP = "[" * 100_000 + "]" * 100_000
FILES = {
    "deep.json": f'{{"format": "plotcheck bible", "a": {DEEP}}}'.encode(),
    "deep.jsonl": f'{{"a": {DEEP}}}\n'.encode(),
    "just-over.jsonl": f'{{"a": {"[" * 100}{"]" * 100}}}\n'.encode(),
    "deep.toml": f"a = {DEEP}".encode(),
    "dotted.toml": b"a" + b".a" * 100_000 + b" = 1",
}


@pytest.mark.parametrize(
    "line",
    [
        "plotcheck story.txt --canon deep.json",
        "plotcheck story.txt --baseline deep.jsonl",
        "plotcheck story.txt --baseline just-over.jsonl",
        "plotcheck story.txt --ignore bomb.gz",
        "evigenerate prompts --prompts deep.toml",
        "evigenerate prompts --prompts dotted.toml",
        "evigenerate check --input bomb.gz",
        "ficclaim_dataset build --stories deep.jsonl",
        "ficclaim_dataset build --stories bomb.jsonl.gz",
        "ficclaim_dataset score deep.jsonl",
        "ficclaim_dataset score bomb.gz",
    ],
)
def test_a_file_past_a_limit_is_refused_by_name(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    package, *arguments = line.split()
    name = arguments[-1]
    Path(name).write_bytes(FILES.get(name) or gzip.compress(b"a" * 1_000_000) * 3000)
    Path("story.txt").write_text("She rowed out.", "utf-8")
    assert import_module(f"{package}.cli").main(arguments) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert name in message and "the limit of 100" in message
