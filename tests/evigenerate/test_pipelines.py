import json

import pytest
from transformers import pipeline

import evigenerate.pipelines  # noqa: F401 (registers the tasks)
from evigenerate.config import DEFAULT_LLM
from evigenerate.verification.verdicts import shipped_calibration
from ficclaim_core.llm import open_llm
from ficclaim_core.llm.local import LocalLLM
from ficclaim_core.models.nli import DEFAULT_NLI
from tests.support.claim_models import save_encoder, ship_rows, word_tokenizer

CLAIMS = ["Ship 1 is blue.", "Ship 2 is red."]


def test_the_stages_chain_and_agree_with_the_joined_pipeline(server):
    llm = open_llm("mock", server.url)
    results = pipeline("evigenerate-evidence", model=llm, strategy="questions")(CLAIMS)
    results = pipeline("evigenerate-filter", model=llm)(results, filter="last-paragraph")
    results = pipeline("evigenerate-verify", model=llm)(results)
    results = pipeline("evigenerate-correct", model=llm, verifier="llm")(results)
    joined = pipeline("evigenerate", model=llm, strategy="questions", filter="last-paragraph", corrector="llm")
    assert [result["correction"] for result in results] == ["Ship 1 is red.", "Ship 2 is red."]
    assert [result["correction"] for result in joined(CLAIMS)] == ["Ship 1 is red.", "Ship 2 is red."]
    assert joined(CLAIMS[0]) == next(joined(claim for claim in CLAIMS))
    assert joined([]) == []
    with pytest.raises(TypeError, match="no option 'stratgy'"):
        joined(CLAIMS, stratgy="relation")


def test_a_checkpoint_verifies_alike_alone_and_in_batches_and_saves_plainly(tmp_path):
    verify = pipeline("evigenerate-verify", model=save_encoder(tmp_path / "nli"), binary=True)
    rows = [*ship_rows(3), {"claim": "Tom is dead.", "evidence": "The rain fell. Tom had no sister."}]
    together = verify(rows)
    assert [each["confidence"] for each in together] == pytest.approx([verify(r)["confidence"] for r in rows], abs=2e-4)
    assert all(any(each["decisive"] for each in result["evidence"]) for result in together)
    verify.save_pretrained(tmp_path / "saved")
    assert "custom_pipelines" not in json.loads((tmp_path / "saved" / "config.json").read_text("utf-8"))


def save_chat_model(tmp_path):
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.manual_seed(0)
    model = GPT2LMHeadModel(GPT2Config(vocab_size=32, n_embd=16, n_layer=1, n_head=2, eos_token_id=1, bos_token_id=1))
    model.save_pretrained(tmp_path)
    word_tokenizer(length=1024).save_pretrained(tmp_path)


def answer_with(monkeypatch, truth, unknown=()):
    """The default model's log odds: `truth` for claims, and that it has heard of everything but `unknown`."""

    def log_odds(_, asked, word, *__):
        texts = [each[-1]["content"] for each in asked]
        return [truth[text] if word == "True" else -9 if text in unknown else 9 for text in texts]

    monkeypatch.setattr(LocalLLM, "log_odds", log_odds)


def test_what_the_default_model_never_heard_of_is_uncertain_and_gets_no_evidence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path), save_chat_model(DEFAULT_LLM), save_encoder(DEFAULT_NLI)
    unknowable = {
        "Ulla Brenk works in Paris.": -12,
        "Napoleon invaded the Duchy of Orn.": -12,
        "My cousin has a boat.": -3,
        "Ulla Brenk never sailed.": 12,
    }
    knowable = {"Napoleon invaded Peru.": -12, "There is a volcano in Paris.": -12, "Ulla Brenk sailed.": 12}
    answer_with(monkeypatch, unknowable | knowable, {"Ulla Brenk", "Duchy of Orn", "My cousin", "There"})
    check = pipeline("evigenerate", corrector="none")
    silent = [(each["verdict"], each["confidence"], each["evidence"]) for each in check(list(unknowable))]
    assert silent == [("UNCERTAIN", 0.5, [])] * 4
    assert [each["verdict"] for each in check(list(knowable))] == ["REFUTES", "REFUTES", "SUPPORTS"]


def test_with_no_llm_named_the_default_models_calibrated_odds_decide(tmp_path, monkeypatch):
    # A folder with a Hub model's name is opened in its place.
    monkeypatch.chdir(tmp_path), save_chat_model(DEFAULT_LLM), save_encoder(DEFAULT_NLI)
    calibration = shipped_calibration(DEFAULT_LLM)
    odds = {"sure": 3, "doubtful": 0.5, "false": -3}
    raw = {claim: (value - calibration.bias) * calibration.temperature for claim, value in odds.items()}
    answer_with(monkeypatch, raw)
    *recalled, given = pipeline("evigenerate", corrector="none")([*odds, {"claim": "Tom sails.", "evidence": "Tom."}])
    assert [(each["verdict"], round(each["confidence"], 2), each["strategy"]) for each in recalled] == [
        ("SUPPORTS", 0.95, "recall"),
        ("UNCERTAIN", 0.62, "recall"),
        ("REFUTES", 0.95, "recall"),
    ]
    assert (given["strategy"], given["error"]) == (None, None)


def test_a_local_model_holds_a_dialogue(tmp_path):
    save_chat_model(tmp_path)
    generate = pipeline("evigenerate-evidence", model=str(tmp_path), turns=1)
    results = generate(["Tom is dead.", "Mara was on the red ship."])
    assert [result["hints"][0] for result in results] == ["Tom", "Mara"]
    assert [[turn["speaker"] for turn in result["transcript"]] for result in results] == [["primary", "secondary"]] * 2
