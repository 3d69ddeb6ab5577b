import numpy as np
import pytest

from evigenerate.checker import ClaimChecker
from evigenerate.cli import main
from evigenerate.data.claims import Claim
from evigenerate.verification.retrieval import Retriever
from evigenerate.verification.verifiers import ModelVerifier
from ficclaim_core.readers import document_from_text
from tests.support.claim_models import ScriptedNLI

STORY = (
    "Mara was an only child. The ferry came at noon. Years later, Mara wrote to her elder sister. "
    "Tom painted the boat. He had green eyes. The lamp stood in the tower. "
    "Three pupils sat the test. They scored 72, 74 and 78 points."
)


class NoMeaning:
    def embed(self, texts):
        return np.zeros((len(texts), 1))


def check(claim, *rules, **options):
    retriever = Retriever([document_from_text(STORY)], embedder=NoMeaning())
    [result] = ClaimChecker(ModelVerifier(ScriptedNLI(*rules)), retriever=retriever, **options).check([Claim(claim)])
    assert all(STORY[each.span.start : each.span.end] == each.text for each in result.evidence)
    return result.verdict, [each.text for each in result.evidence if each.decisive]


def test_each_fact_is_checked_with_who_is_meant_and_the_quotes_stay_exact():
    rules = [(["Tom painted"], "Tom painted the boat.", 1), (["Tom had green"], "Tom had green", 1)]
    rules += [(["Tom had green"], "Tom had brown", -1)]
    quotes = ["Tom painted the boat.", "He had green eyes."]
    assert check("Tom painted the boat and had green eyes.", *rules) == ("SUPPORTS", quotes)
    assert check("Tom painted the boat and had brown eyes.", *rules) == ("REFUTES", quotes[1:])
    assert check("Tom painted the boat, but Mara sank it.", *rules) == ("UNCERTAIN", [])
    assert check("Tom painted the boat, but Mara sank it.", *rules, binary=True)[0] == "REFUTES"


def test_a_fact_borrows_the_subject_of_the_main_clause():
    rules = [(["Tom painted"], "Tom painted the boat.", 1), (["Tom had green"], "Tom had green eyes.", 1)]
    assert check("When the ferry came, Tom painted the boat and had green eyes.", *rules)[0] == "SUPPORTS"


@pytest.mark.parametrize("opening", ["Mara denied that", "Mara said", "It is not so that"])
def test_what_is_denied_or_reported_is_no_fact_of_its_own(opening):
    claim = f"{opening} Tom painted the boat and had brown eyes."
    assert check(claim, ([], claim, 1), ([], "brown", -1))[0] == "SUPPORTS"


def test_the_decisive_quotes_are_all_that_the_verdict_needs():
    found = check("Three pupils scored points.", (["Three pupils", "scored 72"], "pupils", 1))
    assert found == ("SUPPORTS", ["Three pupils sat the test.", "They scored 72, 74 and 78 points."])


def test_a_source_that_says_both_things_shows_both():
    rules = [(["elder sister"], "has a sister", 1), (["only child"], "sister", -1), (["sister"], "only child", -1)]
    both = ["Mara was an only child.", "Years later, Mara wrote to her elder sister."]
    assert check("Mara has a sister.", *rules) == ("UNCERTAIN", both)


def test_a_sentence_about_something_else_refutes_nothing():
    assert check("The lamp was lit at noon.", (["ferry"], "lamp", -1)) == ("UNCERTAIN", [])


@pytest.mark.parametrize(
    ("amount", "verdict"),
    [("between 70 and 80", "UNCERTAIN"), ("over seventy", "UNCERTAIN"), ("over 90", "REFUTES"), ("75", "REFUTES")],
)
def test_a_range_is_not_refuted_by_numbers_inside_it(amount, verdict):
    assert check(f"Every pupil scored {amount} points.", (["scored 72"], "Every", -1))[0] == verdict


@pytest.mark.slow
def test_so_it_is_with_the_default_models(tmp_path, capsys):
    (story := tmp_path / "story.txt").write_text(STORY, "utf-8")
    expected = {
        "Mara has a sister.": "UNCERTAIN",
        "Mara is an only child.": "UNCERTAIN",
        "The lamp was lit at midnight.": "UNCERTAIN",
        "Every pupil scored between 70 and 80 points.": "UNCERTAIN",
        "Tom painted the boat and had brown eyes.": "REFUTES",
        "Tom painted the boat and had green eyes.": "SUPPORTS",
    }
    assert main(["check", *expected, "--source", str(story), "--corrector", "none"]) == 0
    assert [block.split()[0] for block in capsys.readouterr().out.strip().split("\n\n")] == list(expected.values())
