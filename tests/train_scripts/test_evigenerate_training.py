import json
import shutil
from pathlib import Path

import pytest

from evigenerate.correction.correctors import T5Corrector
from evigenerate.correction.t5 import DEFAULT_CORRECTOR
from evigenerate.verification.verifiers import open_verifier
from ficclaim_core.errors import FicClaimError
from tests.support.claim_models import red_ship_llm, save_encoder, save_t5, ship_rows, write_rows
from tests.support.llm_server import LLMServer
from train_scripts import grid, train_corrector, train_verifier

STORED_VERIFIER = Path(__file__).parent.parent / "fixtures" / "evigenerate" / "verifier"
CASES = [("Ship 1 is red.", ["Ship 1 is red."]), ("Ship 1 is blue.", ["Ship 1 is red."])]


def train(trainer, tmp_path, base, options):
    data, output = write_rows(tmp_path / "claims.jsonl", ship_rows()), tmp_path / "trained"
    given = ["--data", data, "--test_data", data, "--base_model", base, "--output_dir", str(output)]
    assert trainer.main([*given, *options.split()]) == 0
    return str(output), json.loads((output / "results.json").read_text("utf-8"))


@pytest.mark.parametrize("kind", ["bert", "roberta", "deberta-v2", "opt"])
def test_a_verifier_learns_and_reloads(tmp_path, kind):
    base = save_encoder(tmp_path / "base", kind)
    folder, results = train(train_verifier, tmp_path, base, "--epochs 12 --learning_rate 4e-3")
    assert (results["metrics"]["accuracy"], results["baseline"]["accuracy"]) == (1, 0.5)
    verifier = open_verifier(folder, None)
    assert [prediction.probability > 0.5 for prediction in verifier.predict(CASES)] == [True, False]
    assert verifier.calibration.threshold == results["method"]["calibration"]["threshold"]


@pytest.mark.parametrize(("trainer", "save_base"), [(train_verifier, save_encoder), (train_corrector, save_t5)])
def test_a_trainer_replaces_only_its_own_unchanged_files(tmp_path, capsys, trainer, save_base):
    base, data = save_base(tmp_path / "base"), write_rows(tmp_path / "claims.jsonl", ship_rows())

    def run(output, *more):
        given = ["--data", data, "--base_model", base, "--epochs", "1", "--max_train", "4", "--max_eval", "4"]
        return trainer.main([*given, "--output_dir", str(output), *more]), capsys.readouterr().err

    assert "one of the inputs" in run(base, "--force")[1]
    output = tmp_path / "trained"
    assert run(output)[0] == 0
    (output / "README.md").write_text(card := (output / "README.md").read_text("utf-8") + "Mine.", "utf-8")
    assert run(output)[0] == 0
    assert (output / "README.md").read_text("utf-8") == card
    (output / "results.json").write_text("{}", "utf-8")
    assert "you have edited it" in run(output)[1]
    assert run(output, "--force")[0] == 0


def test_a_stored_verifier_opens_and_a_newer_one_is_refused(tmp_path):
    assert [
        prediction.probability > 0.5 for prediction in open_verifier(str(STORED_VERIFIER), None).predict(CASES)
    ] == [True, False]
    config = shutil.copytree(STORED_VERIFIER, tmp_path / "newer") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text("utf-8")) | {"format_version": 2}), "utf-8")
    with pytest.raises(FicClaimError, match="upgrade"):
        open_verifier(str(config.parent), None).predict(CASES)


