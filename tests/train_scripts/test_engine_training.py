"""`train_engine` from nothing to a folder of weights, on a few stories and with the small model as both judges."""

import gzip
import json

import pytest

import plotcheck
from ficclaim_core.storage.files import read_json_lines
from plotcheck.local import LocalEngine
from tests.support.claim_models import write_rows
from train_scripts import train_engine
from train_scripts.engine import calibrate, drafts, pairs, steps
from train_scripts.engine.adapter import AdapterShape

READ_CHARACTERS = 2500


@pytest.fixture
def data(tmp_path, monkeypatch):
    """The openings of five bundled stories stand in for the stories and the books of both splits."""
    paths = sorted((drafts.DATASET_FOLDER / "stories").glob("*.txt"))
    edits, rows = {path.stem: [] for path in paths}, []
    for edit in drafts.load_edits("train"):
        is_early = max(end for _, end in (edit["passage"], *edit["evidence"])) < READ_CHARACTERS
        if edit["story_id"].startswith("bundled/") and is_early:
            edits[edit["story_id"].removeprefix("bundled/")].append(edit)
    paths.sort(key=lambda path: -len(edits[path.stem]))
    for path, split in zip(paths, ("train", "train", "validation", "validation", "validation"), strict=False):
        rows.append({"id": path.stem, "split": split, "text": path.read_text("utf-8")})
        edits[len(rows) - 1] = [edit | {"story_id": path.stem, "split": split} for edit in edits[path.stem]]
    for folder in ("stories", "planted", "edits"):
        (tmp_path / folder).mkdir()
    write_rows(tmp_path / "edits" / "public_domain.jsonl", edits[0] + edits[2] + edits[3])
    write_rows(tmp_path / "book_edits.jsonl", edits[1] + edits[4])
    write_rows(tmp_path / "pairs.jsonl", list(read_json_lines(drafts.OWN_DATA / "pairs.jsonl"))[:8])
    for name in ("edits.jsonl", "stories.jsonl", "planted/stories.jsonl"):
        write_rows(tmp_path / name, [{"id": "unused", "story_id": "unused", "split": "test"}])
    for name, some in zip((*drafts.STORY_FILES, "reddit.jsonl.gz"), (rows[:3], rows[3:], rows[:1]), strict=True):
        (tmp_path / "stories" / name).write_bytes(gzip.compress("\n".join(map(json.dumps, some)).encode()))
    for module, name in ((drafts, "DATASET_FOLDER"), (drafts, "OWN_DATA"), (pairs, "OWN_DATA")):
        monkeypatch.setattr(module, name, tmp_path)
    parts = drafts.read_parts({row["id"]: row["text"] for row in rows}, edits[2] + edits[3])
    monkeypatch.setattr(calibrate, "LONG_STORY_WORDS", max(len(text.split()) for text in parts.values()))
    return tmp_path


@pytest.mark.slow
def test_the_engine_trains_from_nothing_and_opens(data, monkeypatch):
    for name in ("SCREEN", "JUDGE"):
        monkeypatch.setattr(steps, name, AdapterShape(steps.SCREEN.base, layers=1, rank=2))
    monkeypatch.setattr(pairs, "MINING_PRIOR", -99)
    # Models this raw pass few pairs on, and raise false alarms at any threshold.
    monkeypatch.setattr("plotcheck.local.cascade.LEAST_SCREENED", -99)
    for limit in ("FALSE_ALARMS_PER_10K_WORDS", "FALSE_ALARMS_IN_BOOKS"):
        monkeypatch.setattr(calibrate, limit, 500)
    assert train_engine.main([str(data), "--output_dir", str(data / "run"), "--scale", "0.003"]) == 0

    weights = data / "run" / "weights"
    assert {path.parent.name for path in weights.glob("*/adapter_model.safetensors")} == {"matcher", "screen", "judge"}
    measured = json.loads((weights / "validation.json").read_bytes())["false alarms"]
    assert all(measured[group]["words"] for group in ("short stories", "long stories", "books"))
    text = "The door was made of oak. He shut the iron door."
    [finding] = plotcheck.check(text, engine=LocalEngine(weights), min_confidence=0).findings
    assert finding.passage.quote == "He shut the iron door."
