import gzip
import json
from pathlib import Path

import pytest

from evigenerate.cli import main
from evigenerate.data.claims import read_labelled_claims
from tests.support.claim_models import red_ship_llm, ship_rows, write_rows
from tests.support.libraries import go_offline, use_private_datasets_cache
from tests.support.llm_server import LLMServer, refusal


def test_a_refuted_claim_is_corrected_and_a_supported_one_returned(check):
    code, [refuted, supported], _ = check("Ship 1 is blue.", "Ship 2 is red.")
    assert code == 0
    assert refuted == {
        "id": 1,
        "claim": "Ship 1 is blue.",
        "verdict": "REFUTES",
        "confidence": 0.8,
        "evidence": [{"text": "In short, Ship 1 is red.", "origin": "generated", "span": None, "decisive": True}],
        "correction": "Ship 1 is red.",
        "strategy": "cross-examination",
    }
    assert (supported["verdict"], supported["correction"]) == ("SUPPORTS", "Ship 2 is red.")


def test_a_correction_that_fails_verification_is_not_offered(check, server):
    server.script = lambda r: "Ship 1 is dark blue." if "corrected claim" in r.last else red_ship_llm(r)
    _, [row], _ = check("Ship 1 is blue.")
    assert (row["verdict"], row["correction"]) == ("REFUTES", None)


@pytest.mark.parametrize(
    ("rewrite", "is_offered"),
    [
        ("Leonardo painted the Mona Lisa.", True),
        ("Einstein did not paint the Mona Lisa.", True),
        ("Einstein saw the Mona Lisa.", False),
        ("Einstein liked the Mona Lisa.", False),
        ("Raphael painted the Mona Lisa.", False),
        ("Einstein was in Paris in 1922.", False),
    ],
)
def test_a_correction_mends_the_false_part_and_keeps_the_rest(check, server, tmp_path, rewrite, is_offered):
    claim = "Einstein painted the Mona Lisa."
    evidence = "Leonardo painted the Mona Lisa. Einstein saw it in Paris in 1922."
    server.script = lambda r: rewrite if "corrected claim" in r.last else "FALSE 95%" if claim in r.last else "TRUE 95%"
    path = write_rows(tmp_path / "claims.jsonl", [{"claim": claim, "evidence": evidence}])
    _, [row], _ = check("--input", path, "--evidence-field", "evidence")
    assert (row["verdict"], row["correction"]) == ("REFUTES", rewrite if is_offered else None)


def test_one_doubtful_sample_is_enough_for_uncertain(check, server):
    server.script = lambda r: 'Claim: "Ship 1 is red."' if r.body.get("seed") == 1 else red_ship_llm(r)
    assert check("Ship 1 is red.")[1][0]["verdict"] == "UNCERTAIN"


def test_samples_that_disagree_are_uncertain_unless_binary(check, server):
    def script(request):
        if "Summarise" in request.last and request.body.get("seed") == 2:
            return "Ship 1 is blue, people say."
        return "TRUE 95%" if "people say" in request.last else red_ship_llm(request)

    server.script = script
    _, [row], _ = check("Ship 1 is blue.")
    assert (row["verdict"], row["correction"], len(row["evidence"])) == ("UNCERTAIN", None, 2)
    assert check("Ship 1 is blue.", "--samples", 3, "--binary")[1][0]["verdict"] == "REFUTES"
    assert check("Ship 1 is blue.", "--samples", 2)[1][0]["verdict"] == "REFUTES"


def test_the_secondary_llm_is_the_witness_and_sees_only_text_to_summarise(check):
    with LLMServer(red_ship_llm) as other:
        options = ["--secondary-llm", "second", "--secondary-base-url", other.url, "--filter", "secondary-summary"]
        options += ["--samples", "1"]
        _, [row], _ = check("Ship 1 is blue.", *options, "--transcripts")
    assert [turn["speaker"] for turn in row["transcripts"][0]] == ["primary", "secondary", "primary", "secondary"]
    assert [(request.body["model"], len(request.messages)) for request in other.requests] == [("second", 1)] * 2
    assert not any("blue" in request.text for request in other.requests)


