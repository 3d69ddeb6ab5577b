import json
import random
from collections import Counter
from pathlib import Path

import pytest

from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.text.sentences import sentence_texts
from ficclaim_dataset import read_manifest
from ficclaim_dataset.grounded import published
from ficclaim_dataset.grounded.rules import edits_by_rule
from tests.support.llm_server import LLMServer
from tests.support.stories import story, write_json_lines

TEXT = "Ann had two mules.\n\nHer hat was red. She fed the mules. She took off the hat. They slept."
SENTENCES = sentence_texts(TEXT)


def assert_grounded(row, twins_evidence=frozenset()):
    edited = set(row["edited_indices"])
    changed = {
        i for i, pair in enumerate(zip(row["sentences"], row["original_sentences"], strict=True)) if len(set(pair)) > 1
    }
    assert edited == changed - twins_evidence > set(row["error_indices"])
    assert len(edited) == len(row["edit_kinds"]) == 2 * sum(row["labels"])
    for _, evidence, needed in zip(row["error_indices"], row["evidence_indices"], row["evidence_needed"], strict=True):
        assert len(evidence) >= needed >= 1
        assert not changed & set(evidence)


def test_the_rules_ground_the_bundled_stories(build):
    dataset = build("--grounded", "rules", "--max-stories", 200, config="grounded")
    assert list(dataset) == ["train", "validation", "test"]
    for row in (row for split in dataset.values() for row in split):
        assert_grounded(row)


def test_each_bundled_error_is_also_a_harmless_edit_so_only_the_story_tells_them_apart(build):
    dataset = build(config="grounded")
    assert len(dataset["test"]) >= 200
    rows = [row for split in dataset.values() for row in split]
    twins, errors = (
        {
            (row["story_id"], index, row["sentences"][index]): row
            for row in rows
            for index in row["edited_indices"]
            if row["labels"][index] == label
        }
        for label in (0, 1)
    )
    assert errors.keys() == twins.keys()
    assert len(errors) == len(rows)
    for sentence, twin in twins.items():
        error = errors[sentence]
        [evidence] = error["evidence_indices"]
        assert all(twin["sentences"][i] != error["sentences"][i] for i in evidence)
        assert_grounded(twin, set(evidence))
    robot = [" ".join(row["sentences"]) for row in rows if row["story_id"] == "the-lost-property-office-on-ceres"]
    assert {("a blue casing" in text, "It was blue." in text, "for thirty years" in text) for text in robot} == {
        (False, True, True),
        (True, True, False),
    }


def versions(*stories):
    texts = [sentence_texts(text) for text in stories]
    found = (edits_by_rule(texts, [random.Random(seed) for _ in texts])[0] for seed in range(40))
    return {(edit.broken, edit.sound, tuple(edit.evidence), edit.needed) for edits in found for edit in edits}


def test_a_rule_changes_or_denies_a_stated_fact():
    assert versions("A narrow road ran north. Rain fell. Nobody used the road.") == {
        ("Nobody used the wide road.", "Nobody used the narrow road.", (0,), 1),
        ("Nobody used the road, which was not narrow.", "Nobody used the road, which was not wide.", (0,), 1),
    }


def test_no_rule_edits_what_may_be_another_thing():
    assert not versions("A narrow road ran north. A wide road ran south. Nobody used the road.")


def test_a_fact_told_through_a_pronoun_needs_two_sentences():
    found = versions("Then Mrs. Vane came in. She was tall. Rain fell. Mrs. Vane was cold.")
    assert ("Mrs. Vane, who was short, was cold.", "Mrs. Vane, who was tall, was cold.", (0, 1), 2) in found


def test_a_denied_deed_has_a_strangers_deed_as_its_twin():
    found = versions("I buried my watch. Rain fell. I went home.", "He sold his horse.")
    twins = {(broken, sound) for broken, sound, _, _ in found}
    assert (
        "I went home, though I had never buried my watch.",
        "I went home, though I had never sold my horse.",
    ) in twins


