import hashlib
import json

import pytest

from benchmarks.claims import data
from evigenerate.data.claims import read_labelled_claims
from ficclaim_core.errors import FicClaimError


def fever_row(number, claim, label, *sentences):
    return {"original_id": number, "claim": claim, "label": label, "evidence": [["Oslo", "0", s] for s in sentences]}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FICCLAIM_CACHE", str(tmp_path / "cache"))
    data._fever.cache_clear()


def test_fever_is_cut_to_our_sample_with_all_its_evidence_and_its_references(tmp_path, monkeypatch, caplog):
    rows = [
        fever_row(1, "Oslo is in Norway.", "SUPPORTS", "In Norway ."),
        fever_row(2, "Oslo is in Peru.", "REFUTES", "In Norway ."),
        fever_row(2, "Oslo is in Peru.", "REFUTES", "In Norway .", "In Europe ."),
        fever_row(3, "Oslo is dull.", "NOT ENOUGH INFO", "In Europe ."),
    ]
    (tmp_path / "fever").mkdir()
    (tmp_path / "fever" / "valid.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    monkeypatch.setattr(data, "FEVER", str(tmp_path / "fever"))
    monkeypatch.setitem(data.PINS["samples"], "fever_test", [2, 4])
    monkeypatch.setitem(data.PINS["fever_references"], "2", hashlib.sha256(b"Oslo is in Norway.").hexdigest()[:12])
    [claim] = read_labelled_claims(data.claims_file(None, "fever_test"), "evidence")
    assert (claim.text, claim.label, claim.reference) == ("Oslo is in Peru.", "REFUTES", "Oslo is in Norway.")
    assert claim.evidence == ("In Norway .", "In Europe .")
    assert "1 of our 2 claims" in caplog.text


def test_a_failed_download_leaves_no_file_and_a_given_folder_needs_none(tmp_path, monkeypatch):
    monkeypatch.setattr(data, "FEVER", str(tmp_path))
    with pytest.raises(FicClaimError, match="give DATA"):
        data.claims_file(None, "fever_test")
    assert not list(tmp_path.rglob("fever_test*"))
    assert data.claims_file(tmp_path, "fever_test") == tmp_path / "claims" / "fever_test.jsonl.gz"
