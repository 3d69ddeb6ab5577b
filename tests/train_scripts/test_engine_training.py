"""`train_engine` from nothing to a folder of weights, on one novella and with the small model as both judges."""

import json
import re

import pytest
from transformers import AutoModel

import plotcheck
from modeling_ficver import FicVerBookModel
from plotcheck.local import LocalEngine
from train_scripts import train_engine
from train_scripts.engine.recipe import SHIPPED_RECIPE

SMALL = {
    "novella_drafts": "1\nnovellas = 1",
    "old_stories": "1",
    "epochs": "1",
    "base": '"cross-encoder/nli-deberta-v3-xsmall"',
    "layers": "1",
    "sentence": "{ least_prior = 0, fewest = 0.1, least_promise = -99 }",
    "detail": "{ least_prior = -99, most = 0.1, least_promise = -99 }",
}


@pytest.mark.slow
def test_the_engine_trains_from_nothing_and_opens(tmp_path):
    recipe = SHIPPED_RECIPE.read_text("utf-8")
    for name, value in SMALL.items():
        recipe = re.sub(rf"(?m)^{name} = .*", f"{name} = {value}", recipe)
    (tmp_path / "recipe.toml").write_text(recipe, "utf-8")
    command = ["--recipe", str(tmp_path / "recipe.toml"), "--output_dir", str(tmp_path / "run"), "--scale", "0.003"]
    assert train_engine.main(command) == 0

    weights = tmp_path / "run" / "weights"
    assert {path.parent.name for path in weights.glob("*/adapter_model.safetensors")} == {"matcher", "screen", "judge"}
    assert json.loads((weights / "validation.json").read_bytes())["present-day novellas"]["slips"] > 20
    rounds = [json.loads((tmp_path / "run" / name / "results.json").read_bytes()) for name in ("judge-1", "judge")]
    assert [one["continued"] for one in rounds] == [False, True]
    assert isinstance(AutoModel.from_pretrained(weights), FicVerBookModel)
    text = "The door was made of oak. He shut the iron door."
    [finding] = plotcheck.check(text, engine=LocalEngine(weights), min_confidence=0).findings
    assert {finding.passage.quote, finding.evidence[0].quote} == {"The door was made of oak.", "He shut the iron door."}


def test_a_bad_recipe_is_refused_in_one_line(tmp_path, capsys):
    (tmp_path / "recipe.toml").write_text(SHIPPED_RECIPE.read_text("utf-8").replace("epochs", "epocs"), "utf-8")
    assert train_engine.main(["--recipe", str(tmp_path / "recipe.toml"), "--output_dir", str(tmp_path / "run")]) == 2
    assert "epocs" in capsys.readouterr().err
