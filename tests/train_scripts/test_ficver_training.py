import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from accelerate import Accelerator, tracking
from safetensors.torch import load_file
from transformers import AutoModel, pipeline

import ficclaim_dataset
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json_lines
from ficclaim_dataset.folder import open_split
from modeling_ficver.windows import Scores
from tests.support import corenlp_server
from tests.support.ficver import save_tiny_encoder, write_stories
from tests.support.llm_server import LLMServer
from train_scripts import train_baseline, train_ficver
from train_scripts.ficver import data, metrics
from train_scripts.ficver.results import read_results

STORED = Path(__file__).parents[1] / "fixtures" / "ficver" / "format-1"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    recipe = ficclaim_dataset.Recipe(stories=write_stories(folder / "stories.jsonl", 10), draws=3)
    ficclaim_dataset.build(recipe, folder / "ficclaim", ["five_errors"])
    return str(folder / "ficclaim")


@pytest.fixture
def options(dataset, encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("FICCLAIM_DTYPE", "float32")
    return ["--dataset", dataset, "--encoder", encoder, "--output_dir", str(tmp_path / "out"), "--epochs", "1"]


def test_training_leaves_a_model_that_gives_its_recorded_figures(options, dataset, tmp_path):
    assert train_ficver.main([*options, "--gnn", "gatv2", "--epochs", "4", "--batch_size", "3"]) == 0
    results, out = read_results(tmp_path / "out"), tmp_path / "out"
    assert min(results["f1"], results["tfidf"]["f1"]) > 0.6
    assert results["dataset"]["licensed"] is False
    assert AutoModel.from_pretrained(out).config.threshold == results["threshold"]
    assert str(tmp_path.parent) not in json.dumps(results["dataset"])
    rows, predictions = open_split(dataset, "five_errors", "test"), list(read_json_lines(out / "predictions.jsonl"))
    assert ficclaim_dataset.score(predictions, rows)["f1"] == pytest.approx(results["f1"], abs=1e-3)
    flags = pipeline("plot-hole-detection", model=str(out))(" ".join(rows[0]["sentences"]))
    assert [flag["index"] for flag in flags] == predictions[0]["error_indices"]


def test_an_interrupted_run_resumes_to_the_same_weights(options, tmp_path, monkeypatch, capsys):
    options += ["--architecture", "improved", "--epochs", "2", "--max_train_stories", "2", "--max_sentences", "20"]
    assert train_ficver.main([*options, "--output_dir", str(tmp_path / "whole")]) == 0
    log = Accelerator.log

    def interrupt_after_the_second_epoch(accelerator, values, *step):
        if values.get("epoch") == 2:
            raise KeyboardInterrupt
        return log(accelerator, values, *step)

    monkeypatch.setattr(Accelerator, "log", interrupt_after_the_second_epoch)
    assert train_ficver.main(options) == 130
    assert not (tmp_path / "out" / "config.json").exists()
    assert train_ficver.main(options) == 0
    assert "Resuming" in capsys.readouterr().err
    torch.testing.assert_close(*(load_file(tmp_path / name / "model.safetensors") for name in ("whole", "out")))


def test_lora_changes_only_the_top_layers_and_is_merged(options, encoder, tmp_path):
    assert train_baseline.main([*options, "--model", "blind", "--lora_layers", "1"]) == 0
    trained = AutoModel.from_pretrained(tmp_path / "out").scorer.sentence_encoder.transformer.state_dict()
    original = AutoModel.from_pretrained(encoder).state_dict()
    assert trained.keys() == original.keys()
    changed = [name for name in original if not torch.equal(trained[name], original[name])]
    assert changed
    assert all(name.startswith("encoder.layer.1.") for name in changed)


def test_a_trained_encoder_is_reused_frozen_and_never_tested_on_its_own_stories(options, dataset, tmp_path, capsys):
    blind, out = tmp_path / "blind", tmp_path / "out"
    hard = ["--model", "blind", "--hard_sentences", "--batch_size", "4", "--output_dir", str(blind)]
    assert train_baseline.main([*options, *hard]) == 0
    options += ["--architecture", "improved", "--encoder_from", str(blind), "--lora_rank", "0", "--rivals", "2"]
    assert train_ficver.main(options) == 0
    taken = AutoModel.from_pretrained(out).sentence_encoder.state_dict()
    torch.testing.assert_close(taken, AutoModel.from_pretrained(blind).scorer.sentence_encoder.state_dict())
    assert read_results(out)["started_from"]["experiment"]["recipe"]["hard_sentences"]
    # The run scored stored vectors, and the saved model encodes the text itself.
    row, predicted = open_split(dataset, "five_errors", "test")[0], next(read_json_lines(out / "predictions.jsonl"))
    flags = pipeline("plot-hole-detection", model=str(out))(" ".join(row["sentences"]), threshold=0)
    assert [flag["score"] for flag in flags] == pytest.approx(predicted["scores"], abs=0.01)
    (blind / "stories.json").write_text(json.dumps({"train": {row["story_id"]: ""}}), "utf-8")
    assert train_ficver.main(options) == 2
    assert "held out here" in capsys.readouterr().err


def test_a_run_logs_to_a_tracker(options, tmp_path, monkeypatch, capsys):
    logged = {}

    class Memory(tracking.GeneralTracker):
        name, requires_logging_directory, tracker = "tensorboard", False, None

        def __init__(self, *_, **__):
            super().__init__()

        def log(self, values, step=None):
            logged.update(values)

    assert train_ficver.main([*options, "--report_to", "abacus"]) == 2
    assert "no such tracker" in capsys.readouterr().err
    monkeypatch.setitem(tracking.LOGGER_TYPE_TO_CLASS, "tensorboard", Memory)
    monkeypatch.setattr(tracking, "get_available_trackers", lambda: [tracking.LoggerType.TENSORBOARD])
    assert train_ficver.main([*options, "--report_to", "tensorboard"]) == 0
    assert logged["test/f1"] == read_results(tmp_path / "out")["f1"]
    assert {"train/loss", "validation/score"} <= logged.keys()


def test_a_model_goes_on_from_another_and_records_its_data(options, dataset, tmp_path):
    assert train_ficver.main([*options, "--gnn", "gcn", "--max_train_stories", "1"]) == 0
    further = ["--dataset", dataset, "--init_from", str(tmp_path / "out"), "--epochs", "1", "--max_train_stories", "1"]
    assert train_ficver.main([*further, "--output_dir", str(tmp_path / "out")]) == 2
    assert train_ficver.main([*further, "--gnn", "none", "--output_dir", str(tmp_path / "next")]) == 2
    assert train_ficver.main([*further, "--activation", "softmax", "--output_dir", str(tmp_path / "next")]) == 0
    assert AutoModel.from_pretrained(tmp_path / "next").config.activation == "softmax"
    results = read_results(tmp_path / "next")
    assert (results["model"]["gnn"], results["started_from"]["dataset"]["licensed"]) == ("gcn", False)


def test_the_papers_architecture_trains_on_corenlp_graphs_and_records_them(options, tmp_path, monkeypatch):
    pytest.importorskip("gensim")
    with corenlp_server.running() as server:
        monkeypatch.setenv("CORENLP_URL", server.url)
        assert train_ficver.main([*options, "--architecture", "paper"]) == 0
    config = AutoModel.from_pretrained(tmp_path / "out").config
    assert (config.extractor, config.threshold, config.node_features) == ("corenlp", 0.3, "one_hot")
    assert "paint" in config.vocabulary


def test_word_vectors_come_from_a_file(options, tmp_path, capsys):
    pytest.importorskip("gensim")
    vectors = tmp_path / "vectors.txt"
    options += ["--model", "textcnn", "--word2vec", str(vectors)]
    vectors.write_text("not vectors\n", "utf-8")
    assert train_baseline.main(options) == 2
    assert "word2vec's text format" in capsys.readouterr().err
    vectors.write_text("2 3\nboat 1 0 0\nzebra 0 1 0\n", "utf-8")
    assert train_baseline.main(options) == 0
    model = AutoModel.from_pretrained(tmp_path / "out")
    assert model.config.vocabulary == ["boat"]
    assert model.scorer.word_vectors.weight[2].tolist() == pytest.approx([1, 0, 0], abs=0.05)


def test_the_llm_baseline_is_asked_about_test_stories_only(options, tmp_path):
    asked = []

    def flag_every_not(request):
        asked.append(request)
        lines = request.last.splitlines()
        return str([number for number, line in enumerate(lines, start=1) if " not " in line or "n't" in line])

    with LLMServer(flag_every_not) as server:
        assert train_baseline.main([*options, "--model", "llm", "--llm", "mock", "--base-url", server.url]) == 0
    results = read_results(tmp_path / "out")
    assert results["f1"] == results["baseline"]["f1"] > 0
    assert len(asked) == results["dataset"]["splits"]["test"]["rows"]
    assert not any(b"127.0.0.1" in path.read_bytes() for path in (tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--config", "six_errors"], "five_errors"),
        (["--dataset", "nowhere"], "no such folder"),
        (["--epochs", "0"], "above 0"),
    ],
)
def test_bad_input_gets_one_line(options, extra, message, capsys):
    assert train_ficver.main([*options, *extra]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_another_models_folder_is_not_overwritten(options, encoder):
    before = Path(encoder, "model.safetensors").read_bytes()
    assert train_ficver.main([*options, "--output_dir", encoder]) == 2
    assert Path(encoder, "model.safetensors").read_bytes() == before


def test_stored_results_open_and_newer_ones_are_refused(tmp_path):
    results = read_results(STORED)
    assert {"f1", "precision", "recall", "dataset", "baseline"} <= results.keys()
    (tmp_path / "results.json").write_text(json.dumps(results | {"format_version": 2}), "utf-8")
    with pytest.raises(FicClaimError, match="format version is 2"):
        read_results(tmp_path)


def test_figures_of_a_small_case():
    examples = [
        data.Example("a", "a", list("wxyz"), np.array([0, 1, 0, 1], dtype=bool), {1: [0], 3: [0, 2]}, [1, 2, 3]),
        data.Example("b", "b", list("wx"), np.zeros(2, dtype=bool)),
    ]
    scores = [Scores(np.array([0.1, 0.9, 0.5, 0.4]), np.array([1, 0, 0, 1])), Scores(np.array([0.2, 0.1]))]
    assert metrics.best_threshold(examples, scores) == pytest.approx(0.3)
    figures = metrics.all_figures(examples, scores, 0.3)
    expected = {"f1": 0.8, "precision": 2 / 3, "recall": 1, "micro_f1": 5 / 6, "macro_f1": (0.8 + 6 / 7) / 2}
    expected |= {"edit_roc_auc": 0.5, "evidence_accuracy": 0.5, "clean_stories_flagged": 0}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


@pytest.mark.slow
def test_two_processes_train_one_model(options, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = [*launch, "--nproc_per_node", "2", "-m", "train_scripts.train_ficver", *options]
    environment = os.environ | {"ACCELERATE_USE_CPU": "true"}
    done = subprocess.run(
        [*command, "--architecture", "improved", "--batch_size", "2"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert (
        train_ficver.main(
            [*options, "--architecture", "improved", "--batch_size", "2", "--output_dir", str(tmp_path / "one")]
        )
        == 0
    )
    losses = [read_results(tmp_path / name)["history"]["losses"] for name in ("out", "one")]
    assert losses[0] == pytest.approx(losses[1], abs=1e-3)
