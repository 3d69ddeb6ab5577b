import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ficclaim_core.models.nli import DEFAULT_NLI
from ficclaim_dataset import cli
from tests.support.claim_models import red_ship_llm, save_encoder, ship_rows, write_rows
from tests.support.hub_server import DISCONNECT, Repo
from tests.support.judges import save_engine
from tests.support.llm_server import LLMServer
from tests.support.stories import story, write_json_lines
from train_scripts import (
    grid,
    publish,
    train_baseline,
    train_corrector,
    train_engine,
    train_ficver,
    train_judge,
    train_verifier,
)

FIXTURES = Path(__file__).parents[1] / "fixtures"
NAMES = ("ficclaim", "evidence", "ficver", "verifier", "corrector", "judge")
DATASET = ("dataset", "ada/ficclaim")


def build(*options):
    return cli.main(["build", "--configs", "one_error", "--max-stories", "1", "--draws", "1", *map(str, options)])


def test_each_repository_gets_one_commit_and_a_second_run_changes_nothing(built, hub, push):
    arguments = [*(built / name for name in NAMES), "--license", "CC BY-SA 3.0"]
    for state in ("Published", "Already up to date"):
        code, printed = push(*arguments)
        assert (code, printed.count(state)) == (0, len(NAMES)), printed
        assert [repo.commits for repo in hub.repos.values()] == [1] * len(NAMES)
    for name, repo in zip(NAMES, hub.repos.values(), strict=True):
        written = {path.relative_to(built / name).as_posix() for path in (built / name).rglob("*") if path.is_file()}
        assert repo.files.keys() == written | {".gitattributes"}
        assert f'"ada/{name}"' in repo.files["README.md"].decode()
    assert b"license: cc-by-sa-3.0" in hub.repos["dataset", "ada/evidence"].files["README.md"]


def test_an_engine_goes_whole_and_a_model_needs_no_results(built, hub, push, tmp_path):
    assert push(save_engine(tmp_path / "weights", built / "judge"), FIXTURES / "evigenerate" / "verifier")[0] == 0
    assert {"calibration.json", "screen/adapter_model.safetensors"} <= hub.repos["model", "ada/weights"].files.keys()
    assert b"No test figures" in hub.repos["model", "ada/verifier"].files["README.md"]


def test_a_dry_run_lists_only_our_files_and_needs_no_token(built, hub, push, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    folder = shutil.copytree(built / "ficver", Path("five/gcn/seed-0"))
    for stray in ("checkpoint.pt", ".env", "novel.txt", "secrets.py"):
        (folder / stray).write_text("mine", "utf-8")
    code, printed = push(folder, built / "ficclaim", "--dry-run")
    assert (code, hub.requests) == (0, [])
    assert all(part in printed for part in ("ada/five-gcn-seed-0", "model.safetensors", "builder/ficclaim.py"))
    assert not re.search("checkpoint|env|novel|secrets", printed.split("(public model)")[1])


def test_a_rebuild_replaces_the_old_data_and_keeps_what_people_added(hub):
    assert build("--push_to_hub") == 0
    repo = hub.repos[DATASET]
    repo.files["NOTES.md"], [old] = b"ours", [name for name in repo.files if name.endswith(".parquet")]
    assert build("--seed", 1, "--push_to_hub", "--hub_model_id", "ada/ficclaim") == 0
    assert (repo.commits, old in repo.files, "NOTES.md" in repo.files) == (2, False, True)


def test_text_without_a_licence_is_public_only_on_request(built, hub, push, tmp_path, capsys):
    assert build("--stories", write_json_lines(tmp_path / "s.jsonl", [{"text": story(1)}]), "--push_to_hub") == 2
    assert "no stated licence" in capsys.readouterr().err
    for folder in ("ficclaim", built / "evidence"):
        code, printed = push(built / "judge", folder)
        assert (code, "--allow-unlicensed" in printed, hub.repos) == (2, True, {})
    assert "would stop" in push("ficclaim", "--dry-run")[1]
    assert push("ficclaim", "--private")[0] == push("ficclaim", "--name", "open", "--allow-unlicensed")[0] == 0
    assert [(repo.private, repo.commits) for repo in hub.repos.values()] == [(True, 1), (False, 1)]


def test_private_never_goes_into_a_public_repository(built, hub, push):
    hub.repos[DATASET] = Repo()
    code, printed = push(built / "ficclaim", "--private")
    assert (code, "already public" in printed, hub.repos[DATASET].files) == (2, True, {})


@pytest.mark.parametrize(
    ("address", "fault", "reason"),
    [
        ("/repos/create", 401, "hf auth login"),
        ("/repos/create", 403, "may write to this namespace"),
        ("/repos/create", DISCONNECT, "connection to the Hub failed"),
        ("/commit/", 400, "A planned fault"),
        ("/commit/", DISCONNECT, "connection to the Hub failed"),
        ("/repos/create", 503, "busy or down"),
    ],
)
def test_a_failure_is_explained_and_can_be_retried(built, hub, push, address, fault, reason):
    hub.faults[address] = fault
    code, printed = push(built / "ficclaim")
    assert (code, printed.count("\n")) == (2, 1)
    assert reason in printed
    assert os.environ["HF_TOKEN"] not in printed
    assert not any(repo.commits for repo in hub.repos.values())
    assert push(built / "ficclaim")[0] == 0
    assert hub.repos[DATASET].commits == 1


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("results.json", '{"format_version": 2}', "newer release"),
        ("results.json", '{"format_version": 1}', "damaged"),
        ("config.json", "[", "damaged"),
        ("config.json", None, "no finished"),
        ("model.safetensors", None, "no weights"),
    ],
)
def test_a_bad_folder_stops_the_run_before_anything_is_sent(built, hub, push, file, content, reason):
    path = shutil.copytree(built / "ficver", Path("model")) / file
    path.unlink() if content is None else path.write_text(content, "utf-8")
    code, printed = push(built / "ficclaim", "model")
    assert (code, reason in printed, hub.requests) == (2, True, [])


