import csv
import json
import shutil
from pathlib import Path

import pytest

from evigenerate.cli import main
from evigenerate.data.dataset import load_evidence_dataset
from evigenerate.data.ranking import report_ranks
from ficclaim_core.errors import FicClaimError
from tests.support.claim_models import ship_rows, write_rows

STORED = Path(__file__).parent.parent / "fixtures" / "evigenerate"


@pytest.fixture
def make_dataset(server, tmp_path):
    rows = [row | {"claim": "=" + row["claim"]} for row in ship_rows(25)]
    claims = write_rows(tmp_path / "claims.jsonl", rows)

    def make(name, filter="last-paragraph"):
        options = ["--llm", "mock", "--base-url", server.url, "--strategy", "relation", "--filter", filter]
        return main(["dataset", "--input", claims, "--output", str(tmp_path / name), "--claims", "20", *options])

    return make


def test_the_dataset_is_balanced_split_and_never_stale(make_dataset, server, tmp_path):
    from datasets import load_dataset

    assert make_dataset("evidence") == 0
    splits = load_dataset(str(tmp_path / "evidence"), cache_dir=tmp_path / "cache")
    assert {name: list(split["label"]) for name, split in splits.items()} == {
        "train": ["SUPPORTS", "REFUTES"] * 8,
        "test": ["SUPPORTS", "REFUTES"] * 2,
    }
    assert splits["test"][0]["transcript"][0]["text"].endswith(splits["test"][0]["evidence"])
    assert make_dataset("evidence", "none") == 0
    assert len(server.requests) == 20
    again = load_dataset(str(tmp_path / "evidence"), cache_dir=tmp_path / "cache")
    assert again["test"][0]["evidence"].startswith("Ships have colours.")


def test_a_folder_of_other_things_is_left_alone(make_dataset, server, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("Mine.", "utf-8")
    assert (make_dataset("mine"), server.requests) == (2, [])
    assert (tmp_path / "mine" / "README.md").read_text("utf-8") == "Mine."


def test_sheets_go_out_blind_and_come_back_as_ranks_and_agreement(make_dataset, tmp_path, capsys):
    make_dataset("short")
    make_dataset("long", "none")
    export = ["sheet", str(tmp_path / "short"), str(tmp_path / "long"), "--output", str(tmp_path / "sheet.csv")]
    assert (main([*export, "--claims", "8"]), main(export)) == (0, 2)
    text = (tmp_path / "sheet.csv").read_text("utf-8-sig")
    header, *rows = csv.reader(text.splitlines())
    assert len(rows) == 16
    assert "relation" not in text
    assert all(row[1].startswith("'=") for row in rows)
    for person, dissents in (("ann", False), ("bo", True)):
        with (tmp_path / f"{person}.csv").open("w", encoding="utf-8", newline="") as file:
            ranks = [1 + row[2].startswith("Ships") for row in rows]
            filled = [
                [*row[:3], rank, 3 - rank if dissents else rank, ""] for row, rank in zip(rows, ranks, strict=True)
            ]
            csv.writer(file, delimiter=";").writerows([header, *filled])
    sheets, key = [tmp_path / "ann.csv", tmp_path / "bo.csv"], tmp_path / "sheet.key.json"
    means, agreement = report_ranks(sheets, key).values()
    assert means[0] == {
        "setting": "mock, relation, last-paragraph",
        "conciseness": 1,
        "usefulness": 1.5,
        "clarity": None,
    }
    assert [(row["Kendall's W"], row["Spearman's rho"]) for row in agreement] == [(1, 1), (0, -1), (None, None)]
    assert main(["ranks", *map(str, sheets), "--key", str(key)]) == 0
    assert "Kendall's W" in capsys.readouterr().out


def test_a_rank_out_of_range_is_refused_with_its_line(tmp_path):
    (tmp_path / "sheet.csv").write_text("item,clarity\nitem1-0a1b,1\nitem2-2c3d,7\n", "utf-8")
    with pytest.raises(FicClaimError, match="line 3: '7' is not a rank"):
        report_ranks([tmp_path / "sheet.csv"], STORED / "sheet.key.json")


def test_a_stored_dataset_opens_and_a_newer_one_is_refused(tmp_path):
    train, test = load_evidence_dataset(STORED / "evidence")
    assert (len(train), test[1].label, test[1].evidence) == (8, "REFUTES", (test[1].reference,))
    shutil.copytree(STORED / "evidence", tmp_path / "newer")
    (tmp_path / "newer" / "evidence_dataset.json").write_text(json.dumps({"format": 2}), "utf-8")
    with pytest.raises(FicClaimError, match="newer format"):
        load_evidence_dataset(tmp_path / "newer")
