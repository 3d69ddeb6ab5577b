"""The package alone is installed into a folder. Its dependencies come from the tests' own environment."""

import configparser
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.claim_models import red_ship_llm
from tests.support.llm_editor import Editor
from tests.support.llm_server import LLMServer

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
PROJECT_FILES = ("setup.cfg", "pyproject.toml", "README.md", "LICENSE")
LITTER = shutil.ignore_patterns("__pycache__", ".*")


def run(*command, code=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == code, done.stderr[-3000:]
    return done.stdout


def pip(action, *arguments):
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    run(sys.executable, "-m", "pip", action, *offline, *arguments)


def packages():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", "utf-8")
    return setup["importlinter"]["root_packages"].split()


def package_files(root):
    return {path.relative_to(root) for name in packages() for path in (root / name).rglob("*") if path.is_file()}


def assert_the_commands_run(site, folder):
    def command(name, *arguments, code=0):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return run(shutil.which(name, path=site / "bin") or name, *arguments, code=code, cwd=folder, env=environment)

    folder.mkdir()
    where = f"from importlib.util import find_spec\nfor name in {packages()}: print(find_spec(name).origin)"
    assert all(Path(line).is_relative_to(site) for line in command(sys.executable, "-c", where).splitlines())
    (folder / "story.txt").write_text("Mara's eyes were green. She rowed out. Mara's eyes were brown.", "utf-8")
    with LLMServer(Editor()) as server:
        command("plotcheck", "story.txt", "--llm", "mock", "--base-url", server.url, "-o", "report.html", code=1)
    assert "She rowed out." in (folder / "report.html").read_text("utf-8")
    with LLMServer(red_ship_llm) as server:
        llm = ["--llm", "mock", "--base-url", server.url, "--verifier", "llm", "--corrector", "llm"]
        checked = command("evigenerate", "check", "Ship 1 is blue.", *llm, "--format", "jsonl")
    assert json.loads(checked)["correction"] == "Ship 1 is red."
    command("ficclaim", "build", "--configs", "one_error", "--max-stories", 3, "--draws", 1)
    publish = [sys.executable, "-m", "train_scripts.publish", "--namespace", "ada", "--dry-run"]
    listed = command(*publish, "ficclaim", site / "modeling_ficver" / "book" / "weights" / "screen")
    assert "builder/ficclaim.py" in listed and "adapter_model.safetensors" in listed


def test_a_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in packages():
        shutil.copytree(ROOT / name, source / name, ignore=LITTER)
    for name in PROJECT_FILES:
        shutil.copy(ROOT / name, source)
    pip("wheel", source, "--wheel-dir", tmp_path)
    pip("install", *tmp_path.glob("*.whl"), "--target", site, "--no-compile")
    assert package_files(site) == package_files(source)
    assert_the_commands_run(site, tmp_path / "elsewhere")


@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs git, and a clone")
def test_an_install_from_git_runs_outside_the_checkout(tmp_path):
    pip("install", f"git+{ROOT.as_uri()}", "--target", tmp_path / "site", "--no-compile")
    assert_the_commands_run(tmp_path / "site", tmp_path / "elsewhere")
