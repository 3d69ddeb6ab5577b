import json
from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import constants
from scipy import stats

from tests.support.ficver import write_stories
from tests.support.hub_server import TOKEN, HubServer
from tests.support.llm_server import LLMServer
from train_scripts import ficver_table
from train_scripts.ficver.catalogue import MODELS
from train_scripts.ficver.table.presets import PRESETS
from train_scripts.ficver.table.report import f1_rows
from train_scripts.ficver.table.significance import half_interval, welch


def test_the_paper_preset_is_the_papers_set_up():
    preset = PRESETS["paper"]
    assert (preset.seeds, preset.build["negator"], max(preset.error_counts)) == (5, "llm", 20)
    recipe = preset.recipe("paper-gatv2", 0)
    chosen = [recipe.options[name] for name in ("extractor", "node_features", "edge_features", "readout", "activation")]
    assert chosen == ["corenlp", "one_hot", "word2vec", "pooled", "softmax"]
    assert (recipe.threshold, recipe.settings.epochs, recipe.settings.batch_size) == (0.3, 200, 256)
    assert [preset.recipe(name, 0).settings.epochs for name in ("declare", "get", "lstm")] == [20, 20, 200]


def test_the_full_preset_has_every_model_on_every_config():
    preset = PRESETS["full"]
    planned = {(run.experiment.config, run.name) for run in preset.runs("")}
    assert planned >= {(config, name) for config in preset.configs for name in MODELS}


def test_intervals_and_welchs_test():
    first, second = [0.50, 0.55, 0.60], [0.40, 0.41, 0.45, 0.39]
    assert half_interval(first) == pytest.approx(4.303 * 0.05 / 3**0.5, rel=1e-3)
    assert welch(first, second) == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)
    assert half_interval([0.5]) is welch([0.5], second) is welch([0.5, 0.5], [0.4, 0.4]) is None


def test_the_table_goes_on_where_it_stopped(tmp_path, capsys):
    stories, out = write_stories(tmp_path / "stories.jsonl", 5), tmp_path / "out"
    command = ["--preset", "small", "--stories", str(stories), "--output_dir", str(out), "--configs", "five_errors"]
    command += ["--no_sweeps", "--models", "noise", "regex"]
    assert ficver_table.main([*command, "--seeds", "1"]) == 0
    capsys.readouterr()
    assert ficver_table.main(command) == 0
    assert [line for line in capsys.readouterr().err.splitlines() if line.startswith(("Run", "Building five"))] == [
        "Run 3 of 3: five_errors/noise/seed-1"
    ]
    noise, regex = json.loads((out / "table.json").read_text("utf-8"))["f1"]
    assert (noise["seeds"], noise["paper's best"], regex["seeds"]) == (2, "0.041", 1)
    assert "±" in (out / "table.md").read_text("utf-8")
    assert ficver_table.main([*command, "--max_eval_stories", "1"]) == 2
    assert "other data or settings" in capsys.readouterr().err
    write_stories(stories, 6)
    assert ficver_table.main(command) == 2
    assert "other data or settings" in capsys.readouterr().err


def test_models_tested_on_other_stories_are_not_compared():
    def cell(test, *scores):
        run = json.loads((Path(__file__).parents[1] / "fixtures/ficver/format-1/results.json").read_bytes())
        run["dataset"]["splits"]["test"]["sha256"] = test
        return [run | {"f1": f1} for f1 in scores]

    cells = {"lstm": cell("a", 0.5, 0.6), "get": cell("a", 0.1, 0.2), "noise": cell("b", 0.8, 0.9)}
    rows = f1_rows({("mixed", name): runs for name, runs in cells.items()})
    assert [row["Welch's p"] for row in rows] == [None, "0.03 against lstm", None]


def test_a_point_of_the_plot_that_no_story_can_give_is_left_out(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(PRESETS, "small", replace(PRESETS["small"], error_counts=(200,)))
    command = ["--preset", "small", "--stories", str(write_stories(tmp_path / "stories.jsonl", 5))]
    command += ["--models", "regex", "--output_dir", str(tmp_path / "out"), "--configs"]
    assert ficver_table.main([*command, "one_error"]) == 0
    assert "Leaving 200_errors out" in capsys.readouterr().err
    assert ficver_table.main([*command, "200_errors"]) == ficver_table.main([*command, "bogus", "--dry_run"]) == 2


def test_the_paper_preset_pays_for_no_negation_while_corenlp_is_missing(tmp_path, monkeypatch, capsys):
    pytest.importorskip("gensim")
    monkeypatch.setenv("CORENLP_HOME", str(tmp_path))
    monkeypatch.delenv("CORENLP_URL", raising=False)
    with LLMServer() as server:
        command = ["--preset", "paper", "--llm", "any", "--base-url", server.url, "--output_dir", str(tmp_path / "out")]
        assert ficver_table.main(command) == 2
    assert "install corenlp" in capsys.readouterr().err
    assert not server.requests


def test_the_table_pushes_its_best_trained_model(tmp_path, monkeypatch, capsys):
    pytest.importorskip("gensim")
    stories, out = write_stories(tmp_path / "stories.jsonl", 5), tmp_path / "out"
    command = ["--preset", "small", "--stories", str(stories), "--output_dir", str(out), "--configs", "five_errors"]
    command += ["--no_sweeps", "--push_to_hub", "--private", "--models", "regex"]
    with HubServer() as hub:
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        assert ficver_table.main(command) == 2
        assert "no trained model" in capsys.readouterr().err
        assert ficver_table.main([*command, "textcnn"]) == 0
    pushed = json.loads(hub.repos["model", "ada/out"].files["results.json"])
    runs = [run for run in json.loads((out / "table.json").read_text("utf-8"))["runs"] if run["name"] == "textcnn"]
    assert pushed["model"]["baseline"] == "textcnn"
    assert pushed["validation"]["f1"] == max(run["validation"]["f1"] for run in runs)


def test_the_paper_preset_needs_an_llm_but_can_be_listed_without_one(tmp_path, capsys):
    command = ["--preset", "paper", "--output_dir", str(tmp_path)]
    assert ficver_table.main([*command, "--dry_run"]) == 0
    assert "runs/one_error/get/seed-4 to do" in capsys.readouterr().out
    assert ficver_table.main(command) == 2
    assert "--llm MODEL" in capsys.readouterr().err


@pytest.mark.slow
def test_the_small_preset_writes_the_table_the_tests_and_the_plots(tmp_path):
    stories = write_stories(tmp_path / "stories.jsonl", 5)
    assert (
        ficver_table.main(["--preset", "small", "--stories", str(stories), "--output_dir", str(tmp_path / "out")]) == 0
    )
    table = json.loads((tmp_path / "out" / "table.json").read_text("utf-8"))
    assert {row["model"] for row in table["f1"]} == set(PRESETS["small"].models)
    assert all(0 <= test["p"] <= 1 for test in table["welch"])
    assert table["welch"]
    assert {"f1-by-errors.png", "f1-by-batch-size.png"} <= {path.name for path in (tmp_path / "out").iterdir()}
