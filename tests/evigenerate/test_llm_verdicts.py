import pytest

from evigenerate.verification.verifiers import open_verifier
from ficclaim_core.llm import open_llm
from tests.support.llm_server import LLMServer, completion, cut_off


def prediction(name, reply):
    with LLMServer(reply) as server:
        verifier = open_verifier(name, open_llm("mock", server.url))
        return verifier.predict([("The ship is blue.", ["It has a mast.", "The ship is red."])])[0]


@pytest.mark.parametrize("name", ["llm", "llm-alone"])
@pytest.mark.parametrize(
    ("reply", "probability"),
    [
        ('{"verdict": "TRUE", "confidence": 90, "sentence": 2}', 0.9),
        ('```json\n{"verdict": false, "confidence": 0.9}\n```', 0.1),
        ('{"verdict": "UNKNOWN", "confidence": 99, "sentence": null}', 0.5),
        ("It could be TRUE. No, wait.</think>FALSE 90% [2]", 0.1),
        ("<|channel|>analysis<|message|>TRUE?<|end|><|channel|>final<|message|>FALSE, 90%", 0.1),
    ],
)
def test_a_clear_reply_is_a_verdict(name, reply, probability):
    found = prediction(name, reply)
    assert found.error is None and found.probability == pytest.approx(probability)


@pytest.mark.parametrize(
    "reply",
    [
        "That isn't true.",
        "I cannot tell whether it is true.",
        "TRUE or FALSE? Hard to say.",
        "True, it has a mast, but it is not blue.",
        '{"verdict": "not true"}',
        cut_off("TRUE"),
        completion(None, reasoning_content="Suppose it is TRUE"),
    ],
)
def test_an_unclear_reply_is_no_verdict(reply):
    assert prediction("llm", reply).error


def test_the_sentence_that_the_model_names_is_the_evidence():
    assert prediction("llm", '{"verdict": "FALSE", "confidence": 90, "sentence": 2}').window == ["The ship is red."]