def test_a_second_server_never_gets_the_first_ones_key(check, server, monkeypatch):
    monkeypatch.setenv("FICCLAIM_API_KEY", "first")
    monkeypatch.setenv("FICCLAIM_SECONDARY_API_KEY", "second")
    with LLMServer(red_ship_llm) as other:
        check("Ship 1 is blue.", "--secondary-llm", "witness", "--secondary-base-url", other.url)
    keys = [{request.headers["authorization"] for request in each.requests} for each in (server, other)]
    assert keys == [{"Bearer first"}, {"Bearer second"}]


def test_claims_come_from_a_hub_dataset_with_its_labels_named(check, tmp_path, monkeypatch):
    from datasets import ClassLabel, Dataset

    # A folder with a Hub dataset's name is opened in its place.
    monkeypatch.chdir(tmp_path), go_offline(monkeypatch), use_private_datasets_cache(monkeypatch, tmp_path)
    rows = [row | {"evidence": [["Ships", "0", *row["evidence"]]]} for row in ship_rows(2)]
    Dataset.from_list(rows).cast_column("label", ClassLabel(names=["REFUTES", "SUPPORTS"])).to_parquet(
        "a/b/test.parquet"
    )
    code, checked, _ = check("--input", "hf:a/b:test", "--evidence-field", "evidence")
    assert (code, [row["evidence"][0]["text"] for row in checked]) == (0, ["Ship 0 is red.", "Ship 1 is red."])
    assert [claim.label for claim in read_labelled_claims(Path("hf:a/b:test"))] == ["SUPPORTS", "REFUTES"]
    code, _, err = check("--input", "hf:a/b")
    assert code == 2 and 'Unknown split "train"' in err


def test_bad_rows_are_named_and_the_rest_go_on(check, tmp_path):
    good = [json.dumps(row) for row in ship_rows(2)]
    lines = [good[0], "{broken", '{"claim": 7}', "", '{"claim": "Ship 9 is red."}', good[1]]
    path = tmp_path / "claims.jsonl.gz"
    path.write_bytes(gzip.compress("\r\n".join(lines).encode()))
    code, rows, err = check("--input", path, "--evidence-field", "evidence")
    assert (code, [row["id"] for row in rows]) == (3, [0, 1])
    assert [line.split(": ")[0].split(", ")[-1] for line in err.splitlines()[:3]] == ["line 2", "line 3", "line 5"]
    assert (rows[1]["evidence"][0]["origin"], rows[1]["strategy"]) == ("given", None)


def test_a_second_run_asks_only_for_what_failed(check, server, tmp_path):
    path = write_rows(tmp_path / "claims.jsonl", ship_rows(4))
    server.script = lambda request: refusal() if "Ship 2" in request.text else red_ship_llm(request)
    code, rows, err = check("--input", path)
    assert (code, len(rows)) == (3, 3)
    assert "line 3: not checked: the model refused" in err
    server.script, server.requests = red_ship_llm, []
    code, rows, _ = check("--input", path)
    assert (code, [row["id"] for row in rows]) == (0, [0, 1, 2, 3])
    assert all("Ship 2" in request.text for request in server.requests)


def test_empty_evidence_is_uncertain(check, tmp_path):
    path = write_rows(tmp_path / "claims.jsonl", [{"claim": "Ship 1 is red.", "evidence": []}])
    _, [row], _ = check("--input", path, "--evidence-field", "evidence")
    assert (row["verdict"], row["confidence"]) == ("UNCERTAIN", 0.5)


def test_source_passages_are_exact_quotes_and_enter_the_prompts(check, server, tmp_path):
    filler = "".join(f"On day {day} it rained in the hills.\n\n" for day in range(30))
    text = f"{filler}Ship 4 was painted\nred at Leith.\n\n{filler}"
    (story := tmp_path / "story.txt").write_bytes(text.encode())
    _, [row], _ = check("Ship 4 is blue.", "--source", story, "--strategy", "cross-examination")
    quoted = [each for each in row["evidence"] if each["origin"] == "source"]
    assert all(text[each["span"]["start"] : each["span"]["end"]] == each["text"] for each in quoted)
    assert "Ship 4 was painted\nred at Leith." in [each["text"] for each in quoted]
    assert all("painted red at Leith" in request.text for request in server.requests[:2])


