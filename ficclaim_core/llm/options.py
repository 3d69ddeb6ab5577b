"""Choosing an LLM, from Python or from a command line."""

import argparse
import math
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.base import DEFAULT_CONTEXT_TOKENS, LLM
from ficclaim_core.llm.local import LoadedLLM, LocalLLM
from ficclaim_core.llm.providers import KEY_VARIABLE, SECONDARY_KEY_VARIABLE, origin
from ficclaim_core.llm.remote import RemoteLLM, RemoteSettings, RetryPolicy
from ficclaim_core.llm.server import Server
from ficclaim_core.llm.usage import Price

DEFAULT_TIMEOUT = 600.0
REQUESTS_AT_ONCE = 4
LOCAL_BATCH_SIZE = 32


def open_llm(
    model: str,
    base_url: str | Server | None = None,
    *,
    context_tokens: int | None = None,
    concurrency: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    price: Price | None = None,
    max_cost: float | None = None,
    retries: RetryPolicy | None = None,
) -> LLM:
    """A chat model, on a server or on this machine.

    Args:
        model: Its name on the server, or else a Hub name or a folder.
        base_url: The server's URL, or a `Server` with a key of your own. Without one the model runs on this machine,
            whatever the environment says.
        context_tokens: The room for one request and its reply. By default it is what the server says, or else 16,000.
            The model's real window always caps it.
        concurrency: The number of requests in flight, or a local model's largest batch.
        timeout: The seconds to wait for one reply from a server.
        price: What the server charges. By default, the provider's published price.
        max_cost: In US dollars. Requests that could cost more in all are not sent, and get `Problem.OVER_BUDGET`.
        retries: How a busy or failing server is tried again.
    """
    numbers = {"context-tokens": context_tokens, "concurrency": concurrency, "timeout": timeout, "max-cost": max_cost}
    for name, value in numbers.items():
        if value is not None and not 0 < value < math.inf:
            raise FicClaimError(f"--{name} is {value}. Give a number above 0.")
    if not model.strip():
        raise FicClaimError("The LLM's name is empty. Give --llm a model's name.")
    if base_url is None:
        return LocalLLM(model, context_tokens or DEFAULT_CONTEXT_TOKENS, concurrency or LOCAL_BATCH_SIZE)
    at_once = concurrency or REQUESTS_AT_ONCE
    settings = RemoteSettings(context_tokens, at_once, timeout, price, max_cost, retries or RetryPolicy())
    return RemoteLLM(model, Server(base_url) if isinstance(base_url, str) else base_url, settings)


def llm_from_model(model: Any, tokenizer: Any, *, context_tokens: int = DEFAULT_CONTEXT_TOKENS) -> LLM:
    """A causal language model that is already in memory, as `transformers.pipeline()` hands one to a pipeline."""
    return LoadedLLM(model, tokenizer, context_tokens, LOCAL_BATCH_SIZE)


def add_llm_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Add the options that `llm_from_arguments` reads. The group is returned for a command's own additions."""
    group = parser.add_argument_group("LLM")
    group.add_argument(
        "--llm",
        metavar="MODEL",
        help="a model on the --base-url server, or else a Hub name or folder to run on this machine",
    )
    group.add_argument(
        "--base-url",
        metavar="URL",
        help="an OpenAI-compatible server, which will be sent your text; its key is read from the provider's usual "
        f"variable, such as $OPENAI_API_KEY, or else from ${KEY_VARIABLE}",
    )
    group.add_argument(
        "--context-tokens",
        metavar="N",
        type=int,
        help=f"the room for one request and its reply (default: what the server says, or {DEFAULT_CONTEXT_TOKENS})",
    )
    group.add_argument(
        "--concurrency",
        metavar="N",
        type=int,
        help=f"requests at once (default: {REQUESTS_AT_ONCE} to a server, batches of {LOCAL_BATCH_SIZE} locally)",
    )
    group.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_TIMEOUT,
        help="how long to wait for one reply from a server (default: %(default)g)",
    )
    return group


def llm_from_arguments(arguments: argparse.Namespace, **options: Any) -> LLM | None:
    """The LLM that the command line names, or None if it names none. `options` are further ones of `open_llm`."""
    if arguments.llm is None:
        if arguments.base_url is not None:
            raise FicClaimError("--base-url needs --llm MODEL, the name of the model on that server.")
        return None
    return open_llm(arguments.llm, arguments.base_url, **_settings(arguments) | options)


def secondary_llm_from_arguments(arguments: argparse.Namespace, model: str, base_url: str | None) -> LLM:
    """A second model with the same settings. It gets the first one's key only if it is on the same server."""
    if base_url is None or origin(base_url) == origin(arguments.base_url or ""):
        return open_llm(model, base_url, **_settings(arguments))
    return open_llm(model, Server(base_url, key_variable=SECONDARY_KEY_VARIABLE), **_settings(arguments))


def _settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("context_tokens", "concurrency", "timeout")}
