import pytest
from huggingface_hub import constants

import evigenerate.cli
import plotcheck.cli
from ficclaim_core.models.nli import DEFAULT_NLI
from modeling_ficver.book.modeling import SHIPPED_WEIGHTS
from plotcheck import check
from plotcheck.local import LocalEngine
from tests.support.claim_models import write_rows
from tests.support.judges import save_engine, write_pairs
from tests.support.libraries import go_offline
from train_scripts import train_judge

STORY = "Mara's eyes were green. She rowed out at dawn. Mara's eyes were brown."


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    go_offline(monkeypatch)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.delenv("SENTENCE_TRANSFORMERS_HOME", raising=False)
    monkeypatch.chdir(tmp_path)


def test_without_its_models_plotcheck_says_what_to_download(no_models, tmp_path, monkeypatch, capsys):
    weights = save_engine(tmp_path / "weights", SHIPPED_WEIGHTS / "screen")
    monkeypatch.setattr("plotcheck.run.choose_engine", lambda *_: LocalEngine(weights))
    (tmp_path / "story.txt").write_text(STORY, "utf-8")
    assert plotcheck.cli.main(["story.txt"]) == 2
    assert "hf download sentence-transformers/all-MiniLM-L6-v2" in capsys.readouterr().err.splitlines()[-1]


def test_so_do_evigenerate_and_the_trainers(no_models, tmp_path, capsys):
    claims = write_rows(tmp_path / "claims.jsonl", [{"claim": "Tom has a sister.", "evidence": "Tom has no sister."}])
    assert evigenerate.cli.main(["check", "--input", claims, "--evidence-field", "evidence"]) == 2
    assert f"hf download {DEFAULT_NLI}" in capsys.readouterr().err.splitlines()[-1]
    assert train_judge.main(["--pairs", write_pairs(tmp_path / "pairs.jsonl"), "--output_dir", "out"]) == 2
    assert "hf download cross-encoder/nli-deberta-v3-xsmall" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.slow
def test_with_its_models_cached_the_engine_works_offline(tmp_path, monkeypatch):
    weights = save_engine(tmp_path / "weights", SHIPPED_WEIGHTS / "screen")
    online = check(STORY, engine=LocalEngine(weights), min_confidence=0)
    go_offline(monkeypatch)
    monkeypatch.setenv("FICCLAIM_CACHE", str(tmp_path / "another-cache"))
    assert online.findings
    assert check(STORY, engine=LocalEngine(weights), min_confidence=0) == online
