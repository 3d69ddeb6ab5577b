import argparse
import threading

import pytest

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Price, Problem, RetryPolicy, Usage, add_llm_arguments, llm_from_arguments, open_llm
from ficclaim_core.llm.structured import Structured
from ficclaim_core.storage.cache import cache_folder
from tests.support.llm_server import (
    DISCONNECT,
    HANG,
    LLMServer,
    Response,
    completion,
    cut_off,
    http_error,
    overflow,
    refusal,
)

KEY = "sk-not-a-real-key"
QUICK = RetryPolicy(first_pause=0.001)
OUT_OF_TOKENS = "Could not finish the message because max_tokens or model output limit was reached."


class Count(Structured):
    number: int


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("FICCLAIM_API_KEY", KEY)
    with LLMServer(lambda request: request.last.upper()) as running:
        yield running


def ask(server, prompt="hello", **options):
    return open_llm("mock", server.url, retries=QUICK).chat([prompt], **options)[0]


def test_requests_run_at_once_and_replies_keep_their_order(server):
    together = threading.Barrier(3, timeout=30)
    server.script = lambda request: (together.wait(), request.last.upper())[1]
    replies = open_llm("mock", server.url, concurrency=3).chat(["a", "b", "a", [{"role": "user", "content": "c"}]])
    assert [reply.text for reply in replies] == ["A", "B", "A", "C"]
    assert len(server.requests) == 3


def test_the_cache_covers_the_prompt_model_server_and_settings(server):
    assert ask(server) == ask(server) and len(server.requests) == 1
    for options in ({"prompt": "other"}, {"max_tokens": 9}, {"temperature": 0.5}, {"seed": 1}):
        ask(server, **options)
    open_llm("another", server.url).chat(["hello"])
    assert len(server.requests) == 6
    with LLMServer("elsewhere") as other:
        assert ask(other).text == "elsewhere"


def test_replies_that_came_before_a_fatal_error_are_kept(server):
    server.script = ["first", http_error(401)]
    llm = open_llm("mock", server.url, concurrency=1)
    with pytest.raises(FicClaimError):
        llm.chat(["a", "b"])
    assert llm.cached("a").text == "first" and llm.cached("b") is None


@pytest.mark.parametrize(
    "failure",
    [
        *map(http_error, (429, 500, 503)),
        DISCONNECT,
        refusal(),
        completion(None),
        completion("<think>Hm.</think>"),
        cut_off(""),
        Response({"choices": []}),
        Response({"choices": None}),
        Response({"error": {"message": "upstream failed"}}),
        Response({"error": {"code": 429, "message": "Rate limited"}}),
        completion("Half a", finish_reason="error"),
        http_error(400, OUT_OF_TOKENS),
    ],
)
def test_a_passing_failure_is_retried(server, failure):
    server.script = [failure, "fine"]
    assert ask(server).text == "fine"


@pytest.mark.parametrize(
    ("failure", "problem"),
    [
        (http_error(429), Problem.UNAVAILABLE),
        (DISCONNECT, Problem.UNAVAILABLE),
        (refusal(), Problem.REFUSED),
        (completion("Some", finish_reason="content_filter"), Problem.REFUSED),
        (http_error(400, "Blocked.", "content_filter"), Problem.REFUSED),
        (completion("Some", finish_reason="content_filter: PROHIBITED_CONTENT"), Problem.REFUSED),
        (completion("Some", finish_reason="content_filter: RECITATION"), Problem.REFUSED),
        (Response({"error": {"code": 403, "message": "Your input was flagged"}}), Problem.REFUSED),
        (completion("Half a", finish_reason="error"), Problem.UNAVAILABLE),
        (http_error(400, OUT_OF_TOKENS), Problem.CUT_OFF),
        (http_error(429, "Request too large for gpt on tokens per min"), Problem.TOO_LONG),
        (http_error(400, "Cannot truncate prompt with n_keep (5012) >= n_ctx (4096)"), Problem.TOO_LONG),
        (completion(None, reasoning_content="It may be true."), Problem.EMPTY),
        (completion("<|channel|>analysis<|message|>It may be true."), Problem.EMPTY),
        (completion(" "), Problem.EMPTY),
        (cut_off("<think>Let me"), Problem.CUT_OFF),
        (overflow(), Problem.TOO_LONG),
        (http_error(413), Problem.TOO_LONG),
        (completion("fine", prompt_tokens=500), Problem.TOO_LONG),
        (completion("fine", prompt_tokens=2048), Problem.TOO_LONG),
    ],
)
def test_a_lasting_failure_is_named_and_not_cached(server, failure, problem):
    server.script = failure
    assert ask(server, "word " * 2000).problem is problem
    server.script = completion("fine", prompt_tokens=2010)
    assert ask(server, "word " * 2000).text == "fine"