@pytest.mark.parametrize(("objective", "rank"), [("masks", 4), ("pairs", 4), ("masks", 0)])
def test_a_corrector_learns_and_says_how_it_is_to_be_used(tmp_path, objective, rank):
    from transformers import pipeline

    import evigenerate.pipelines  # noqa: F401 (registers the tasks)

    options = f"--objective {objective} --epochs 3 --learning_rate 2e-2 --lora_rank {rank}"
    folder, results = train(train_corrector, tmp_path, save_t5(tmp_path / "base"), options)
    assert results["history"]["losses"][-1] < results["history"]["losses"][0]
    assert results["baseline"]["sari_add"] == 0
    assert (Path(folder) / "model.safetensors").exists() == (rank == 0)
    assert len(T5Corrector(folder).propose(CASES)) == len(CASES)
    assert T5Corrector(folder).masked == (objective == "masks")
    correct = pipeline("evigenerate-correct", model=folder, verifier=str(STORED_VERIFIER))
    assert correct.model.config.reads_masked_claims == (objective == "masks")
    assert correct({"claim": CASES[0][0], "evidence": CASES[0][1]})["correction"] == CASES[0][0]


def test_the_shipped_corrector_opens_and_a_newer_one_is_refused(tmp_path):
    assert not T5Corrector(DEFAULT_CORRECTOR).masked
    (tmp_path / "corrector.json").write_text('{"format": 2}', "utf-8")
    with pytest.raises(FicClaimError, match="newer format"):
        T5Corrector(tmp_path)


def test_the_grid_prints_its_tables_and_repeats_nothing(tmp_path, capsys):
    base, t5 = save_encoder(tmp_path / "base"), save_t5(tmp_path / "t5")
    with LLMServer(red_ship_llm) as server:
        options = [
            *("--data", write_rows(tmp_path / "claims.jsonl", ship_rows()), "--output_dir", str(tmp_path / "grid")),
            *("--llm", f"mock@{server.url}", "--strategy", "relation", "cross-examination"),
            *("--filter", "last-paragraph", "--evidence_field", "evidence"),
            *("--verifier", "llm", f"train:{base}", "--verifier_options=--epochs 1"),
            *("--corrector", "llm", f"train:{t5}", "--corrector_options=--epochs 1"),
        ]
        assert grid.main(options) == 0
        first, asked = capsys.readouterr(), len(server.requests)
        assert grid.main(options) == 0
    second = capsys.readouterr()
    assert (second.out, len(server.requests), "Epoch" in first.err, "Epoch" in second.err) == (first.out, asked, 1, 0)
    verified, corrected = json.loads((tmp_path / "grid" / "grid.json").read_text("utf-8"))["tables"].values()
    assert [(row["strategy"], row["verifier"].split(":")[0], row["claims"]) for row in verified] == [
        ("relation", "llm", 12),
        ("relation", "train", 12),
        ("no evidence", "llm-alone", 12),
        ("no evidence", "train", 12),
        ("given evidence", "llm", 12),
    ]
    assert (verified[0]["f1"], corrected[0]["rouge1"], corrected[-1]["corrector"]) == (1, 1, "copy the claim")
    assert verified[0]["accuracy, 95%"] == "0.76 to 1.00"
    assert corrected[0]["sari_final, 95%"].startswith(f"{corrected[0]['sari_final']:.2f} to")


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "no usable model"), (["--verifier_options=--epochs 0"], "--epochs is 0")],
)
def test_the_grid_refuses_what_it_cannot_train_before_it_writes_evidence(tmp_path, capsys, options, cause):
    (Path(base := save_encoder(tmp_path / "base")) / "model.safetensors").unlink()
    data = write_rows(tmp_path / "claims.jsonl", ship_rows())
    with LLMServer(red_ship_llm) as server:
        given = ["--data", data, "--output_dir", str(tmp_path / "grid"), "--llm", f"mock@{server.url}"]
        assert grid.main([*given, "--verifier", f"train:{base}", *options]) == 2
    assert cause in capsys.readouterr().err and not server.requests


def test_the_head_is_put_on_the_pretrained_weights(tmp_path):
    from safetensors.torch import load_file

    base = save_encoder(tmp_path / "base")
    folder, _ = train(train_verifier, tmp_path, base, "--epochs 1 --no_evidence --freeze_embeddings")
    before, after = (load_file(Path(each) / "model.safetensors") for each in (base, folder))
    name = "embeddings.word_embeddings.weight"
    assert after[f"encoder.{name}"].equal(before[f"bert.{name}"])
    assert not open_verifier(folder, None).reads_evidence
