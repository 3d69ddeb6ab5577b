import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evigenerate.correction.masking import corrector_input, heuristic_mask, random_mask
from evigenerate.metrics import correction_metrics, sari, verification_metrics
from evigenerate.text import readable, windows_of
from evigenerate.verification.verdicts import fit_calibration


def test_sari_scores_zero_over_zero_as_zero():
    """Three words have no 4-gram, and a perfect copy adds and deletes nothing."""
    assert sari("Tom is dead.", "Tom is dead.", ["Tom is dead."]) == {
        "keep": 0.75,
        "add": 0,
        "delete": 0,
        "final": 0.25,
    }


def test_sari_with_two_references():
    # Unigrams: "b" is kept, and wanted by one reference of two; "c" is added, of "c" and "d". Bigrams: "a b" goes.
    assert sari("A b", "b c", ["b c", "a d"]) == pytest.approx(
        {"keep": 0.5 / 4, "add": (2 / 3 + 2 / 3) / 4, "delete": (0.5 + 1) / 4, "final": (0.5 + 4 / 3 + 1.5) / 12}
    )


def test_a_missing_correction_scores_as_a_copy():
    claims, references = ["Tom is not at all dead."], ["Tom is at all dead."]
    assert correction_metrics(claims, [None], references) == correction_metrics(claims, claims, references)
    perfect = correction_metrics(claims, references, references)
    assert [perfect[name] for name in ("sari_final", "rouge2", "bleu")] == pytest.approx([11 / 12, 1, 1], abs=0.1)


def test_uncertain_counts_as_wrong():
    scores = verification_metrics(["SUPPORTS"] * 2 + ["REFUTES"] * 2, ["SUPPORTS", "UNCERTAIN", "SUPPORTS", "REFUTES"])
    assert scores == pytest.approx({"accuracy": 0.5, "precision": 0.75, "recall": 0.5, "f1": (0.5 + 2 / 3) / 2})


def test_masks():
    masked = heuristic_mask("Mara's ship is blue.", "MARA’s ship is red")
    assert corrector_input(masked, "E") == "corrector: claim: Mara's ship is <extra_id_0><extra_id_1> evidence: E"
    assert len({random_mask("Tom is not dead yet.", random.Random(seed)) for seed in range(10)}) > 5


def test_treebank_tokens_are_undone():
    assert readable("Tom 's film -LRB- 1999 -RRB- , `` Up '' , cost $ 5 .") == 'Tom\'s film (1999), "Up", cost $5.'


def test_calibration_tames_an_overconfident_verifier():
    labels = (["SUPPORTS"] * 8 + ["REFUTES"] * 2) + (["REFUTES"] * 8 + ["SUPPORTS"] * 2)
    assert fit_calibration([0.999] * 10 + [0.001] * 10, labels).apply(0.999) == pytest.approx(0.8, abs=0.01)


@given(st.lists(st.integers(1, 40), max_size=30))
def test_windows_lose_no_sentence(lengths):
    sentences = [f"{number} " * length for number, length in enumerate(lengths)]
    assert list(dict.fromkeys(each for window in windows_of(sentences, 30) for each in window)) == sentences
