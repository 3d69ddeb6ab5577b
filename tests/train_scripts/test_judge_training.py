import json

import pytest

from modeling_ficver.book.judge import Judge
from train_scripts import train_engine, train_judge
from train_scripts.engine.edits import edited_stories, load_edits, load_texts
from train_scripts.engine.novellas import Novella, load_novellas


def test_a_judge_learns_its_pairs_and_reloads(tmp_path):
    # The labels go against the base model's instinct, so only training can explain the result.
    rows = [
        {"earlier": "He sat down.", "later": "He stood up.", "kind": None},
        {"earlier": "It was a boat.", "later": "It floated.", "kind": "object"},
    ]
    (tmp_path / "pairs.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = ["--epochs", "12", "--layers", "2", "--learning_rate", "0.01", "--output_dir", str(tmp_path / "judge")]
    assert train_judge.main(["--pairs", str(tmp_path / "pairs.jsonl"), *options]) == 0
    sound, broken = Judge(tmp_path / "judge").judge([(row["earlier"], row["later"]) for row in rows])
    assert sound.log_odds < 0 < broken.log_odds
    assert broken.kind == "object"


def test_bad_pairs_and_missing_data_get_one_line(tmp_path, capsys):
    (tmp_path / "pairs.jsonl").write_text('{"earlier": "A."}\n')
    assert train_judge.main(["--pairs", str(tmp_path / "pairs.jsonl"), "--output_dir", str(tmp_path / "out")]) == 2
    assert train_engine.main([str(tmp_path), "--output_dir", str(tmp_path / "out")]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert '"later"' in first
    assert "public_domain.jsonl.gz: no such file" in second


@pytest.mark.parametrize("version", ["broken", "sound"])
def test_every_edit_lands_in_its_sentence_with_its_evidence_untouched(version):
    story_id = "bundled/a-dragon-of-modest-means"
    text = load_texts(None, "train")[story_id]
    [faulty] = edited_stories({story_id: text}, [e for e in load_edits("train") if e["story_id"] == story_id], version)
    assert faulty.slips
    for slip, [passage], evidence in zip(faulty.slips, faulty.passages, faulty.evidence, strict=True):
        assert slip.changes[0].new in faulty.story[passage].span.quote
        assert evidence and all(faulty.story[index].span.quote in text for index in evidence)


def test_a_novellas_drafts_get_each_marked_fact_wrong_once(tmp_path):
    (tmp_path / "tale.txt").write_text(
        "Ida Bell was {age:ida|nine}. Her van was {object:van|red}. We liked Ida Bell.\n\n"
        "She was {age:ida|nine|ten}, and had a {object:van|red|blue} van.\n=====\nperson | Ida Bell | Bell>Ball\n",
        "utf-8",
    )
    novella = Novella.read(tmp_path / "tale.txt")
    assert novella.text == "Ida Bell was nine. Her van was red. We liked Ida Bell.\n\nShe was nine, and had a red van."
    clashes = [{one.value for one in pair} for draft in novella.drafts(2, 1) for pair in draft.detail_pairs]
    assert sorted(map(sorted, clashes)) == [["10", "9"], ["Ball", "Bell"], ["Ball", "Bell"], ["blue", "red"]]


def test_the_novellas_are_in_one_split_each_and_have_no_stray_marks():
    novellas = [novella for split in ("train", "validation", "test") for novella in load_novellas(split)]
    assert len({novella.id for novella in novellas}) == len(novellas)
    assert [novella.id for novella in novellas if set(novella.text) & set("{|}")] == []
    assert sum(len(novella.facts) for novella in load_novellas("validation")) >= 300


def test_no_story_is_edited_for_two_splits():
    train, validation, test = ({e["story_id"] for e in load_edits(split)} for split in ("train", "validation", "test"))
    assert train and validation and test
    assert not (train & validation or train & test or validation & test)