def test_an_llms_edits_are_checked_against_the_story(build):
    good = [
        {"kind": "number", "evidence": [0], "sentence": 2, "find": "the", "broken": "six", "sound": "both"},
        {"kind": "object", "evidence": [1], "sentence": 3, "find": "hat", "broken": "blue hat", "sound": "red hat"},
    ]
    faults = [{"find": "donkeys"}, {"evidence": [2]}, {"evidence": [99]}, {"sound": "six"}, {"broken": None}]
    source = write_json_lines(Path("s.jsonl"), [{"text": TEXT, "split": "test"}])
    with LLMServer(["No.", f"```json\n{json.dumps(good + [good[0] | fault for fault in faults])}\n```"]) as server:
        options = ["--grounded", "llm", "--llm", "mock", "--base-url", server.url]
        (row,) = build("--stories", source, "--min-words", 1, *options, config="grounded")["test"]
    assert_grounded(row)
    assert (row["sentences"][2:4], row["evidence_indices"]) in [
        (["She fed six mules.", "She took off the red hat."], [[0]]),
        (["She fed both mules.", "She took off the blue hat."], [[1]]),
    ]
    outcomes = read_manifest("ficclaim")["configs"]["grounded"]["edits"]
    assert (outcomes.pop("accepted"), list(outcomes.values())) == (2, [1] * len(faults))


@pytest.fixture
def small_edition(tmp_path, monkeypatch):
    def item(index, find, broken, sound, evidence):
        edit = [TEXT.index(find), TEXT.index(find) + len(find)]
        return {"kind": "object", "index": index, "edit": edit, "evidence": evidence, "needed": 1} | {
            "broken": broken,
            "sound": sound,
        }

    row = {
        "errors": [item(2, "the mules", "six mules", "both mules", [0])],
        "harmless": [item(3, "the hat", "the blue hat", "the red hat", [1])],
    }
    cuts = [TEXT.index(sentence) + len(sentence) for sentence in SENTENCES]
    entry = {
        "split": "test",
        "source": "the archive",
        "checksum": published.checksum(TEXT),
        "cuts": cuts,
        "rows": [row],
    }
    path = write_json_lines(tmp_path / "edition.jsonl", [entry | {"story_id": name} for name in ("ann", "absent")])
    monkeypatch.setattr(published, "EDITION", Path(path))


def test_the_edition_is_applied_to_the_opening_and_missing_stories_are_reported(small_edition, build, capsys):
    source = write_json_lines(Path("s.jsonl"), [{"id": "ann", "text": f"{TEXT} {story(1)}"}])
    (row,) = build("--stories", source, "--grounded", "published", config="grounded")["test"]
    assert row["sentences"] == [*SENTENCES[:2], "She fed six mules.", "She took off the red hat.", SENTENCES[4]]
    assert (row["error_indices"], row["evidence_indices"]) == ([2], [[0]])
    assert "incomplete" in capsys.readouterr().err


def test_a_text_that_is_not_the_editions_is_refused(small_edition, refusal):
    source = write_json_lines(Path("s.jsonl"), [{"id": "ann", "text": TEXT.replace("two", "ten")}])
    assert "the archive" in refusal("build", "--stories", source, "--grounded", "published", "--configs", "grounded")
    write_json_lines(Path(source), [{"id": "other", "text": TEXT}])
    assert "None of the published" in refusal(
        "build", "--stories", source, "--grounded", "published", "--configs", "grounded"
    )


def test_the_committed_edition_is_balanced_and_no_edit_touches_another():
    errors = Counter()
    for entry in read_json_lines(published.EDITION):
        for row in entry["rows"]:
            items = row["errors"] + row["harmless"]
            edited = {item["index"] for item in items}
            assert len(edited) == len(items) == 2 * len(row["errors"])
            assert not edited & {index for item in items for index in item["evidence"]}
            errors[entry["split"]] += len(row["errors"])
    assert set(errors) == {"train", "validation", "test"}
    assert 900 < errors.total() < 1100
