import json

import pytest

from evigenerate.cli import main
from tests.support.claim_models import red_ship_llm
from tests.support.llm_server import LLMServer


@pytest.fixture
def server():
    with LLMServer(red_ship_llm) as running:
        yield running


@pytest.fixture
def check(server, capsys):
    """Runs `evigenerate check` with the mock in every role. Returns the exit code, the rows and stderr."""

    def run(*arguments):
        roles = ["--llm", "mock", "--base-url", server.url, "--verifier", "llm", "--corrector", "llm"]
        code = main(["check", *roles, "--format", "jsonl", *map(str, arguments)])
        out, err = capsys.readouterr()
        return code, [json.loads(line) for line in out.splitlines()], err

    return run
