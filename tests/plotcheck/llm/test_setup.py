import io
import os
import shutil
import threading
from pathlib import Path

import keyring
import pytest
from keyring.backends import fail

import plotcheck
from ficclaim_core.llm import Price
from ficclaim_core.llm.providers import Provider
from plotcheck.choice import Choice, load_choice, save_choice, try_choice
from plotcheck.choice.dialogue import run_setup
from plotcheck.llm import Pace
from tests.support.llm_editor import Editor
from tests.support.llm_server import http_error

pytestmark = pytest.mark.usefixtures("default_engine")

KEY = "sk-not-a-real-key"
SLIPS = [
    ("Dennis Okoro", "Dennis Okafor"),
    ("fifth dryer", "third dryer"),
    ("fourteen years", "nine years"),
    ("my cousin Leila", "my sister first"),
]


def finding(slips):
    """A model that suspects these, and stands by them."""
    suspects = [{"why": "They differ.", "quotes": [{"words": words} for words in pair]} for pair in slips]
    return Editor(read={"notes": [], "suspects": suspects})


@pytest.fixture
def answers(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@pytest.fixture
def config():
    return Path(os.environ["FICCLAIM_CONFIG"], "llm.json")


def test_a_running_server_is_offered_tried_and_saved(server, answers, capsys):
    server.script = finding(SLIPS)
    answers(1, "nonsense", 2, "")
    run_setup(local_providers=[Provider("Ollama", server.url)])
    shown = capsys.readouterr().out
    assert "1. Ollama, running" in shown and "OpenRouter" in shown and "2. other" in shown
    assert "passed its trial: it caught 4 of 5" in shown and "Missed: the plaster" in shown
    assert (load_choice().model, load_choice().base_url, load_choice().task) == ("other", server.url, "read")


@pytest.mark.parametrize(
    "slips", [SLIPS[:2], [*SLIPS, ("green raincoat", "bought a red coat"), ("It was silver", "gold trumpet")]]
)
def test_a_model_that_fails_is_named_and_saved_only_on_a_yes_and_for_narrow_work(server, answers, command, slips):
    server.script = finding(slips)
    answers(1, "")
    assert "failed its trial" in command("--setup", "--base-url", server.url).out and load_choice() is None
    answers(1, "y")
    assert command("--setup", "--base-url", server.url).code == 0 and load_choice().task == "confirm"


def test_a_model_that_cannot_answer_narrow_questions_either_is_said_to_add_nothing(server):
    server.script = Editor(read={"notes": [], "suspects": []}, confirm={"a": "", "b": "", "same": True})
    assert "would add nothing" in try_choice(Choice("mock", server.url)).summary[-1]


def test_the_trial_waits_as_long_as_it_is_told(server, answers, command):
    editor, released = finding(SLIPS), threading.Event()
    server.script = lambda request: (len(server.requests) > 1 or released.wait(60), editor(request))[1]
    answers("n")
    result = command("--setup", "--base-url", server.url, "--llm", "mock", "--timeout", "1")
    released.set()
    assert "nothing came in 1 s" in result.err


def test_a_trial_is_never_answered_from_the_cache(server):
    server.script = finding(SLIPS)
    assert try_choice(Choice("mock", server.url)).passed
    server.script = finding([])
    assert not try_choice(Choice("mock", server.url)).passed


def test_the_key_goes_into_the_keyring_and_from_there_to_its_server(server, answers, command, story, config, passwords):
    server.script, server.pages["/v1/models"] = finding(SLIPS), http_error(401)
    answers(KEY, "y")
    result = command("--setup", "--base-url", server.url, "--llm", "mock")
    assert list(passwords.values()) == [KEY] and KEY not in config.read_text("utf-8") + result.out + result.err
    server.requests.clear()
    command(story)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    passwords.clear()
    assert "keyring" in command(story).err


def test_without_a_keyring_the_key_is_saved_nowhere(server, config, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    assert not save_choice(Choice("mock", server.url), KEY).key_in_keyring
    assert KEY not in config.read_text("utf-8")


def test_choosing_none_forgets_the_choice_and_its_key(server, answers, passwords):
    save_choice(Choice("mock", server.url), KEY)
    answers("None: the default engine alone")
    run_setup(local_providers=[])
    assert load_choice() is None and not passwords


def test_the_command_uses_the_saved_choice_and_says_so_but_local_and_python_do_not(server, command, story):
    save_choice(Choice("mock", server.url))
    local = command(story, "--local")
    assert plotcheck.check(story).findings and command(story, "--format", "extracted").code == 0
    assert local.code == 1 and not server.requests and server.url not in local.err
    for _ in range(2):
        result = command(story)
        assert server.requests and server.url in result.err and "--local" in result.err


def test_a_choice_of_format_1_opens(config, stored):
    shutil.copy(stored / "llm-1.json", config)
    assert load_choice() == Choice(
        "mine", "https://llm.example/v1", 32_000, Price(3, 15), "read", True, Pace(61.5, 2.4)
    )


@pytest.mark.parametrize("text", ["{", "[]", '{"format_version": 1}', '{"format_version": 2}'])
def test_a_damaged_or_newer_choice_is_one_line_and_local_still_works(config, command, story, text):
    config.write_text(text, "utf-8")
    result = command(story)
    assert result.code == 2 and "llm.json" in result.err and command(story, "--local").code == 1


def test_setup_without_answers_is_one_line(server, answers, command):
    answers()
    result = command("--setup", "--base-url", server.url)
    assert result.code == 2 and "terminal" in result.err


def test_a_server_with_no_list_of_models_takes_a_typed_name(server, answers, command):
    server.script, server.pages = finding(SLIPS), {}
    answers("mine", "y")
    assert command("--setup", "--base-url", server.url).code == 0 and load_choice().model == "mine"
