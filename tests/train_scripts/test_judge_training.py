import json

import pytest

from plotcheck.local.judge import Judge
from train_scripts import train_engine, train_judge
from train_scripts.engine.drafts import DATASET_FOLDER, drafts, load_edits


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
    path = min((DATASET_FOLDER / "stories").glob("*.txt"))
    text, story_id = path.read_text("utf-8"), f"bundled/{path.stem}"
    edits = [edit for edit in load_edits("train") if edit["story_id"] == story_id]
    placed = 0
    for draft in drafts({story_id: text}, edits, version):
        for edit, passage, evidence in zip(draft.edits, draft.passages, draft.evidence, strict=True):
            assert edit[version] in draft.story.sentences[passage].span.quote
            assert evidence and all(draft.story.sentences[index].span.quote in text for index in evidence)
            placed += 1
    assert placed == len(edits) > 0


def test_no_story_is_edited_for_two_splits():
    train, validation, test = ({e["story_id"] for e in load_edits(split)} for split in ("train", "validation", "test"))
    assert train and validation and test
    assert not (train & validation or train & test or validation & test)