def test_a_cut_off_reply_keeps_its_text_and_is_not_bought_twice(server):
    server.script = cut_off("Half a")
    assert [(reply.text, reply.problem) for reply in (ask(server), ask(server))] == [("Half a", Problem.CUT_OFF)] * 2
    assert len(server.requests) == 1


def test_an_invalid_reply_is_asked_for_again_with_the_reason(server):
    server.script = ["seven", "7"]
    assert ask(server, validate=int).text == ask(server, validate=int).text == "7"
    assert len(server.requests) == 2 and "invalid literal" in server.requests[1].last
    server.script = "eight"
    assert ask(server, "other", validate=int).problem is Problem.INVALID


def test_a_prompt_beyond_the_context_is_not_sent(server):
    assert ask(server, "word " * 20_000).problem is Problem.TOO_LONG
    assert not server.requests


def test_a_silent_server_times_out(server):
    server.script = HANG
    assert "--timeout" in open_llm("mock", server.url, timeout=0.1, retries=QUICK).chat(["hello"])[0].reason


def test_a_server_that_keeps_failing_is_spared_the_rest(server):
    server.script = http_error(500)
    replies = open_llm("mock", server.url, concurrency=1).chat([str(number) for number in range(200)])
    assert {reply.problem for reply in replies} == {Problem.UNAVAILABLE} and len(server.requests) < 100


def test_parameters_that_a_model_rejects_are_left_out(server):
    def strict(request):
        if "max_tokens" in request.body:
            return http_error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return http_error(400, "Unsupported value: 'temperature' does not support 0.")
        return http_error(400, "System role not supported") if request.messages[0]["role"] == "system" else request.text

    server.script = strict
    reply = ask(server, [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}], max_tokens=9)
    assert reply.text == "Be brief.\n\nHi" and server.requests[-1].body["max_completion_tokens"] == 9


@pytest.mark.parametrize(
    ("failure", "mend"),
    [
        (http_error(401, f"Incorrect API key: {KEY}"), "FICCLAIM_API_KEY"),
        (http_error(404, f"No such model for {KEY}"), "model's name"),
        (http_error(400, "Server is pinned to another model"), "model's name"),
        (http_error(429, "You exceeded your quota.", "insufficient_quota"), "credit"),
        (http_error(429, "No more.", "credit_balance_exhausted"), "credit"),
        (http_error(429, "No more.", "project_spend_limit_exceeded"), "credit"),
        (Response({"error": {"message": "No more.", "type": "insufficient_quota", "code": "x"}}, 429), "credit"),
        (http_error(400, "Your credit balance is too low to access the Anthropic API."), "credit"),
        (Response({"error": {"code": 402, "message": "Top up"}}), "credit"),
        (Response({"error": {"code": 401, "message": "No auth"}}), "FICCLAIM_API_KEY"),
        (Response([{"error": {"code": 400, "message": "API key not valid."}}], 400), "FICCLAIM_API_KEY"),
        (Response({"error": "Unexpected endpoint or method. (POST /chat/completions)"}), "/v1"),
        (Response("<html>Welcome</html>"), "/v1"),
    ],
)
def test_a_fault_that_would_fail_every_request_is_one_line_at_once(server, failure, mend):
    server.script = failure
    with pytest.raises(FicClaimError, match=mend) as error:
        ask(server)
    assert len(server.requests) == 1 and KEY not in str(error.value) and "\n" not in str(error.value)


def test_a_stopped_server_is_one_line():
    with LLMServer() as stopped:
        pass
    with pytest.raises(FicClaimError, match="Cannot reach"):
        ask(stopped)


