import json

import numpy as np
import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

import plotcheck.cli
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import open_llm
from ficclaim_core.text.document import Document
from modeling_ficver import FicVerProcessor, llm_baseline
from modeling_ficver.windows import Scores, join_scores, split_windows
from plotcheck.ficver_engine import FicVerEngine
from tests.support.ficver import SHORT_STORY, STORY, tiny_model
from tests.support.llm_server import LLMServer


@pytest.fixture
def saved(encoder, tmp_path):
    def save(**options):
        tiny_model(encoder, **options).save_pretrained(tmp_path / "model")
        return str(tmp_path / "model")

    return save


@given(st.integers(0, 200), st.integers(2, 40))
def test_windows_give_every_sentence_its_own_score(length, size):
    windows = split_windows([str(number) for number in range(length)], size)
    assert all(len(window.sentences) <= size for window in windows)
    scores = [Scores(np.array(window.sentences, dtype=float), np.arange(len(window.sentences))) for window in windows]
    joined = join_scores(windows, scores)
    assert joined.probabilities.tolist() == list(range(length))
    assert not length or joined.evidence.tolist() == list(range(length))


def test_the_pipeline_quotes_a_flag_and_its_evidence(saved):
    detect = pipeline("plot-hole-detection", model=saved(baseline="regex"))
    [flag] = detect(STORY)
    assert STORY[flag["start"] : flag["end"]] == flag["sentence"] == "Mara did not own a boat."
    assert flag["evidence"]["sentence"] == "Mara owned a red boat."
    assert detect([STORY, "", SHORT_STORY], batch_size=2) == [[flag], [], []]
    assert detect("He did not go.")[0]["evidence"] is None
    with pytest.raises(FicClaimError, match="given as bytes"):
        detect(b"A story.")


@pytest.mark.parametrize("options", [{}, {"own_encoder": True, "evidence_head": True}])
def test_a_story_longer_than_the_window_is_scored_to_its_end(saved, options):
    flags = pipeline("plot-hole-detection", model=saved(max_sentences=4, **options))(f"{STORY} " * 5, threshold=0)
    assert [flag["index"] for flag in flags] == list(range(30))
    assert all(0 < flag["score"] < 1 and flag["evidence"]["index"] != flag["index"] for flag in flags)


def test_a_saved_pipeline_opens_without_trusting_remote_code(saved, tmp_path):
    detect = pipeline("plot-hole-detection", model=saved(threshold=0.01))
    detect.save_pretrained(tmp_path / "again")
    assert pipeline("plot-hole-detection", model=str(tmp_path / "again"))(STORY) == detect(STORY) != []


def test_the_pipeline_takes_a_row_and_refuses_its_bare_sentences(saved):
    detect = pipeline("plot-hole-detection", model=saved(baseline="regex"))
    row = {"id": "a", "sentences": ["Rain. Wind.", "Mara owned a boat.", "It sank.", "Mara did not own a boat."]}
    [flag] = detect(row)
    assert (flag["index"], flag["evidence"]["index"]) == (3, 1)
    assert " ".join(row["sentences"])[flag["start"] : flag["end"]] == row["sentences"][3]
    assert detect([row]) == list(detect(Dataset.from_list([row]))) == [[flag]]
    with pytest.raises(FicClaimError, match="Give the row"):
        detect(row["sentences"])


def test_the_llm_baseline_flags_the_numbers_in_the_reply(encoder):
    model = tiny_model(encoder, baseline="llm")
    batch = FicVerProcessor(model.config)([STORY, SHORT_STORY])
    with pytest.raises(ValueError, match="names no endpoint"):
        model(**batch)
    with LLMServer(lambda request: "Errors: [5, 99]" if "5. Mara did not" in request.last else "No idea.") as server:
        judge = llm_baseline.connect(model, open_llm("mock", server.url))
        assert (model(**batch).probabilities > 0.5).nonzero().tolist() == [[0, 4]]
    assert judge.unanswered == 1


def test_plotcheck_prints_a_models_flag_with_its_evidence(saved, tmp_path, capsys):
    story = tmp_path / "story.txt"
    story.write_text(STORY, "utf-8")
    assert plotcheck.cli.main([str(story), "--model", saved(baseline="regex"), "--format", "jsonl"]) == 1
    finding = json.loads(capsys.readouterr().out)
    assert finding["passage"]["quote"] == "Mara did not own a boat."
    assert finding["evidence"][0]["quote"] == "Mara owned a red boat."
    assert plotcheck.cli.main([str(story), "--model", str(tmp_path)]) == 2
    assert "holds no model" in capsys.readouterr().err


def test_the_engine_reports_a_pair_once_and_says_when_it_used_windows(saved):
    engine = FicVerEngine(saved(baseline="regex", max_sentences=2))
    report = engine.check(Document("Tom did not own a boat. The dog slept. Tom did not own the boat.").sentences)
    assert len(report.findings) == 1
    assert "windows of 2" in report.notes[-1]
    assert engine.check([]).findings == engine.check(Document("It is not so.").sentences).findings == []
