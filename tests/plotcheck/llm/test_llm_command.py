"""Cost, small models, and the default engine's findings beside a model's."""

from dataclasses import replace

import pytest

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Server, open_llm
from ficclaim_core.readers import document_from_text
from plotcheck.llm import CheckSettings, LLMEngine, task_for
from tests.support.fake_engine import FakeEngine
from tests.support.llm_editor import Editor, filler, stage_of
from tests.support.llm_server import refusal
from train_scripts.engine.novellas import load_novellas

pytestmark = pytest.mark.usefixtures("default_engine")

BLUE, BROWN = "Mara's eyes were blue.", "Mara's eyes were brown."
RED, BLACK = "Tom's coat was red.", "Tom's coat was black."


@pytest.fixture
def run(command, write, server):
    def run(paragraphs, *options, model="mock"):
        story = write("story.txt", "\n\n".join(paragraphs))
        return command(story, "--llm", model, "--base-url", server.url, "--format", "jsonl", *options)

    return run


def test_a_dry_run_prints_one_object_and_sends_none_of_the_text(run, server):
    result = run([BLUE, *filler(200), BROWN], "--dry-run", "--price", "2,10")
    [plan] = result.rows
    assert result.code == 0 and not server.requests
    assert plan["requests"] > 2 and plan["tokens_sent"] > plan["tokens_received"] > 0 and plan["minutes"] > 0
    assert plan["cost"] == pytest.approx((plan["tokens_sent"] * 2 + plan["tokens_received"] * 10) / 1e6, abs=1e-4)


@pytest.mark.slow
def test_a_draft_full_of_slips_is_expected_to_cost_more_than_its_clean_text(run):
    novella = min(load_novellas("validation"), key=lambda each: len(each.text))
    draft = next(novella.drafts(1, names=len(novella.renames)))
    clean, crowded = (run([text], "--dry-run").rows[0] for text in (novella.text, draft.text))
    assert crowded["tokens_received"] > 1.5 * clean["tokens_received"] and crowded["requests"] > clean["requests"]


def test_an_estimate_says_so_if_it_cannot_count_the_slips(run, monkeypatch):
    def offline(story):
        raise FicClaimError("The encoder could not be downloaded.")

    monkeypatch.setattr("plotcheck.llm.forecast.signs_of_slips", offline)
    result = run(filler(200), "--dry-run")
    assert result.code == 0 and result.rows[0]["requests"] > 2 and "a usual number of slips" in result.err


def test_a_run_says_where_the_text_goes_what_it_expects_and_what_it_used(run, server):
    result = run([BLUE, BROWN], "--price", "2000,10000")
    assert (result.code, result.quotes) == (1, [BROWN])
    assert result.err.index(server.url) < result.err.index("Expect about") < result.err.index("Used 2 requests")
    assert "$" in result.err.split("Used 2 requests")[1]


def test_a_run_stopped_by_max_cost_resumes_to_the_same_findings(run, server):
    book, options = [BLUE, *filler(300), "Mara died in May.", "Mara danced at the fair."], ["--price", "100,1"]
    first = run(book, *options, "--max-cost", "1.5")
    assert first.code == 3 and "--max-cost" in first.err and 0 < len(server.requests) < 4
    assert run(book, *options).quotes == ["Mara danced at the fair."]
    assert len({request.text for request in server.requests}) == len(server.requests)


def test_a_published_price_and_window_are_known_without_asking():
    import httpx2

    server = Server("https://api.openai.com/v1", "key", transport=httpx2.MockTransport(lambda _: httpx2.Response(404)))
    llm = open_llm("gpt-5", server)
    assert 0 < llm.price.sent < llm.price.received and llm.context_tokens > 100_000


def test_the_default_engines_findings_are_kept_once_beside_the_models(run):
    result = run([BLUE, RED, BROWN, BLACK])
    assert result.quotes == [BROWN, BLACK] and "default engine added 1 finding" in result.err


def test_they_are_kept_when_the_model_fails(run, server):
    server.script = refusal()
    result = run([BLUE, RED, BROWN, BLACK])
    assert (result.code, result.quotes) == (3, [BROWN, BLACK]) and "refused" in result.err


@pytest.mark.parametrize(("more", "shown"), [(False, True), (True, False)])
def test_a_less_sure_finding_gives_way_only_to_a_model_that_has_outdone_the_engine(server, more, shown):
    class UnsureEngine(FakeEngine):
        def check(self, sentences):
            report = super().check(sentences)
            return replace(report, findings=[replace(each, confidence=0.6) for each in report.findings])

    others = [line for name in ("Al", "Bo") for line in (f"{name} died in May.", f"{name} danced at noon.")]
    text = "\n\n".join([BLUE, RED, *filler(60), BROWN, BLACK, *(others if more else [])])
    engine = LLMEngine(open_llm("mock", server.url, context_tokens=4000), UnsureEngine())
    report = engine.check(document_from_text(text).sentences)
    [coat] = (finding for finding in report.findings if finding.passage.quote == BLACK)
    assert (coat.confidence >= engine.default_min_confidence) == shown
    assert shown or "--min-confidence 0.5" in report.notes[-1]


def test_a_small_model_is_asked_only_about_doubtful_findings(run, server):
    doubtful = ["Mara's eyes were perhaps brown.", "Ida's coat was red.", "Ida's coat was perhaps blue."]
    result = run([BLUE, RED, *filler(10), BLACK, *doubtful], model="granite3.3:2b")
    assert result.quotes == [BLACK, doubtful[0]] and "did not read the story" in result.err
    assert {stage_of(request) for request in server.requests} == {"confirm"}


def test_a_small_model_is_tested_once_and_the_estimate_knows_it(run, server):
    server.script = Editor(confirm={"a": "", "b": "", "same": False})
    book, options = [BLUE, "Mara's eyes were perhaps brown."], ["--llm-task", "confirm"]
    expected = run(book, *options, "--dry-run").rows[0]["requests"]
    assert "0 of 20 slips" in run(book, *options).err and len(server.requests) == pytest.approx(expected, rel=0.1)
    assert run(book, *options, "--dry-run").rows[0]["requests"] == 0


def test_a_small_model_that_agrees_with_everything_adds_no_false_alarms(run, server):
    server.script = Editor(confirm=lambda request: Editor().confirm(request) | {"same": True})
    result = run([RED, BLACK, "Ida's coat was red.", "Ida's coat was perhaps blue."], "--llm-task", "confirm")
    assert result.quotes == [BLACK] and "its answers were not used" in result.err


@pytest.mark.parametrize(
    ("model", "pages", "task"),
    [
        ("llama3.1:8b", {}, "confirm"),
        ("SmolLM2-360M-Instruct", {}, "confirm"),
        ("qwen3-30b-a3b", {}, "read"),
        ("mixtral-8x7b", {}, "read"),
        ("big-model-1m", {}, "read"),
        ("mine", {"/v1/models": {"data": [{"id": "a.gguf", "meta": {"n_params": 2_533_539_840}}]}}, "confirm"),
        (
            "mine",
            {"/api/tags": {"models": [{"name": "mine:latest", "details": {"parameter_size": "3.2B"}}]}},
            "confirm",
        ),
    ],
)
def test_a_models_size_comes_from_its_name_or_its_server(server, model, pages, task):
    server.pages = pages
    assert task_for(open_llm(model, server.url), "auto", CheckSettings()) == task
