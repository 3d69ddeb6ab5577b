"""Against a real OpenAI-compatible server: set FICCLAIM_TEST_BASE_URL and FICCLAIM_TEST_LLM."""

import os

import pytest

from ficclaim_core.llm import Problem, Server, open_llm
from ficclaim_core.readers import document_from_text
from plotcheck.llm import ConfirmingEngine
from tests.support.fake_engine import FakeEngine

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
    story = document_from_text("Mara's eyes were blue. Mara's eyes were perhaps brown.").sentences
    report = ConfirmingEngine(llm, FakeEngine()).check(story)
    assert not report.skipped and llm.meter.usage.requests == 1
