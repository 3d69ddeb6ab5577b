"""Against a real OpenAI-compatible server: set FICCLAIM_TEST_BASE_URL and FICCLAIM_TEST_LLM."""

import os

import pytest

from ficclaim_core.llm import Problem, Server, open_llm
from plotcheck.llm.confirming import pair_request
from plotcheck.llm.replies import PairReply

URL, MODEL = os.environ.get("FICCLAIM_TEST_BASE_URL"), os.environ.get("FICCLAIM_TEST_LLM")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (URL and MODEL), reason="FICCLAIM_TEST_BASE_URL and FICCLAIM_TEST_LLM are not set"),
]


@pytest.fixture
def llm():
    return open_llm(MODEL, Server(URL, key_variable="FICCLAIM_TEST_API_KEY"))


def test_it_lists_its_models_and_tells_its_window(llm):
    assert llm.server.models() and llm.context_tokens >= 2048


def test_a_reply_that_runs_out_of_tokens_is_cut_off_and_counted(llm):
    [reply] = llm.chat(["Count from one to a hundred in words."], max_tokens=4)
    assert reply.problem is Problem.CUT_OFF and llm.meter.usage.tokens_received >= 4


def test_a_narrow_question_is_answered_in_the_form_asked_for(llm):
    question = pair_request("Mara's eyes were [blue].", "Mara's eyes were [brown].")
    [reply] = llm.chat([question], max_tokens=200, schema=PairReply)
    assert "eye" in PairReply.parse(reply.text).a.lower() and llm.meter.usage.requests == 1


def test_a_request_beyond_its_window_is_not_taken_for_read(llm):
    """Digits cost more tokens than the estimate allows for, so only the server can tell."""
    digits = "1 2 3 4 5 6 7 8 9 " * (llm.context_tokens // 6)
    assert llm.chat([digits], max_tokens=4)[0].problem is Problem.TOO_LONG
