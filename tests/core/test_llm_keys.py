"""Which key goes to which server. The transport is a stand-in, so no provider is contacted."""

from argparse import Namespace

import httpx2
import pytest

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Server, open_llm, secondary_llm_from_arguments
from ficclaim_core.llm.providers import HOSTED_PROVIDERS
from tests.support.llm_server import LLMServer, completion

OPENAI = {"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS"}
VARIABLES = {"FICCLAIM_API_KEY", "FICCLAIM_SECONDARY_API_KEY", "OPENAI_ADMIN_KEY", *OPENAI}
VARIABLES |= {provider.key_variable for provider in HOSTED_PROVIDERS}


@pytest.fixture(autouse=True)
def _every_key_is_set(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    for name in VARIABLES:
        monkeypatch.setenv(name, f"X-Secret: ({name})" if name.endswith("HEADERS") else f"({name})")


def exchange(url, status=200):
    requests = []

    def answer(request):
        requests.append(request)
        return httpx2.Response(status, json=completion("fine").body if status == 200 else {})

    assert open_llm("mock", Server(url, transport=httpx2.MockTransport(answer))).chat(["hello"])[0].ok
    return requests


def secrets(headers):
    return {name for each in headers for name in VARIABLES if f"({name})" in " ".join(each.values())}


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://api.openai.com/v1", OPENAI),
        *((each.base_url, {each.key_variable}) for each in HOSTED_PROVIDERS[1:] if each.base_url),
        ("https://mine.openai.azure.com/openai/v1", {"AZURE_OPENAI_API_KEY"}),
        ("http://localhost:11434/v1", {"FICCLAIM_API_KEY"}),
        ("https://api.openai.com.example/v1", {"FICCLAIM_API_KEY"}),
        ("https://llm.example/api.openai.com/v1", {"FICCLAIM_API_KEY"}),
        ("https://api.openai.com@llm.example/v1", set()),
    ],
)
def test_a_server_gets_its_own_key_and_no_other(url, expected):
    assert secrets(request.headers for request in exchange(url)) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://GATEWAY.example:443/v1/", OPENAI),
        ("http://gateway.example/v1", {"FICCLAIM_API_KEY"}),
        ("https://gateway.example:8443/v1", {"FICCLAIM_API_KEY"}),
    ],
)
def test_openais_variables_go_to_the_server_that_its_base_url_names(monkeypatch, url, expected):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert secrets(request.headers for request in exchange(url)) == expected


def test_a_provider_without_its_own_key_is_lent_no_other(monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY")
    assert not secrets(request.headers for request in exchange("https://api.groq.com/openai/v1"))


def test_a_provider_is_not_addressed_over_plain_http():
    with pytest.raises(FicClaimError, match="https://"):
        exchange("http://api.openai.com/v1")


@pytest.mark.parametrize(
    ("url", "variable"),
    [("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"), ("https://llm.example/v1", "FICCLAIM_API_KEY")],
)
def test_a_401_names_the_variable_to_set(url, variable):
    with pytest.raises(FicClaimError, match=f"Set {variable}"):
        exchange(url, 401)


def test_each_of_two_servers_has_its_own_variable():
    with LLMServer() as first, LLMServer() as second:
        arguments = Namespace(base_url=first.url, context_tokens=None, concurrency=None, timeout=60)
        for server, variable in ((first, "FICCLAIM_API_KEY"), (second, "FICCLAIM_SECONDARY_API_KEY")):
            secondary_llm_from_arguments(arguments, "mock", server.url).chat(["hello"])
            assert secrets(request.headers for request in server.requests) == {variable}


def test_azures_version_stays_a_query():
    request = exchange("https://mine.openai.azure.com/openai/deployments/d?api-version=2024-10-21")[-1]
    assert request.url.raw_path == b"/openai/deployments/d/chat/completions?api-version=2024-10-21"
