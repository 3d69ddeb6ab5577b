import csv
import json
from pathlib import Path

import pytest
from datasets import load_dataset
from sklearn.metrics import precision_recall_fscore_support

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.outputs import Outputs
from ficclaim_dataset import score
from ficclaim_dataset.cli import main
from ficclaim_dataset.scoring.marking import read_marks, write_unlabelled
from tests.support.stories import write_json_lines

ROW = {
    "id": "a",
    "sentences": list("abcdefgh"),
    "error_indices": [4, 6],
    "evidence_indices": [[0, 1], [2, 3]],
    "evidence_needed": [1, 2],
    "edited_indices": [4, 5, 6, 7],
}


@pytest.fixture
def run_score(bundled, capsys):
    def run(path, *options):
        capsys.readouterr()
        assert main(["score", str(path), "--dataset", str(bundled), *options]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_figures_agree_with_scikit_learn(bundled, run_score):
    rows = load_dataset(str(bundled), "mixed")["test"].to_list()
    guesses = [[int("not" in sentence) for sentence in row["sentences"]] for row in rows]
    predictions = [{"id": row["id"], "labels": guess} for row, guess in zip(rows, guesses, strict=True)]
    figures = run_score(write_json_lines(Path("p.jsonl"), predictions))
    truth, guessed = [label for row in rows for label in row["labels"]], [label for row in guesses for label in row]
    for prefix, average in (("", "binary"), ("macro_", "macro")):
        expected = precision_recall_fscore_support(truth, guessed, average=average)[:3]
        assert [figures[prefix + name] for name in ("precision", "recall", "f1")] == pytest.approx(expected, abs=1e-4)
    assert figures["clean_rows_flagged"] > 0


def test_leaving_rows_out_costs_recall_unless_asked_for(bundled, run_score):
    rows = load_dataset(str(bundled), "one_error")["test"].to_list()
    path = write_json_lines(Path("p.jsonl"), rows[: len(rows) // 2])
    assert (run_score(path)["recall"], run_score(path, "--partial")["recall"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("evidence", "accuracy"), [([[1], [3, 2]], 1), ([[1], [3]], 0.5), ([list(range(8))[::-1]] * 2, 0)]
)
def test_evidence_must_be_whole_and_come_first(evidence, accuracy):
    prediction = {"id": "a", "error_indices": [4, 6], "evidence_indices": evidence}
    assert score([prediction], [ROW])["evidence_accuracy"] == accuracy


def test_missed_errors_count_against_found_with_evidence_only():
    figures = score([{"id": "a", "error_indices": [4], "evidence_indices": [[1]]}], [ROW])
    assert (figures["evidence_accuracy"], figures["found_with_evidence"]) == (1, 0.5)


def test_roc_auc_sets_errors_against_harmless_edits_only():
    figures = score([{"id": "a", "scores": [1, 1, 1, 1, 0.9, 0.4, 0.3, 0.1]}], [ROW])
    assert (figures["edit_roc_auc"], figures["recall"]) == (0.75, 0.5)


@pytest.mark.parametrize(
    ("predictions", "reason"),
    [
        ([], "no predictions"),
        ([{"error_indices": []}], "no `id`"),
        ([{"id": "b", "error_indices": []}], "no row"),
        ([{"id": "a", "labels": [0] * 8}, {"id": "a", "labels": [1] * 8}], "two predictions"),
        ([{"id": "a"}], "error_indices"),
        ([{"id": "a", "error_indices": [8]}], "0 to 7"),
        ([{"id": "a", "scores": [0.5]}], "each of its 8"),
        ([{"id": "a", "scores": [float("nan")] * 8}], "each of its 8"),
        ([{"id": "a", "error_indices": [1], "evidence_indices": []}], "one list for each"),
    ],
)
def test_bad_predictions_are_refused(predictions, reason):
    with pytest.raises(FicClaimError, match=reason):
        score(predictions, [ROW])


def test_an_exported_sheet_shows_no_label_and_is_scored_once_marked(bundled, run_score, refusal):
    export = ["export", "sheet.csv", "--dataset", str(bundled), "--config", "two_errors", "--max-stories", "3"]
    assert main(export) == 0
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    assert all(line[3:] == ["", ""] for line in lines)
    assert len({line[0] for line in lines}) == len({line[0].split("#")[0] for line in lines}) == 3
    first_error = {row["id"]: row["error_indices"][0] for row in load_dataset(str(bundled), "two_errors")["test"]}
    marked = [[*line[:3], "X" * (first_error[line[0]] == int(line[1]))] for line in lines]
    with Path("sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *marked])
    figures = run_score("sheet.csv")
    assert (figures["rows"], figures["precision"], figures["recall"]) == (3, 1, 0.5)
    assert "you have edited it" in refusal(*export)


def test_evidence_with_no_mark_is_not_passed_over(refusal):
    Path("sheet.csv").write_text("id,number,sentence,error,contradicts\na#mixed-0,3,Yes.,,1\n", "utf-8")
    assert "line 2: `contradicts` is filled in" in refusal("score", "sheet.csv")


def test_a_sentence_cannot_become_a_formula():
    write_unlabelled([{"id": "=a", "sentences": ["=1+1", "- Yes."]}], Path("sheet.csv"), Outputs())
    assert Path("sheet.csv").read_text("utf-8-sig").splitlines()[1:] == ["'=a,0,'=1+1,,", "'=a,1,'- Yes.,,"]
    assert [marks["id"] for marks in read_marks(Path("sheet.csv"))] == ["=a"]


def test_a_wrong_folder_or_config_gets_one_line(bundled, refusal):
    path = write_json_lines(Path("p.jsonl"), [{"id": "a#nine_errors-0", "error_indices": []}])
    assert "ficclaim build" in refusal("score", path)
    assert "no config 'nine_errors'" in refusal("score", path, "--dataset", bundled)
