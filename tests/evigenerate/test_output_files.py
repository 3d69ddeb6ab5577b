import json
import os

import pytest

from evigenerate.cli import main
from tests.support.llm_server import refusal


@pytest.mark.parametrize(
    ("name", "options", "is_json"),
    [("out.jsonl", [], True), ("out.txt", [], False), ("out.jsonl", ["--format", "text"], False)],
)
def test_the_outputs_ending_implies_its_format(server, tmp_path, name, options, is_json):
    roles = ["--llm", "mock", "--base-url", server.url, "--verifier", "llm", "--corrector", "llm"]
    assert main(["check", "Ship 1 is red.", *roles, "--output", str(tmp_path / name), *options]) == 0
    text = (tmp_path / name).read_text("utf-8")
    assert json.loads(text)["verdict"] == "SUPPORTS" if is_json else text.startswith("SUPPORTS")


def test_a_run_in_which_every_row_fails_leaves_the_earlier_result(check, server, tmp_path):
    out = tmp_path / "out.jsonl"
    assert check("Ship 1 is red.", "--output", out)[0] == 0
    before, server.script = out.read_bytes(), lambda request: refusal()
    assert check("Ship 2 is red.", "--output", out)[0] == 2
    assert out.read_bytes() == before


@pytest.mark.parametrize("given", ["prompts", "prompts/mine.toml"])
def test_a_prompt_file_is_refused_even_by_force(check, server, tmp_path, given):
    (prompt := tmp_path / "prompts" / "mine.toml").parent.mkdir()
    prompt.write_text("# mine", "utf-8")
    code, _, err = check("Ship 1 is red.", "--prompts", tmp_path / given, "--output", prompt, "--force")
    assert (code, prompt.read_text("utf-8"), server.requests) == (2, "# mine", [])
    assert "input" in err


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_not_replaced(check, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert check("Ship 1 is red.", "--output", tmp_path / "pipe")[0] == 2
    assert (tmp_path / "pipe").is_fifo()
