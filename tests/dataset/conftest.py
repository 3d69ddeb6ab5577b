import datasets
import pytest

from ficclaim_dataset.cli import main
from tests.support.libraries import use_private_datasets_cache


@pytest.fixture(autouse=True)
def _private_folders(tmp_path, monkeypatch):
    use_private_datasets_cache(monkeypatch, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="package")
def bundled(tmp_path_factory):
    """The folder that `ficclaim build` writes from the first bundled stories."""
    out = tmp_path_factory.mktemp("bundled") / "ficclaim"
    assert main(["build", "--out", str(out), "--max-stories", "60"]) == 0
    return out


@pytest.fixture
def build():
    """Build one config into ./ficclaim and load it."""

    def run(*options, config="one_error"):
        assert main(["build", "--configs", config, *map(str, options)]) == 0
        return datasets.load_dataset("ficclaim", config)

    return run


@pytest.fixture
def refusal(capsys):
    """The one line with which a command fails."""

    def run(*arguments):
        capsys.readouterr()
        assert main(list(map(str, arguments))) == 2
        return capsys.readouterr().err.splitlines()[-1]

    return run
