import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from accelerate.commands.config.config_args import load_config_from_file
from safetensors.torch import load_file

from tests.support.every_trainer import ROWS, run_all, write_inputs
from train_scripts.configs.__main__ import CONFIGS

ROOT = Path(__file__).parents[2]


def read(path):
    return json.loads(path.read_bytes())


def losses(folder):
    results = read(folder / "results.json")
    return results.get("history", results)["losses"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_accelerate_reads_the_shipped_configs():
    configs = {name: load_config_from_file(str(path)) for name, path in CONFIGS.items()}
    assert {name: (config.num_machines, config.num_processes) for name, config in configs.items()} == {
        "one_gpu": (1, 1),
        "several_gpus": (1, 2),
        "several_machines": (2, 16),
        "two_cpu_ranks": (1, 2),
    }


@pytest.mark.slow
def test_two_ranks_match_one_and_count_no_row_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("FICCLAIM_DTYPE", "float32")
    one, two = tmp_path / "one", tmp_path / "two"
    write_inputs(tmp_path)
    run_all(tmp_path, one, passes=1)
    launch = ["-m", "accelerate.commands.launch", "--config_file", CONFIGS["two_cpu_ranks"]]
    command = [sys.executable, *launch, "--main_process_port", free_port(), "-m", "tests.support.every_trainer"]
    environment = os.environ | {"ACCELERATE_USE_CPU": "true"}
    done = subprocess.run(
        [*map(str, command), tmp_path, two], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-6000:]

    for name in ("verifier", "corrector", "judge"):
        assert losses(two / name) == pytest.approx(losses(one / name), abs=1e-4), name
        weights = (load_file(next((run / name).glob("*.safetensors"))) for run in (one, two))
        torch.testing.assert_close(*weights, atol=1e-3, rtol=1e-3)
        assert losses(two / "bf16" / name) == pytest.approx(losses(one / name), rel=0.05), name
    assert losses(two / "bf16" / "verifier") != losses(two / "verifier"), "mixed precision was not on"
    assert read(two / "verifier/results.json")["metrics"] == read(one / "verifier/results.json")["metrics"]

    (first, gathered), (second, _) = read(two / "rank-0.json"), read(two / "rank-1.json")
    assert first and second
    assert sorted(first + second) == gathered == list(range(ROWS))
    assert [outcome["id"] for outcome in read(two / "scored.json")["outcomes"]] == list(map(str, range(1, ROWS + 1)))
    predicted = (two / "ficver" / "predictions.jsonl").read_text("utf-8").splitlines()
    assert (
        len(predicted) == len(set(predicted)) == read(two / "ficver/results.json")["dataset"]["splits"]["test"]["rows"]
    )
