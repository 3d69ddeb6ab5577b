import json
import re
import shutil
from pathlib import Path

import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

from ficclaim_core.errors import FicClaimError
from ficclaim_dataset import FicClaim, read_manifest
from tests.support.stories import story, write_json_lines

FIXTURE = Path(__file__).parent.parent / "fixtures" / "dataset_v1"


@pytest.mark.parametrize(
    ("config", "counts"), [("one_error", {1}), ("two_errors", {2}), ("five_errors", {5}), ("mixed", set(range(6)))]
)
def test_labels_mark_exactly_the_changed_sentences(bundled, config, counts):
    dataset = load_dataset(str(bundled), config)
    rows = [row for split in dataset.values() for row in split]
    assert list(dataset) == ["train", "validation", "test"]
    assert {len(row["error_indices"]) for row in rows} == counts
    for row in rows:
        changed = [int(new != old) for new, old in zip(row["sentences"], row["original_sentences"], strict=True)]
        assert row["labels"] == changed
        assert row["error_indices"] == [index for index, label in enumerate(changed) if label]
    assert len({row["id"] for row in rows}) == len({tuple(row["sentences"]) for row in rows}) == len(rows)
    assert sum(len(set(split["story_id"])) for split in dataset.values()) == len({row["story_id"] for row in rows})


def test_the_cards_example_runs_and_the_dataset_streams(bundled, capsys):
    shutil.copytree(bundled, "ficclaim")
    card = DatasetCard.load("ficclaim/README.md")
    exec(re.search(r"(?s)```python\n(.*?)```", card.text)[1], {})
    first = next(iter(load_dataset("ficclaim", "five_errors", streaming=True)["train"]))
    assert str([first["sentences"][index] for index in first["error_indices"]]) in capsys.readouterr().out
    assert card.data.license == "mit"
    assert read_manifest("ficclaim")["licensed"]


def test_the_seed_decides_the_rows_and_a_rebuild_is_never_stale(build):
    first, other, again = (build("--max-stories", 3, "--seed", seed)["train"].to_list() for seed in (1, 2, 1))
    assert first == again != other


def test_workers_give_the_same_rows(build, tmp_path):
    source = write_json_lines(tmp_path / "s.jsonl", [{"text": story(n), "split": "train"} for n in range(30)])
    alone, shared = (build("--stories", source, "--draws", 2, "--num-proc", n)["train"].to_list() for n in (1, 2))
    assert alone == shared
    assert len(list(Path("ficclaim/one_error").iterdir())) == 2


def test_the_builder_works_alone_and_notices_an_edited_source(tmp_path):
    def first_sentence(seed):
        source = write_json_lines(tmp_path / "s.jsonl", [{"text": story(seed), "split": "test"}])
        builder = FicClaim(config_name="three_errors", stories=[source], draws=1)
        builder.download_and_prepare()
        (row,) = builder.as_dataset()["test"]
        assert len(row["error_indices"]) == 3
        assert list(builder.as_streaming_dataset()["test"]) == [row]
        return row["original_sentences"][0]

    assert story(1).startswith(first_sentence(1))
    assert story(2).startswith(first_sentence(2))


def test_one_story_builds_with_its_empty_splits_left_out(build):
    assert list(build("--max-stories", 1)) == ["train"]


def test_a_config_that_no_story_can_fill_is_left_out(build, capsys):
    build("--max-stories", 1, "--errors", 7, 500)
    assert list(read_manifest("ficclaim")["configs"]) == ["one_error", "seven_errors"]
    assert "500_errors is left out" in capsys.readouterr().err


def test_a_folder_that_it_did_not_write_is_kept(refusal):
    Path("ficclaim").mkdir()
    Path("ficclaim/README.md").write_text("mine", encoding="utf-8")
    assert "README.md, which is yours" in refusal("build")
    assert Path("ficclaim/README.md").read_text("utf-8") == "mine"


def test_a_users_file_in_a_built_folder_is_kept(refusal):
    shutil.copytree(FIXTURE, "ficclaim")
    Path("ficclaim/notes.txt").write_text("mine", encoding="utf-8")
    assert "notes.txt" in refusal("build")


def test_a_rebuild_keeps_an_edited_card_unless_forced_and_other_files_even_then(build, refusal):
    build("--max-stories", 3)
    build("--max-stories", 4)
    card = Path("ficclaim/README.md")
    card.write_text(edited := card.read_text("utf-8") + "My thanks.\n", "utf-8")
    assert "README.md: you have edited it" in refusal("build")
    assert card.read_text("utf-8") == edited
    Path("ficclaim/notes.txt").write_text("mine", encoding="utf-8")
    rows = build("--max-stories", 2, "--force")
    assert len({story for split in rows.values() for story in split["story_id"]}) == 2
    assert len(list(Path("ficclaim").rglob("*.parquet"))) == len(rows)
    assert Path("ficclaim/notes.txt").read_text("utf-8") == "mine"


def test_a_failed_build_leaves_the_old_one(refusal):
    shutil.copytree(FIXTURE, "ficclaim")
    assert "--min-words" in refusal("build", "--min-words", 99999, "--force")
    assert read_manifest("ficclaim") == read_manifest(FIXTURE)
    assert [path.name for path in Path().iterdir()] == ["ficclaim"]


def test_format_1_still_opens_and_a_newer_one_is_refused():
    assert len(load_dataset(str(FIXTURE), "one_error")["train"][0]["error_indices"]) == 1
    shutil.copytree(FIXTURE, "newer")
    Path("newer/ficclaim.json").write_text(json.dumps({"format_version": 2}), encoding="utf-8")
    with pytest.raises(FicClaimError, match="format version is 2"):
        read_manifest("newer")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--max-stories", "0"], "above 0"),
        (["--errors", "0"], "above 0"),
        (["--configs", "six"], "no config"),
        (["--negator", "magic"], "no negator"),
        (["--negator", "no_such_module:flip"], "cannot be imported"),
        (["--negator", "llm"], "--llm MODEL"),
        (["--llm", "idle"], "Nothing would use"),
        (["--stories", "absent.jsonl"], "no such file"),
        (["--negator", "authors"], "found no example"),
        (["--grounded", "bundled", "--stories", "."], "leave out --stories"),
        (["--min-score", "5"], "--min-score"),
    ],
)
def test_bad_options_get_one_line(refusal, options, reason):
    assert reason in refusal("build", *options)