def test_text_follows_no_redirect_and_no_proxy_to_this_machine(server, monkeypatch):
    with LLMServer() as other:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        assert ask(server).text == "HELLO"
        server.script = Response({}, 307, {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(FicClaimError, match="307"):
            ask(server, "again")
        assert not other.requests


def test_the_key_goes_to_the_server_alone_and_none_is_needed(server, monkeypatch):
    ask(server)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY.encode() not in (cache_folder() / "llm.sqlite").read_bytes()
    monkeypatch.delenv("FICCLAIM_API_KEY")
    assert ask(server, "again").ok


@pytest.mark.parametrize(
    "arguments",
    [
        "--base-url http://localhost/v1",
        "--llm m --base-url localhost:8000",
        "--llm m --base-url http://localhost:port/v1",
        "--llm m --concurrency 0",
        "--llm m --timeout nan",
        "--llm m --context-tokens -5",
    ],
)
def test_bad_options_are_refused(arguments):
    parser = argparse.ArgumentParser()
    add_llm_arguments(parser)
    with pytest.raises(FicClaimError):
        llm_from_arguments(parser.parse_args(arguments.split()))


@pytest.mark.parametrize(
    "answer",
    [
        '<think>Is it {"number": 1}?</think>{"number": 7}',
        'Is it {"number": 1}?\n</think>\n\n{"number": 7}',
        '[THINK]Hm.[/THINK]{"number": 7}',
        '<think>Hm.</think><response>{"number": 7}</response>',
        '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>{"number": 7}<|return|>',
        'analysisHm.assistantfinal{"number": 7}',
        completion("", reasoning_content='{"number": 7}'),
        completion('{"number": 7}', reasoning_content='{"number": 1}'),
        completion([{"type": "thinking", "text": "Hm."}, {"type": "text", "text": '{"number": 7}'}]),
    ],
)
def test_thinking_is_parted_from_the_answer(server, answer):
    server.script = answer
    assert ask(server).text == '{"number": 7}'


@pytest.mark.parametrize(
    "marker",
    "<|eot|> <｜User｜> <｜begin▁of▁sentence｜> [INST] [/SYSTEM_PROMPT] [TOOL_CALLS] </s> <<SYS>> </think>".split(),
)
def test_chat_markers_in_a_text_are_broken(server, marker):
    ask(server, f"She wrote {marker} and [MASK].")
    assert marker not in server.requests[0].last and "[MASK]" in server.requests[0].last


def test_a_wait_is_shown(server, caplog):
    server.script = [http_error(429, "Slow down."), "fine"]
    assert ask(server).ok and "Waiting" in caplog.text and "Slow down." in caplog.text


def test_a_schema_is_sent_and_checked_and_left_out_for_a_server_that_has_none(server):
    server.script = ['{"number": "many"}', 'Here: ```json\n{"number": 7,}\n```']
    assert Count.parse(ask(server, schema=Count).text).number == 7
    form = server.requests[0].body["response_format"]["json_schema"]
    assert form["schema"]["required"] == ["number"] and form["schema"]["additionalProperties"] is False
    assert "number: Input should be a valid integer" in server.requests[1].last
    server.script = lambda r: http_error(400, "json_schema is unavailable") if "response_format" in r.body else "{}"
    assert ask(server, "other", schema=Count).problem is Problem.INVALID


def test_a_lower_limit_on_replies_is_learnt(server):
    too_many = http_error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]")
    server.script = lambda request: too_many if request.body["max_tokens"] > 8192 else "fine"
    assert ask(server, max_tokens=12_000).ok and server.requests[-1].body["max_tokens"] == 8192


@pytest.mark.parametrize(
    "pages",
    [
        {
            "/api/ps": {
                "models": [{"name": "other", "context_length": 9}, {"name": "mock:latest", "context_length": 40_000}]
            }
        },
        {"/api/v0/models": {"data": [{"id": "mock", "max_context_length": 99_000, "loaded_context_length": 40_000}]}},
        {"/props": {"default_generation_settings": {"n_ctx": 40_000}}},
        {"/v1/models": {"data": [{"id": "mock", "max_model_len": 40_000}]}},
    ],
)
def test_the_servers_own_window_is_used_and_caps_the_option(pages):
    with LLMServer(pages=pages) as server:
        windows = [open_llm("mock", server.url, context_tokens=given).context_tokens for given in (None, 900, 99_000)]
    assert windows == [40_000, 900, 40_000] and not server.requests
    assert open_llm("mock", server.url).context_tokens == 40_000


def test_ollama_is_made_to_load_its_model_and_a_reply_that_shifted_the_window_is_no_reply():
    def load(_):
        server.pages["/api/ps"] = {"models": [{"name": "mock:latest", "context_length": 4096}]}
        return completion("fine", prompt_tokens=3000, completion_tokens=1200)

    with LLMServer(load, pages={"/api/ps": {"models": []}}) as server:
        llm = open_llm("mock", server.url, context_tokens=16_000)
        assert llm.context_tokens == 4096
        assert llm.chat(["word " * 2000])[0].problem is Problem.TOO_LONG


def test_the_cost_never_passes_its_limit_and_a_second_run_goes_on(server):
    server.script = completion("fine", prompt_tokens=10, completion_tokens=90)
    prompts, runs = [str(number) for number in range(10)], []
    for _ in range(2):
        llm = open_llm("mock", server.url, price=Price(1e4, 1e4), max_cost=6.5)
        runs.append(([reply.problem for reply in llm.chat(prompts, max_tokens=90)], llm.meter.usage))
    assert runs[0][0].count(Problem.OVER_BUDGET) == 4 and runs[0][1] == Usage(6, 60, 540)
    assert runs[1] == ([None] * 10, Usage(4, 40, 360))
    with pytest.raises(FicClaimError, match="--price"):
        open_llm("mock", server.url, max_cost=1)
