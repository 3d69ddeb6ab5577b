"""`plotcheck --setup`: the questions in a terminal. What they decide is done by the modules beside this one."""

import getpass
import sys
from collections.abc import Sequence
from contextlib import suppress

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Price, Server
from ficclaim_core.llm.providers import HOSTED_PROVIDERS, LOCAL_PROVIDERS, Provider
from ficclaim_core.llm.server import BadKeyError, NoModelListError
from ficclaim_core.terminal import printable
from plotcheck.choice.saved import Choice, choice_path, forget_choice, load_choice, save_choice
from plotcheck.choice.servers import destination, find_local_servers
from plotcheck.choice.trial import try_choice

LONGEST_MENU = 30
CRAMPED_WINDOW = 8192


def run_setup(
    base_url: str | None = None,
    model: str | None = None,
    context_tokens: int | None = None,
    price: Price | None = None,
    local_providers: Sequence[Provider] = LOCAL_PROVIDERS,
    timeout: float | None = None,
) -> None:
    """Ask for whatever is not given, try the choice, and save it."""
    with suppress(FicClaimError):
        if saved := load_choice():
            _tell(f"The saved choice is {saved.model} at {Server(saved.base_url).url}.")
    base_url = base_url or _ask_for_server(local_providers)
    if base_url is None:
        forget_choice()
        return _tell("plotcheck will use its default engine, and your text will stay on this machine.")
    key = _ask_for_key(Server(base_url))
    server = Server(base_url, key)
    model = model or _ask_for_model(server)
    llm = Choice(model, base_url, context_tokens, price).open(key)
    if llm.price is None and not server.is_on_this_machine:
        given = _ask("Its price is not known. Dollars for a million tokens in and out, such as 3,15 (or Enter): ")
        price = Price.parse(given) if given else None
    if llm.context_tokens < CRAMPED_WINDOW:
        _tell("Its window is small, which makes a book slow. Raise the server's context length to 16,000 if you can.")
    _tell(f"Trying {model}, with a window of {llm.context_tokens:,} tokens, on a short story with five known slips...")
    trial = try_choice(Choice(model, base_url, context_tokens, price), key, timeout)
    for line in trial.summary:
        _tell(line)
    if not _agrees("Save this choice?", default=trial.passed):
        return _tell("Nothing was changed.")
    if not save_choice(trial.choice, key).key_in_keyring and key:
        _tell(f"This system has no keyring, so the key was not saved. Set {server.credentials.variable} to it.")
    return _tell(f"Saved in {choice_path()}. {destination(llm)} Add --local for a run without it.")


def _ask_for_server(local_providers: Sequence[Provider]) -> str | None:
    servers = {
        f"{each.name}, running on this machine": each.base_url for each, _ in find_local_servers(local_providers)
    }
    if not servers:
        _tell("No Ollama, LM Studio or llama.cpp server is running on this machine.")
    servers |= {
        f"{each.name} (hosted: it is sent your text)": each.base_url for each in HOSTED_PROVIDERS if each.base_url
    }
    other, none = "Another server, by its URL", "None: the default engine alone"
    _tell("Where should the model run? A large hosted model finds far more than a small one on a laptop.")
    picked = _pick([*servers, other, none])
    if picked == none:
        return None
    return _ask("Its URL, which usually ends in /v1: ") if picked == other else servers.get(picked, picked)


def _wants_key(server: Server) -> bool:
    try:
        with suppress(NoModelListError):
            server.models()
    except BadKeyError:
        return True
    return False


def _ask_for_key(server: Server) -> str | None:
    if server.is_on_this_machine and not _wants_key(server):
        return None
    otherwise = f"to use {server.credentials.variable}" if server.credentials.key else "if it needs none"
    return _ask(f"The key for {server.url} (Enter {otherwise}): ", hidden=True) or None


def _ask_for_model(server: Server) -> str:
    try:
        models = server.models()
    except NoModelListError as error:
        _tell(str(error))
        models = []
    while len(models) > LONGEST_MENU:
        part = _ask(f"It has {len(models)} models. Type part of a name: ")
        models = [part] if part in models else [name for name in models if part.lower() in name.lower()] or models
    if not models:
        return _ask("No model is listed. Type the name of one: ")
    _tell("Which model? Choose the largest chat model that you can.")
    return _pick(models)


def _pick(options: Sequence[str]) -> str:
    """By its number or its name. A URL is taken as it is."""
    for number, option in enumerate(options, start=1):
        _tell(f"{number}. {option}")
    answers = {str(number): option for number, option in enumerate(options, start=1)} | {each: each for each in options}
    while (answer := _ask(f"Choose 1 to {len(options)}: ")) not in answers and "://" not in answer:
        pass
    return answers.get(answer, answer)


def _agrees(question: str, default: bool) -> bool:
    answer = _ask(f"{question} {'[Y/n]' if default else '[y/N]'} ").lower()
    return answer.startswith("y") if answer else default


def _ask(question: str, hidden: bool = False) -> str:
    try:
        return (getpass.getpass if hidden and sys.stdin.isatty() else input)(question).strip()
    except EOFError:
        raise FicClaimError("--setup asks questions, and the answers ran out. Run it in a terminal.") from None


def _tell(line: str) -> None:
    print(printable(line), flush=True)
