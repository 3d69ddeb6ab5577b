import pytest

from evigenerate.data.claims import BadRow, balanced_sample, read_claims, read_labelled_claims
from ficclaim_core.errors import FicClaimError
from tests.support.claim_models import ship_rows, write_rows


def read(tmp_path, name, text, field=None, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_claims(tmp_path / name, field)


def test_a_claim_a_line(tmp_path):
    claims = read(tmp_path, "claims.txt", "Tom is dead.\r\n\r\n[Mara] sails, alone.\r\n", encoding="utf-16")
    assert [(claim.id, claim.text) for claim in claims] == [(1, "Tom is dead."), (3, "[Mara] sails, alone.")]


def test_a_spreadsheet_with_a_title_semicolons_and_a_cell_of_two_lines(tmp_path):
    text = 'My claims\nID; Claim ;Notes\n007;Tom is dead.;"He fell.\nHe died."\n;;\n8;Mara sails.;"[""She rows.""]"\n'
    claims = read(tmp_path, "claims.csv", text, "notes", "utf-8-sig")
    assert [(claim.id, claim.line, claim.evidence) for claim in claims] == [
        ("007", 3, ("He fell.", "He died.")),
        ("8", 6, ("She rows.",)),
    ]


def test_a_stray_comma_or_quote_spoils_only_its_row(tmp_path):
    rows = read(tmp_path, "claims.csv", 'id,claim\n1,Tom, alas, is dead.\n2,"Unclosed\n3,Mara sails.\n')
    assert [(type(row) is BadRow, row.line) for row in rows] == [(True, 2), (True, 3), (False, 4)]


def test_thorne_and_vlachos_rows(tmp_path, caplog):
    row = {
        "mutated": "Tom is alive.",
        "original": "Tom is dead.",
        "verdict": "REFUTES",
        "evidence": [[[1, 2, "Tom", 0]]],
    }
    row["pipeline_text"] = [["Tom", "Tom died ."]]
    path = tmp_path / "claims.jsonl"
    write_rows(path, [row, row | {"verdict": None}])
    [claim] = read_labelled_claims(path, "evidence")
    assert (claim.text, claim.reference, claim.evidence) == ("Tom is alive.", "Tom is dead.", ("Tom died .",))
    assert "left out 1 rows" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.txt", "\n", "no claims"), ("a.csv", "x,y\n1,2\n", "no column"), ("a.json", '[{"claim": "x"}]', "JSON Lines")],
)
def test_an_unusable_file_is_explained(tmp_path, name, text, cause):
    with pytest.raises(FicClaimError, match=cause):
        read(tmp_path, name, text)


def test_a_balanced_sample_grows_without_changing(tmp_path):
    write_rows(tmp_path / "claims.jsonl", ship_rows(21))
    claims = read_labelled_claims(tmp_path / "claims.jsonl")
    assert [claim.label for claim in balanced_sample(claims)] == ["SUPPORTS", "REFUTES"] * 10
    assert balanced_sample(claims, 6) == balanced_sample(claims)[:6]
    with pytest.raises(FicClaimError, match="rarer label has 10"):
        balanced_sample(claims, 22)