def test_bad_names_and_a_missing_token_are_refused(built, hub, push, monkeypatch):
    assert "would both be" in push(built / "verifier", FIXTURES / "evigenerate" / "verifier")[1]
    assert "not a Hub id" in push(built / "judge", "--name", "my judge")[1]
    assert "no such folder" in push("absent")[1]
    monkeypatch.delenv("HF_TOKEN")
    assert "no Hugging Face token" in push(built / "judge")[1]
    assert not hub.requests


def test_only_the_first_process_publishes(built, hub, push, monkeypatch):
    monkeypatch.setenv("RANK", "1")
    assert (push(built / "judge"), hub.requests) == ((0, ""), [])


@pytest.mark.parametrize(
    ("trainer", "options"),
    [
        (train_ficver, "--dataset absent"),
        (train_baseline, "--dataset absent --model lstm"),
        (train_verifier, "--data absent"),
        (train_corrector, "--data absent"),
        (train_judge, "--pairs absent"),
        (train_engine, "absent"),
        (grid, "--data absent --llm absent"),
    ],
)
def test_every_trainer_asks_for_the_token_before_it_trains(hub, monkeypatch, capsys, trainer, options):
    monkeypatch.delenv("HF_TOKEN")
    assert trainer.main([*options.split(), "--output_dir", "out", "--push_to_hub", "--hub_model_id", "ada/m"]) == 2
    assert "no Hugging Face token" in capsys.readouterr().err


def test_a_trainer_pushes_and_says_how_to_retry_without_training(built, hub, capsys):
    options = ["--model", "regex", "--dataset", str(built / "ficclaim"), "--output_dir", "out", "--push_to_hub"]
    assert train_baseline.main([*options, "--hub_model_id", "ada/regex"]) == 0
    assert hub.repos["model", "ada/regex"].files["results.json"] == Path("out/results.json").read_bytes()
    hub.faults["/commit/"] = DISCONNECT
    assert train_baseline.main([*options, "--private"]) == 2
    assert publish.main(shlex.split(capsys.readouterr().err.rpartition("train_scripts.publish")[2])) == 0
    assert (hub.repos["model", "ada/out"].commits, hub.repos["model", "ada/out"].private) == (1, True)


def test_the_grid_pushes_each_dataset_and_model_that_it_made(hub, tmp_path, capsys):
    options = ["--data", write_rows(tmp_path / "claims.jsonl", ship_rows()), "--output_dir", "grid", "--push_to_hub"]
    options += ["--verifier", f"train:{save_encoder(tmp_path / 'base')}", "--verifier_options=--epochs 1"]
    with LLMServer(red_ship_llm) as server:
        options += ["--llm", f"mock@{server.url}", "--strategy", "relation", "--corrector", "none"]
        assert (grid.main(options), server.requests) == (2, [])
        assert "--license" in capsys.readouterr().err
        for _ in range(2):
            assert grid.main([*options, "--license", "MIT", "--hub_model_id", "ada/ships"]) == 0
    assert [(kind, name.rpartition("-")[0], repo.commits) for (kind, name), repo in hub.repos.items()] == [
        ("dataset", "ada/ships-relation-primary-summary", 1),
        *[("model", "ada/ships-verifier", 1)] * 2,
    ]
    assert all(b"license: mit" in repo.files["README.md"] for repo in hub.repos.values())


ROUND_TRIP = """
import json, sys
import datasets, torch
datasets.config.USE_PARQUET_EXPORT = False  # That service has a host of its own.
from safetensors.torch import load_file
from transformers import AutoModel

built, examples = sys.argv[1], json.loads(sys.argv[2])
model = AutoModel.from_pretrained("ada/ficver", trust_remote_code=True)
assert "modeling_ficver" not in sys.modules
torch.testing.assert_close(model.state_dict(), load_file(f"{built}/ficver/model.safetensors"))
rows = datasets.load_dataset(f"{built}/ficclaim", "five_errors")["test"].to_list()
assert datasets.load_dataset("ada/ficclaim", "five_errors")["test"].to_list() == rows
assert list(datasets.load_dataset("ada/ficclaim", "five_errors", streaming=True)["test"]) == rows
for example in examples:
    exec(example, {})
"""


@pytest.mark.slow
def test_what_was_pushed_loads_from_an_empty_cache(built, hub, push, tmp_path):
    assert push(*(built / name for name in NAMES), "--private")[0] == 0
    cards = [repo.files["README.md"].decode() for repo in hub.repos.values()]
    examples = [re.search(r"(?s)```python\n(.*?)```", card)[1] for card in cards]
    # The corrector's pipeline fetches the default verifier.
    hub.repos["model", DEFAULT_NLI] = Repo(
        {p.name: p.read_bytes() for p in Path(save_encoder(tmp_path / "nli")).iterdir()}
    )
    command = [sys.executable, "-c", ROUND_TRIP, str(built), json.dumps(examples)]
    environment = os.environ | hub.environment(tmp_path) | {"PYTHONUTF8": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-3000:]
    assert "She went upstairs." in done.stdout
    for name in ("ficver", "verifier", "corrector", "judge"):
        assert any(re.fullmatch(f"GET /ada/{name}/resolve/.*safetensors", request) for request in hub.requests)
