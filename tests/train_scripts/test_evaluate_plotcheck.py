import csv
import json

import datasets
import huggingface_hub
import pytest

from tests.support.fake_engine import FakeEngine
from tests.support.llm_editor import Editor
from tests.support.llm_server import LLMServer
from tests.support.stories import write_json_lines
from train_scripts import evaluate_plotcheck
from train_scripts.public_benchmarks.scoring import locate

FIRST, SECOND = "Mara's eyes were green in the morning light.", "Mara's eyes were brown as she left the house."
RAIN, SUN = "It rained all day on the hills.", "Not a drop fell on that day."
BROKEN, SOUND = f"{FIRST} {RAIN} {SECOND} {SUN}", f"{FIRST} {RAIN} {SUN}"


def row(story, label, error="", contradicted=""):
    return {"story": story, "cont_error": label, "cont_error_lines": error, "contradicted_lines": contradicted}


ROWS = [
    row(f"<p>{BROKEN}</p>", 1.0, f"<li>“{SECOND}”</li>", f"<li>{FIRST.upper()}</li>"),
    row(BROKEN, 1.0, FIRST, SECOND),  # The error comes first.
    row(BROKEN, 1.0, SECOND, RAIN),  # The right passage, with the wrong evidence.
    row(BROKEN, 1.0, SUN, RAIN),  # Flagged, for something else.
    row(SOUND, 1.0, "A paraphrase that is nowhere in the story.", RAIN),
    row(SOUND, 0.0, "No error"),
    row(BROKEN, 0.0),
]
CONTRADOC = {
    "pos": {
        "1": {"text": BROKEN, "evidence": SECOND, "doc_type": "story", "ref sentences": [FIRST]},
        "2": {"text": SOUND, "evidence": SUN, "doc_type": "news"},
    },
    "neg": {"1": {"text": SOUND, "doc_type": "story"}},
}


@pytest.fixture
def evaluate(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(evaluate_plotcheck, "choose_engine", lambda *_: FakeEngine())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ContraDoc.json").write_text(json.dumps(CONTRADOC), "utf-8")
    write_json_lines(tmp_path / "ff.jsonl", ROWS)

    def run(command, code=0):
        assert evaluate_plotcheck.main(command.split()) == code
        out, err = capsys.readouterr()
        return err if code == 2 else json.loads(out)

    return run


def test_flawed_fictions_is_scored_for_detection_and_for_place(evaluate, tmp_path):
    found = evaluate("flawedfictions ff.jsonl --output out.json")
    assert [found[name] for name in ("accuracy", "precision", "recall")] == [0.7143, 0.8, 0.8]
    assert [found[name] for name in ("error_found", "both_found", "both_found_of")] == [0.75, 0.5, 4]
    assert found["baselines"]["flag none"]["accuracy"] == 0.2857
    outcomes = json.loads((tmp_path / "out.json").read_bytes())["outcomes"]
    assert [outcome["both_found"] for outcome in outcomes] == [True, True, False, False, None, None, None]
    assert evaluate("flawedfictions ff.jsonl --min-confidence 0.95")["recall"] == 0
    assert evaluate("flawedfictions ff.jsonl --limit 3")["stories"] == 3


def test_every_form_of_the_file_and_the_hub_give_the_same_figures(evaluate, tmp_path, monkeypatch):
    (tmp_path / "ff.json").write_text(json.dumps(ROWS, indent=1), "utf-8")
    datasets.Dataset.from_list(ROWS).to_parquet(tmp_path / "ff.parquet")
    with (tmp_path / "ff.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([ROWS[0], *(each.values() for each in ROWS)])
    monkeypatch.setattr(datasets, "load_dataset", lambda name, split: {("a/ff", "flawed_fictions"): ROWS}[name, split])
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda name, file, repo_type: tmp_path / file)
    for source in ("ff.json", "ff.parquet", "ff.csv", "a/ff"):
        assert evaluate(f"flawedfictions {source}") == evaluate("flawedfictions ff.jsonl")
    assert evaluate("contradoc a/cd") == evaluate("contradoc ContraDoc.json")
    assert "--split" in evaluate("flawedfictions a/ff --split other", 2)


def test_contradoc_is_scored_by_type(evaluate):
    found = evaluate("contradoc ContraDoc.json")
    assert [found[name] for name in ("recall", "error_found", "both_found", "both_found_of")] == [0.5, 0.5, 1, 1]
    assert {name: part["accuracy"] for name, part in found["by_doc_type"].items()} == {"news": 0, "story": 1}
    assert evaluate("contradoc ContraDoc.json --doc-type story")["stories"] == 2


def test_unchecked_text_is_reported(evaluate, tmp_path):
    write_json_lines(tmp_path / "ff.jsonl", [row(f"{SOUND} The rest was illegible.", 0)])
    assert evaluate("flawedfictions ff.jsonl", 3)["partly_unchecked"] == 1


def test_an_llm_can_be_the_engine(tmp_path, capsys):
    with LLMServer(Editor()) as server:
        options = [write_json_lines(tmp_path / "ff.jsonl", ROWS[:1]), "--llm", "mock", "--base-url", server.url]
        assert evaluate_plotcheck.main(["flawedfictions", *options]) == 0
    assert json.loads(capsys.readouterr().out)["both_found"] == 1


def test_a_shortened_quote_is_found_in_both_its_places():
    places = locate(BROKEN, ['- "Not a drop fell on..." and "Mara’s eyes were green"'])
    assert sorted(BROKEN[start:end] for start, end in places) == ["Mara's eyes were green", "Not a drop fell on"]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("flawedfictions data/absent.jsonl", "no such file"),
        ("flawedfictions ContraDoc.json", "line 1: has no 'story'"),
        ("flawedfictions bad.jsonl", "cont_error is 'maybe'"),
        ("contradoc ff.jsonl", "not JSON"),
        ("contradoc bad.jsonl", 'no "pos"'),
        ("contradoc ContraDoc.json --doc-type poem", "'poem'"),
        ("contradoc ContraDoc.json --output ContraDoc.json", "one of the inputs"),
    ],
)
def test_bad_input_gets_one_line(evaluate, tmp_path, command, reason):
    write_json_lines(tmp_path / "bad.jsonl", [row(SOUND, "maybe")])
    [line] = evaluate(command, 2).splitlines()
    assert reason in line
