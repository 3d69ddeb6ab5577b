"""Choosing an LLM once: what there is to choose from, a trial of the choice, and its record on disk."""

from ficclaim_core.llm import Server
from ficclaim_core.llm.providers import HOSTED_PROVIDERS
from plotcheck.choice.saved import Choice, forget_choice, load_choice, save_choice
from plotcheck.choice.servers import destination, find_local_servers
from plotcheck.choice.trial import Trial, try_choice

__all__ = [
    "HOSTED_PROVIDERS",
    "Choice",
    "Server",
    "Trial",
    "destination",
    "find_local_servers",
    "forget_choice",
    "load_choice",
    "save_choice",
    "try_choice",
]
