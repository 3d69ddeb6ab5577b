import json
from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks.reports.browser import open_browser
from ficclaim_core.errors import FicClaimError
from plotcheck.cli import main
from tests.support.fake_engine import FakeEngine

STORY = """Chapter 1

Mara's eyes were blue. She waited on the quay for the boat. Tom's hair was red.

Chapter 2

The boat came in at noon. Mara's eyes were brown in the sun. Tom's hair was black.
"""


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def quotes(self):
        return [row["passage"]["quote"] for row in self.rows]


@pytest.fixture
def engine(monkeypatch):
    fake = FakeEngine()
    fake.builds = 0

    def choose(*_):
        fake.builds += 1
        return fake

    monkeypatch.setattr("plotcheck.run.choose_engine", choose)
    return fake


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Path(name)

    return write


@pytest.fixture
def story(write):
    return write("story.txt", STORY)


@pytest.fixture
def command(write, capsys):
    def command(*arguments):
        code = main(list(map(str, arguments)))
        return Result(code, *capsys.readouterr())

    return command


@pytest.fixture
def plotcheck(command, engine):
    """The command, with the fake engine."""
    return command


@pytest.fixture
def stored():
    """The folder of files that earlier releases wrote."""
    return Path(__file__).parent.parent / "fixtures" / "plotcheck"


@pytest.fixture(scope="session")
def chromium():
    pytest.importorskip("selenium")
    try:
        driver = open_browser()
    except FicClaimError as error:
        pytest.skip(str(error))
    with driver:
        yield driver
