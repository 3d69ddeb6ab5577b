"""The default engine, with the weights that ship."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plotcheck
from ficclaim_core.models.embedding import DEFAULT_ENCODER
from ficclaim_core.models.loading import load_pretrained
from ficclaim_core.readers import document_from_text
from plotcheck.cli import main
from plotcheck.local import LocalEngine
from plotcheck.local.candidates import MOST_CANDIDATES
from plotcheck.local.engine import SHIPPED_WEIGHTS
from plotcheck.local.judge import Judge
from plotcheck.local.pairing import Pairing
from plotcheck.local.signs import Signs
from plotcheck.local.story import Story
from plotcheck.local.suspicions import Suspicion, to_findings
from plotcheck.local.tokens import Tokens
from tests.support.judges import save_engine

DEMO = Path(__file__).parents[2] / "examples" / "the-lighthouse-ledger.txt"
OPENING = "Nadia's car was a blue pickup with a cracked windscreen. She drove it to the coast on Sunday. "


@pytest.fixture(scope="module")
def engine():
    return LocalEngine()


def story_of(text):
    return Story(document_from_text(text).sentences)


def test_the_demo_shows_its_slips_and_nothing_else(capsys):
    assert main([str(DEMO), "--format", "jsonl"]) == 1
    shown = capsys.readouterr()
    slips = {re.search("brown eyes|elder sister|red cloth|$", line)[0] for line in shown.out.splitlines()}
    assert slips == {"brown eyes", "elder sister", "red cloth"}
    assert "not a clean bill" in shown.err


def test_a_slip_is_found_and_its_twin_is_not(engine):
    text = OPENING + "At dusk Nadia parked her little red hatchback by the dunes."
    [finding] = plotcheck.check(text, engine=engine).findings
    assert finding.passage.quote.startswith("At dusk")
    assert finding.evidence[0].quote.startswith("Nadia's car")
    assert all(text[span.start : span.end] == span.quote for span in (finding.passage, *finding.evidence))
    twin = OPENING + "At dusk Nadia parked beside a little red hatchback by the dunes."
    assert plotcheck.check(twin, engine=engine).findings == []


def test_a_rule_explains_itself_and_suggests_the_mend(engine):
    [finding] = plotcheck.check("Mara had blue eyes. It rained. Mara's brown eyes narrowed.", engine=engine).findings
    assert (finding.kind, finding.suggestion) == ("appearance", "Mara's blue eyes narrowed.")
    assert "blue" in finding.explanation


@pytest.mark.parametrize("text", ["One sentence.", "...\n\n!!!", "1\n\n2 3\n\n4 5", "Mara walked on.\n\n" * 3000])
def test_odd_texts_give_no_findings(engine, text):
    report = plotcheck.check(text, engine=engine)
    assert (report.findings, report.skipped) == ([], [])


def test_weights_of_a_newer_format_are_refused(tmp_path):
    (tmp_path / "calibration.json").write_text('{"format_version": 3}')
    with pytest.raises(plotcheck.FicClaimError, match="newer"):
        LocalEngine(tmp_path)


def test_weights_of_format_1_open_without_a_matcher(tmp_path):
    weights = save_engine(tmp_path, SHIPPED_WEIGHTS / "screen")
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "engine" / "calibration-1.json", weights / "calibration.json")
    engine = LocalEngine(weights)
    text = OPENING + "At dusk Nadia parked her little red hatchback by the dunes."
    findings = plotcheck.check(text, engine=engine, min_confidence=0).findings
    assert engine.default_min_confidence == 0.27
    assert max(findings, key=lambda finding: finding.confidence).passage.quote.startswith("At dusk")


def test_a_second_check_needs_no_model(monkeypatch):
    pairs = [("The door was oak.", "The iron door shut."), ("The door was oak.", "The oak door shut.")]
    first = Judge(SHIPPED_WEIGHTS / "screen").judge(pairs)
    assert first[0].log_odds > first[1].log_odds
    monkeypatch.setattr("plotcheck.local.judge.load_base", None)
    assert Judge(SHIPPED_WEIGHTS / "screen").judge(pairs[::-1]) == first[::-1]


@pytest.mark.parametrize("model", [DEFAULT_ENCODER, "cross-encoder/nli-deberta-v3-xsmall"])
def test_sentences_tokenised_apart_make_the_tokenizers_own_pairs(model):
    from transformers import AutoTokenizer

    pairs = [
        ("She [Zoë] limped.", 'Much later: "No!"'),
        ("It was oak — or so he said.", "She [Zoë] limped."),
        ("1", "?"),
    ]
    expected = load_pretrained(AutoTokenizer.from_pretrained, model)(pairs, padding=True)
    assert {name: rows.tolist() for name, rows in Tokens(model).batch(pairs).items()} == {
        name: expected[name] for name in ("input_ids", "attention_mask")
    }


def test_evidence_far_back_is_among_a_few_earlier_candidates():
    filler = " ".join(f"On day {number} the wind blew and the men worked." for number in range(200))
    story = story_of(f"The captain's parrot was green. {filler} The scarlet parrot screamed.")
    candidates = Pairing(SHIPPED_WEIGHTS).candidates(story)
    last = [candidate.earlier for candidate in candidates if candidate.later == len(story) - 1]
    assert (last[0], len(last)) == (0, MOST_CANDIDATES)
    assert all(candidate.earlier < candidate.later for candidate in candidates)


def test_the_judge_is_told_who_is_meant_and_what_came_before():
    story = story_of("We all met Mrs. Finch at the gate. She limped.")
    assert story.reading(1) == "(We all met Mrs. Finch at the gate.) She [Mrs. Finch] limped."


def test_the_judge_is_told_when_sentences_are_far_apart():
    story = story_of("The gate was shut. " + "The wind blew hard over the long grass of the home field. " * 150)
    assert story.pair_reading(0, 150)[1] == "Much later: " + story.pair_reading(0, 5)[1]


@pytest.mark.parametrize(
    ("rest", "signs"),
    [("", (False, True)), ("We saw Boris again.", (False, False)), ("I knew Boris by his black beard.", (True, False))],
)
def test_a_detail_that_the_book_repeats_is_no_sign_of_a_slip(rest, signs):
    story = story_of(f"The sailor's beard was grey. Then Boris stroked his black beard. {rest}")
    assert Signs(story).of(0, 1) == signs


def test_one_slip_against_two_sentences_is_one_finding():
    story = story_of("It was oak. The oak was old. It was iron. It was oak again. Unrelated.")
    suspicions = [Suspicion(0.9, 0, 2, "object"), Suspicion(0.8, 1, 2, "event"), Suspicion(0.7, 2, 3, "object")]
    [finding] = to_findings(story, suspicions)
    assert finding.passage.quote == "It was iron."
    assert [span.quote for span in finding.evidence] == ["It was oak.", "The oak was old.", "It was oak again."]
    assert "“oak” with “iron”" in finding.explanation


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.integers(1, 3), st.sampled_from(["time", "name"]))))
def test_a_judged_passage_is_reported_once_and_never_as_its_own_evidence(rows):
    story = story_of(" ".join(f"This is line {number}." for number in range(7)))
    findings = to_findings(story, [Suspicion(sure, first, first + gap, kind) for sure, first, gap, kind in rows])
    assert len({finding.passage for finding in findings}) == len(findings)
    assert all(finding.evidence and finding.passage not in finding.evidence for finding in findings)
    assert bool(findings) == bool(rows)