def test_an_llm_that_judges_by_a_source_is_asked_once_and_believed(check, server, tmp_path):
    (story := tmp_path / "story.txt").write_text("Ship 4 was painted red at Leith.", "utf-8")
    server.script = lambda request: "TRUE 85% [1]"
    _, [row], _ = check("Ship 4 is red.", "--source", story, "--binary")
    assert (row["verdict"], row["strategy"], len(server.requests)) == ("SUPPORTS", None, 1)


def test_text_output_shows_the_decisive_quote_and_few_others(server, tmp_path, capsys):
    text = "It rained. " + "".join(f"Ship 4 sailed on day {day}. " for day in range(30))
    (story := tmp_path / "story.txt").write_text(text, "utf-8")
    server.script = lambda request: "TRUE 95% [1]"
    options = ["--llm", "mock", "--base-url", server.url, "--verifier", "llm", "--source", str(story)]
    assert main(["check", "Ship 4 got wet.", *options]) == 0
    _, first, *others = capsys.readouterr().out.strip().splitlines()
    assert (first.split()[0], first.endswith("It rained."), len(others)) == ("Decisive", True, 4)


def test_text_output_marks_generated_evidence_and_disarms_escapes(server, capsys):
    options = ["--llm", "mock", "--base-url", server.url, "--verifier", "llm", "--corrector", "none"]
    assert main(["check", "Ship 1 is blue.\x1b[2J", *options]) == 0
    out = capsys.readouterr().out
    assert out.startswith("REFUTES (0.80)")
    assert "Decisive [generated by an LLM]: In short" in out
    assert "\x1b" not in out


def test_output_goes_to_a_file_but_never_over_the_input(check, tmp_path):
    path = write_rows(tmp_path / "claims.jsonl", ship_rows(2))
    assert check("--input", path, "--output", path)[0] == 2
    assert check("--input", path, "--output", tmp_path / "out.jsonl")[:2] == (0, [])
    assert len((tmp_path / "out.jsonl").read_text("utf-8").splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give either a claim"),
        (["Ship", "is", "red"], "in quotes"),
        (["  "], "no claim"),
        (["A claim.", "--strategy", "guess"], "no strategy 'guess'"),
        (["A claim.", "--filter", "last-paragraph"], "no last paragraph"),
        (["A claim.", "--evidence-field", "x"], "needs --input"),
        (["A claim.", "--samples", "0"], "above 0"),
        (["A claim.", "--source", "absent.txt"], "absent.txt"),
        (["A claim.", "--secondary-base-url", "local"], "needs --secondary-llm"),
    ],
)
def test_a_mistake_gets_one_line(check, arguments, cause):
    code, rows, err = check(*arguments)
    assert (code, rows, err.count("\n")) == (2, [], 1)
    assert cause in err


@pytest.mark.slow
def test_the_default_models_verify_and_correct_out_of_the_box(tmp_path, capsys):
    filler = [f"On day {day} of the voyage it rained over the hills and the sea." for day in range(25)]
    rows = [
        {"claim": "Dvořák was born in 1901.", "evidence": ["He wrote operas.", "Dvořák was born in 1841."]},
        {"claim": "Tom has a sister.", "evidence": [*filler, "Tom hugged his sister."]},
        {"claim": "Tom has a sister.", "evidence": "Nobody on Mars eats bananas."},
    ]
    path = write_rows(tmp_path / "claims.jsonl", rows)
    assert main(["check", "--input", path, "--evidence-field", "evidence", "--format", "jsonl"]) == 0
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [result["verdict"] for result in results] == ["REFUTES", "SUPPORTS", "UNCERTAIN"]
    assert results[0]["correction"] == "Dvořák was born in 1841."
    decisive = [each["text"] for result in results for each in result["evidence"] if each["decisive"]]
    assert decisive == ["Dvořák was born in 1841.", "Tom hugged his sister."]
