"""The servers that run on this machine, and where a chosen one is."""

from collections.abc import Sequence
from contextlib import suppress

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Server
from ficclaim_core.llm.providers import LOCAL_PROVIDERS, Provider


def find_local_servers(providers: Sequence[Provider] = LOCAL_PROVIDERS) -> list[tuple[Provider, list[str]]]:
    """Those of Ollama, LM Studio and llama.cpp that answer on their usual ports, each with its models."""
    found = []
    for provider in providers:
        # Whatever listens there is not yet the user's choice, so it is shown no key.
        with suppress(FicClaimError):
            found.append((provider, Server(provider.base_url, api_key="").models()))
    return found


def destination(llm: LLM) -> str:
    """A sentence that says where the text goes."""
    if llm.server is None:
        return f"Your text stays on this machine, with {llm.model}."
    if llm.server.is_on_this_machine:
        return f"Your text goes to {llm.model} at {llm.server.url}, a server on this machine."
    owner = f"{llm.server.provider.name}, " if llm.server.provider else ""
    return f"Your text leaves this machine: it goes to {llm.model} at {owner}{llm.server.url}."
