"""The default engine, with the weights that ship."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, pipeline

import plotcheck
from ficclaim_core.readers import document_from_text
from ficclaim_core.text.story import Story
from modeling_ficver.book.judge import Judge
from modeling_ficver.book.modeling import SHIPPED_WEIGHTS
from modeling_ficver.book.suspects import Suspect
from plotcheck.cli import main
from plotcheck.engine import watching_findings
from plotcheck.local import LocalEngine
from plotcheck.local.grouping import to_findings
from tests.support.judges import save_engine

DEMO = Path(__file__).parents[2] / "examples" / "the-night-bakery.txt"
OPENING = "Nadia's car was a blue pickup with a cracked windscreen. She drove it to the coast on Sunday. "
SLIP = OPENING + "At dusk Nadia parked her little red hatchback by the dunes."
WEATHER = " ".join(f"The {thing} was quiet." for thing in "yard road shore lane square quay hill field".split())
RENAMED = (
    "The night man was Owen Pruitt. Pruitt had worked there for years. I found Owen Pruitt at home. Pruitt let me in."
    f"\n\n{WEATHER}\n\nI rang Owen Prentice that evening. "
    f"{WEATHER.replace('quiet', 'dark')} Owen Prentice never answered."
)


@pytest.fixture(scope="module")
def engine():
    return LocalEngine()


def story_of(text):
    return Story(document_from_text(text).sentences)


def test_the_demo_shows_natural_slips(capsys):
    assert main([str(DEMO), "--format", "jsonl"]) == 1
    shown = capsys.readouterr()
    quotes = [json.loads(line)["passage"]["quote"] for line in shown.out.splitlines()]
    slips = ("sixty loaves", "Callum Farrow", "twenty-nine", "Her cousin", "blue Transit")
    assert len(quotes) >= 3
    assert all(any(slip in quote for slip in slips) for quote in quotes)
    assert "not a clean bill" in shown.err


def test_a_slip_is_found_and_its_twin_is_not(engine):
    [finding] = plotcheck.check(SLIP, engine=engine).findings
    assert finding.passage.quote.startswith("At dusk")
    assert finding.evidence[0].quote.startswith("Nadia's car")
    assert all(SLIP[span.start : span.end] == span.quote for span in (finding.passage, *finding.evidence))
    twin = OPENING + "At dusk Nadia parked beside a little red hatchback by the dunes."
    assert plotcheck.check(twin, engine=engine).findings == []


def test_the_short_sentence_after_a_slip_is_not_blamed_for_it(engine):
    text = (
        "Mara's eyes were green. They all knew Mara Quill. She rowed out, and Mara's eyes were blue. Then Mara slept."
    )
    [finding] = plotcheck.check(text, engine=engine, min_confidence=0.3).findings
    assert {span.quote[-6:] for span in (finding.passage, *finding.evidence)} == {" blue.", "green."}


def test_a_rename_is_one_finding_with_its_places_and_is_announced_early(engine, monkeypatch):
    # So short a text gives too few uses of a name to reach the shipped bar.
    monkeypatch.setattr(engine.model.config, "sure_name_prior", 1.0)
    early = []
    with watching_findings(early.extend):
        [finding] = plotcheck.check(RENAMED, engine=engine).findings
    assert finding.explanation == "Owen's surname is Pruitt 4 times, and Prentice twice."
    assert finding.suggestion == finding.passage.quote.replace("Prentice", "Pruitt")
    quotes = {span.quote for span in (finding.passage, *finding.places)}
    assert quotes == {"I rang Owen Prentice that evening.", "Owen Prentice never answered."}
    assert [one.id for one in early] == [finding.id]


def test_two_people_who_share_a_first_name_are_no_slip(engine):
    text = (
        "Two Owens worked the night shift. Owen Pruitt took the gate, and Owen Baird took the yard. Pruitt was asleep. "
        "Baird woke Pruitt at six. I spoke to Owen Baird first, and then to Owen Pruitt."
    )
    assert plotcheck.check(text, engine=engine).findings == []


@pytest.mark.parametrize("canon", ["Owen's surname is Pruitt.", "Owen Pruitt is the night man."])
def test_the_canon_settles_a_name_however_often_the_story_has_another(engine, canon):
    text = "I rang Owen Prentice. It rained. Then Owen Prentice rang back. I thanked Owen Prentice."
    [finding] = plotcheck.check(text, engine=engine, canon=canon).findings
    assert finding.explanation == "Owen's surname is Pruitt in your notes, and Prentice here."
    assert (finding.suggestion, finding.evidence[0].quote, len(finding.places)) == ("I rang Owen Pruitt.", canon, 2)


def test_a_rule_explains_itself_and_suggests_the_mend(engine):
    [finding] = plotcheck.check("Mara had blue eyes. It rained. Mara's brown eyes narrowed.", engine=engine).findings
    assert (finding.kind, finding.suggestion) == ("appearance", "Mara's blue eyes narrowed.")
    assert "blue" in finding.explanation


@pytest.mark.parametrize("text", ["One sentence.", "...\n\n!!!", "1\n\n2 3\n\n4 5", "Mara walked on.\n\n" * 3000])
def test_odd_texts_give_no_findings(engine, text):
    report = plotcheck.check(text, engine=engine)
    assert (report.findings, report.skipped) == ([], [])


def test_the_model_is_the_pipelines_default_and_survives_saving(tmp_path):
    detect = pipeline("plot-hole-detection")
    assert (flags := detect(RENAMED))
    assert all("Prentice" in flag["sentence"] == RENAMED[flag["start"] : flag["end"]] for flag in flags)
    assert all("Pruitt" in flag["evidence"]["sentence"] for flag in flags)
    assert detect("") == []
    detect.save_pretrained(tmp_path)
    assert AutoModel.from_pretrained(tmp_path)(RENAMED) == detect.model(RENAMED)


@pytest.mark.parametrize(("name", "stored"), [("calibration.json", {}), ("config.json", {"model_type": "ficver-book"})])
def test_weights_of_a_newer_format_are_refused(tmp_path, name, stored):
    (tmp_path / name).write_text(json.dumps(stored | {"format_version": 4}))
    with pytest.raises(plotcheck.FicClaimError, match="newer"):
        LocalEngine(tmp_path)


def test_weights_of_format_2_open_with_their_own_threshold(tmp_path):
    engine = LocalEngine(save_engine(tmp_path, SHIPPED_WEIGHTS / "screen"))
    findings = plotcheck.check(SLIP, engine=engine, min_confidence=0).findings
    assert engine.default_min_confidence == 0.2
    assert max(findings, key=lambda finding: finding.confidence).passage.quote.startswith("At dusk")


def test_int8_agrees_with_float32_and_a_second_check_needs_no_model(monkeypatch):
    pairs = [("The door was oak.", "The iron door shut."), ("The door was oak.", "The oak door shut.")]
    scores = {}
    for precision in ("float32", "int8"):
        monkeypatch.setenv("FICCLAIM_DTYPE", precision)
        scores[precision] = [one.log_odds for one in Judge(SHIPPED_WEIGHTS / "screen").judge(pairs)]
    assert scores["int8"][0] > scores["int8"][1]
    assert scores["int8"] == pytest.approx(scores["float32"], abs=0.6)
    monkeypatch.setattr("transformers.AutoModelForSequenceClassification.from_pretrained", None)
    assert [one.log_odds for one in Judge(SHIPPED_WEIGHTS / "screen").judge(pairs[::-1])] == scores["int8"][::-1]


@pytest.mark.parametrize(
    ("text", "kind", "explanation", "suggestion"),
    [
        (
            "We met Ida. Ida was nine years old. Ida was ten years old.",
            "number",
            "Ida's age is “nine”",
            "Ida was nine years old.",
        ),
        (
            "We drove. It was an orange van. She had a blue van.",
            "object",
            "The colour of the van is",
            "She had an orange van.",
        ),
        (
            "We drove. It was a green Transit. I washed the blue Transit by hand.",
            "object",
            "The colour of the Transit is",
            "I washed the green Transit by hand.",
        ),
        (
            "We counted. Forty pianos burned. It cost us 12 pianos.",
            "number",
            "The number of pianos is",
            "It cost us forty pianos.",
        ),
        (
            "We waited. It was on Monday. Friday was the day.",
            "time",
            "The day is “Monday” earlier",
            "Monday was the day.",
        ),
        ("We met. It was in 1901. That was 1910.", "time", "The year is", "That was 1901."),
    ],
)
def test_a_finding_names_the_thing_and_offers_the_fix(text, kind, explanation, suggestion):
    story = story_of(text)
    right, wrong = (next(one for one in story.details if one.sentence == n and one.slot != "name") for n in (1, 2))
    [finding] = to_findings(story, [Suspect.of_details("detail", wrong, right, 0)])
    assert (finding.kind, finding.suggestion) == (kind, suggestion)
    assert finding.explanation.startswith(explanation)


def test_one_slip_against_two_sentences_is_one_finding():
    story = story_of("It was oak. The oak was old. It was iron. It was oak again. Unrelated.")
    pairs = [(2, 0, 0.9), (2, 1, 0.8), (3, 2, 0.7)]
    [finding] = to_findings(story, [Suspect("sentence", *pair, 0, confidence=sure) for *pair, sure in pairs])
    assert finding.passage.quote == "It was iron."
    assert [span.quote for span in finding.evidence] == ["It was oak.", "The oak was old.", "It was oak again."]
    assert finding.explanation == "The material is “oak” earlier, and “iron” here."


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.integers(1, 3))))
def test_a_judged_passage_is_reported_once_and_never_as_its_own_evidence(rows):
    story = story_of(" ".join(f"This is line {number}." for number in range(7)))
    suspects = [Suspect("sentence", first + gap, first, 0, kind="time", confidence=sure) for sure, first, gap in rows]
    findings = to_findings(story, suspects)
    assert len({finding.passage for finding in findings}) == len(findings)
    assert all(finding.evidence and finding.passage not in finding.evidence for finding in findings)
    assert bool(findings) == bool(rows)
