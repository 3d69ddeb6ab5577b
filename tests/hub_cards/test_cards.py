import json
import re
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, RepoCard

from benchmarks import cards
from benchmarks.record import ROOT
from hub_cards.artifacts import SHIPPED, open_artifact
from modeling_ficver import PRETRAINED, pretrained
from modeling_ficver.book.modeling import SHIPPED_WEIGHTS
from tests.support.judges import save_engine
from train_scripts.common.hub import summarise, write_card


def example(card):
    return re.search(r"(?s)```python\n(.*?)```", card)[1]


def card_of(folder):
    return open_artifact(folder, folder.name, summarise=summarise).card["README.md"].decode()


def test_the_rendered_cards_agree_with_the_recorded_results():
    stale = [path.name for path, text in cards.rendered_files().items() if path.read_text("utf-8") != text]
    assert not stale, "run `python -m benchmarks.cards`"


@pytest.mark.parametrize("path", sorted(SHIPPED.parent.glob("*.md")), ids=lambda path: path.stem)
def test_a_rendered_card_has_its_parts_and_its_plots(path):
    card = RepoCard.load(path)
    assert card.data.to_dict()["license"]
    for part in ("## Limits", "shortcut", "## Provenance", "FicClaim: A Framework", "Kangur"):
        assert part in card.text
    assert all((path.parent / plot).exists() for plot in re.findall(r"!\[.*\]\((.*)\)", card.text))


@pytest.mark.parametrize("config", PRETRAINED)
def test_a_shipped_ficvers_card_has_the_figure_that_the_benchmark_repeats(config):
    card = ModelCard.load(Path(pretrained(config), "README.md"))
    recorded = {result.metric_type: result.metric_value for result in card.data.eval_results}["f1"]
    measured = re.search(rf"\| {config} \| \d+ bundled \| ([\d.]+) \|", card.text)[1]
    assert float(measured) == pytest.approx(recorded, abs=0.005)
    assert (card.data.license, card.data.pipeline_tag) == ("mit", "plot-hole-detection")


@pytest.mark.parametrize(("name", "metric"), [("ficver", "f1"), ("verifier", "accuracy"), ("corrector", "sari_final")])
def test_a_trainer_writes_a_card_with_its_recorded_figures(built, name, metric):
    card, results = ModelCard.load(built / name / "README.md"), json.loads((built / name / "results.json").read_bytes())
    figure, baseline = results.get("metrics", results)[metric], results["baseline"][metric]
    assert {result.metric_type: result.metric_value for result in card.data.eval_results}[metric] == round(figure, 3)
    assert f"| `{metric}` | {figure:.3f} | {baseline:.3f} |" in card.text
    assert (built / name / re.search(r"!\[.*\]\((.*)\)", card.text)[1]).read_bytes().startswith(b"\x89PNG")
    assert card.data.license == ("mit" if name == "ficver" else "unknown")
    assert card.data.base_model is None, "a folder is no Hub id"
    assert str(built.parent) not in card.content


def test_shipped_weights_keep_their_provenance_and_others_do_not_borrow_it(built):
    shipped = ModelCard(card_of(SHIPPED_WEIGHTS / "screen"))
    assert (shipped.data.license, shipped.data.base_model) == ("mit", "cross-encoder/nli-deberta-v3-xsmall")
    assert "Standard Ebooks" in shipped.text
    assert "Standard Ebooks" not in card_of(built / "judge")


def test_unlicensed_stories_in_an_earlier_training_are_named_and_stay_text(built, tmp_path):
    path = shutil.copytree(built / "ficver", tmp_path / "ficver") / "results.json"
    results = json.loads(path.read_bytes())
    del results["card"]
    sources = [{"name": "<img src=x>|b", "licenses": {}}]
    results["started_from"] = {"dataset": {"name": "r", "licensed": False, "sources": sources}, "started_from": None}
    path.write_text(json.dumps(results), "utf-8")
    card = ModelCard(card_of(path.parent))
    assert card.data.license == "unknown"
    assert "state no licence" in card.text
    assert r"\<img src=x\>\|b" in card.text


@pytest.mark.parametrize("name", ["ficver", "verifier", "corrector"])
def test_a_run_saved_without_the_cards_record_gets_the_same_card(built, tmp_path, name):
    path = shutil.copytree(built / name, tmp_path / name) / "results.json"
    results = json.loads(path.read_bytes())
    del results["card"]
    path.write_text(json.dumps(results), "utf-8")
    assert card_of(path.parent) == open_artifact(built / name, name).card["README.md"].decode()


def test_a_trainer_keeps_a_readme_that_it_did_not_write(built, tmp_path):
    folder = shutil.copytree(built / "judge", tmp_path / "judge")
    write_card(folder)
    (folder / "README.md").write_text("Mine.", "utf-8")
    write_card(folder)
    assert (folder / "README.md").read_text("utf-8") == "Mine."


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("evidence", "Ship"),
        ("ficver", "She went upstairs."),
        ("verifier", "SUPPORTS|REFUTES|UNCERTAIN"),
        ("judge", r"\d \w"),
    ],
)
def test_a_cards_example_runs(built, monkeypatch, capsys, name, printed):
    monkeypatch.chdir(built)
    exec(example(card_of(built / name)), {})
    assert re.search(printed, capsys.readouterr().out)


def test_an_engines_card_runs(built, tmp_path, capsys):
    exec(example(card_of(save_engine(tmp_path / "weights", built / "judge"))), {})
    assert "eyes were brown" in capsys.readouterr().out


def test_the_rendered_dataset_cards_example_runs(built, capsys):
    shutil.copytree(built / "ficclaim", "ficclaim")
    exec(example(SHIPPED.with_name("ficclaim.md").read_text("utf-8")), {})
    assert re.search(r"\[['\"]", capsys.readouterr().out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("ficver", "She went upstairs."),
        ("screen", r"\d [a-z]+$"),
        ("judge", r"\d [a-z]+$"),
        ("engine", "eyes were brown"),
        ("corrector", "born in 1841"),
    ],
)
def test_the_example_of_shipped_weights_runs(monkeypatch, capsys, name, printed):
    monkeypatch.chdir(ROOT)
    exec(example(SHIPPED.with_name(f"{name}.md").read_text("utf-8")), {})
    assert re.search(printed, capsys.readouterr().out)
