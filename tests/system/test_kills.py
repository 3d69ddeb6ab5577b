"""Real processes, ended with no chance to clean up. Each is resumed, and killed again at a later point."""

import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from safetensors import SafetensorError

import ficclaim_dataset.cli
from ficclaim_dataset import read_manifest
from ficclaim_dataset.negators.llm import PROMPT
from tests.support.claim_models import save_encoder, ship_rows, write_rows
from tests.support.dying import EXIT_KILLED
from tests.support.llm_server import LLMServer
from tests.support.stories import story, write_json_lines
from train_scripts import train_verifier

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def kill(module, arguments, function, call):
    command = [sys.executable, "-m", "tests.support.dying", function, str(call), module.__name__, *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == EXIT_KILLED, done.stderr


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_killed_build_and_its_llm_batch_resume_to_the_same_files(tmp_path, monkeypatch):
    def negate(request):
        name, rest = request.last.removeprefix(PROMPT.format("")).split(" ", 1)
        return f"{name} never {rest}"

    source = write_json_lines(tmp_path / "s.jsonl", [{"text": story(number)} for number in range(2)])
    with LLMServer(negate) as server:
        llm = ["--negator", "llm", "--llm", "mock", "--base-url", server.url, "--concurrency", "1"]
        build = ["build", "--stories", source, "--configs", "one_error", "two_errors", "--draws", "3", *llm, "--out"]
        assert ficclaim_dataset.cli.main([*build, str(tmp_path / "whole")]) == 0
        needed, server.requests = len(server.requests), []
        monkeypatch.setenv("FICCLAIM_CACHE", str(tmp_path / "another-cache"))
        points = [("ficclaim_core.storage.cache.DiskCache.put_many", 3), ("ficclaim_dataset.folder._build_config", 1)]
        for point in [*points, ("ficclaim_dataset.folder.write_json", 1)]:
            kill(ficclaim_dataset.cli, [*build, str(tmp_path / "killed")], *point)
            assert not (tmp_path / "killed").exists()
        assert ficclaim_dataset.cli.main([*build, str(tmp_path / "killed")]) == 0
    assert len(read_manifest(tmp_path / "killed")["configs"]) == 2
    assert files_of(tmp_path / "killed") == files_of(tmp_path / "whole")
    assert needed <= len(server.requests) <= needed + 1, "only a request in flight may be sent twice"


def test_a_killed_training_run_resumes_to_the_same_model(tmp_path, capsys):
    claims = write_rows(tmp_path / "claims.jsonl", ship_rows())
    options = ["--data", claims, "--test_data", claims, "--base_model", save_encoder(tmp_path / "base")]
    options += ["--epochs", "3", "--max_train", "16", "--learning_rate", "0.01", "--output_dir"]
    assert train_verifier.main([*options, str(tmp_path / "whole")]) == 0
    # In the second epoch; then with the third's checkpoint written but not yet in place; then while saving the model.
    points = [("train_scripts.common.loop._backward", 3), ("torch.save", 2)]
    for point in [*points, ("transformers.PreTrainedModel.save_pretrained", 1)]:
        kill(train_verifier, [*options, str(tmp_path / "killed")], *point)
        assert not (tmp_path / "killed" / "results.json").exists()
    full_disk = SafetensorError("Error while serializing: I/O error: No space left on device (os error 28)")
    with patch("transformers.PreTrainedModel.save_pretrained", side_effect=full_disk):
        assert train_verifier.main([*options, str(tmp_path / "killed")]) == 2
    assert "No space left" in capsys.readouterr().err
    assert train_verifier.main([*options, str(tmp_path / "killed")]) == 0
    assert "Resuming from step 6" in capsys.readouterr().err
    whole, killed = files_of(tmp_path / "whole"), files_of(tmp_path / "killed")
    assert killed[Path("model.safetensors")] == whole[Path("model.safetensors")]
    assert json.loads(killed[Path("results.json")]) == json.loads(whole[Path("results.json")])
