"""The connection to one OpenAI-compatible server, and what it tells of its models."""

import re
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.providers import KEY_VARIABLE, credentials_for, hosted_provider, origin
from ficclaim_core.llm.responses import ServerError, read_error
from ficclaim_core.storage.parsing import ParseError, parse_json

CONNECT_SECONDS = 5.0
LOOKUP_SECONDS = 10.0
# What Ollama and LM Studio give a model unless they are told otherwise.
SMALLEST_USUAL_WINDOW = 4096
_PLAIN_HEADERS = "host accept accept-encoding content-length content-type user-agent x-stainless-raw-response".split()
_WINDOW_FIELDS = ("context_length", "context_window", "max_context_length", "max_model_len", "max_input_tokens")
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|tts|transcribe|audio|realtime|image|dall-e|moderation", re.IGNORECASE)


class BadKeyError(FicClaimError):
    """The server refuses the key, or wants one."""


class NoModelListError(FicClaimError):
    """The server answers, but not with its models."""


class Server:
    """Nothing is contacted until a method is called.

    Args:
        base_url: The URL before `/chat/completions`. Its query goes with every request.
        api_key: The server's key. Without one, it is read from the variable that is meant for this server.
        key_variable: That variable, for a server that is not a well-known provider's.
        remedy: What to tell the user if the key is refused, in place of the variable to set.
        transport: An `httpx2` transport to use in place of the network.
    """

    def __init__(
        self,
        base_url: str,
        api_key: str | None = None,
        key_variable: str = KEY_VARIABLE,
        remedy: str | None = None,
        transport: Any = None,
    ) -> None:
        address, _, query = base_url.strip().partition("?")
        self._base_url, self._query = address.rstrip("/"), dict(parse_qsl(query))
        self.url = re.sub(r"(?<=//)[^/]*@", "", self._base_url)
        """Without a password or a query, so that it may be shown."""
        if origin(self._base_url) is None:
            raise FicClaimError(f"{self.url!r} is not a server's URL. Give one like http://localhost:11434/v1.")
        self.provider = hosted_provider(self._base_url)
        if self.provider and urlsplit(self._base_url).scheme != "https":
            raise FicClaimError(f"{self.url} would send your key and text unencrypted. Begin it with https://.")
        self.credentials = credentials_for(self._base_url, key_variable, api_key)
        self.is_on_this_machine = urlsplit(self._base_url).hostname in ("localhost", "127.0.0.1", "::1")
        self._remedy, self._transport = remedy or f"Set {self.credentials.variable}.", transport

    @cached_property
    def client(self) -> Any:
        import openai

        # The text goes to the named server alone: never after a redirect, nor to this machine by way of a proxy.
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=not self.is_on_this_machine and self._transport is None,
            event_hooks={"request": [self._sign]},
            **({"transport": self._transport} if self._transport else {}),
        )
        key = self.credentials.key or "none"
        return openai.OpenAI(
            base_url=self._base_url, api_key=key, default_query=self._query, max_retries=0, http_client=http
        )

    def complete(self, arguments: dict[str, Any], seconds: float) -> str:
        """The body of a chat completion. The client's own errors pass through."""
        import openai

        timeout = openai.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        return self.client.chat.completions.with_raw_response.create(**arguments, timeout=timeout).text

    def models(self) -> list[str]:
        """The names of the chat models that it offers."""
        import openai

        try:
            listing = parse_json(self._get(f"{self._base_url}/models"), self.url)
        except openai.APIStatusError as error:
            if read_error(error.response.text, error.status_code).is_bad_key:
                raise self.bad_key(error.status_code) from None
            listing = None
        except openai.APIConnectionError:
            raise self.unreachable() from None
        except ParseError:
            listing = None
        if not isinstance(listing, list | dict) or (isinstance(listing, dict) and "data" not in listing):
            raise NoModelListError(f"{self.url} gives no list of models. Its URL usually ends in /v1.")
        names = {str(row["id"]) for row in _rows(listing, "data") if "id" in row}
        return sorted(name for name in names if not _NOT_FOR_CHAT.search(name))

    def context_window(self, model: str, load_seconds: float, assumed: int | None = None) -> int | None:
        """The window that `model` really has here, where the server tells. None of the user's text is sent.

        Args:
            model: Its name on the server.
            load_seconds: How long to wait for a server that must first load it.
            assumed: The window to take if such a server still does not tell. By default, their smallest.
        """
        import openai

        try:
            loaded = None if self.provider else self._loaded_window(model)
            if loaded == 0:
                # Ollama and LM Studio settle the window as they load the model.
                greeting = {"model": model, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
                self.complete(greeting, load_seconds)
                return self._loaded_window(model) or assumed or SMALLEST_USUAL_WINDOW
            return loaded or self._listed_window(model)
        except openai.APIStatusError:
            return assumed or SMALLEST_USUAL_WINDOW
        except openai.APIConnectionError:
            return None

    def parameters(self, model: str) -> float | None:
        """The model's size, which llama.cpp and Ollama tell."""
        import openai

        if self.provider:
            return None
        try:
            served = _rows(self._look_up(f"{self._base_url}/models"), "data")
            pulled = _rows(self._look_up(f"{self._base_url.removesuffix('/v1')}/api/tags"), "models")
        except openai.APIConnectionError:
            return None
        stated = _field(_row(pulled, "name", model), "details", "parameter_size")
        if size := re.fullmatch(r"(\d+(?:\.\d+)?)([MB])", str(stated)):
            return float(size[1]) * (1e9 if size[2] == "B" else 1e6)
        # llama.cpp serves its one model under any name.
        return _count(served[0] if len(served) == 1 else _row(served, "id", model), "meta", "n_params")

    def bad_key(self, status: int) -> BadKeyError:
        fault = "did not accept the key" if self.credentials.key else "wants a key"
        return BadKeyError(f"{self.url} {fault} (HTTP {status}). {self._remedy}")

    def unreachable(self) -> FicClaimError:
        return FicClaimError(f"Cannot reach the LLM server at {self.url}. Start it, or check its URL.")

    def error(self, body: str, status: int) -> ServerError:
        """Its complaint, without the key, which some servers repeat."""
        error, key = read_error(body, status), self.credentials.key
        return (
            ServerError(error.status, re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", error.message))
            if key
            else error
        )

    def _sign(self, request: Any) -> None:
        """The client adds headers from `OPENAI_` variables whatever the server. Other servers get only their own."""
        if self.credentials.is_openai_account:
            return
        for name in [name for name in request.headers if name.lower() not in _PLAIN_HEADERS]:
            if not (name.lower() == "authorization" and self._base_url != self.url):
                del request.headers[name]
        if key := self.credentials.key:
            request.headers.setdefault("Authorization", f"Bearer {key}")
            request.headers.update(
                {
                    "Anthropic": {"x-api-key": key, "anthropic-version": "2023-06-01"},
                    "Azure OpenAI": {"api-key": key},
                }.get(self.provider.name if self.provider else "", {})
            )

    def _loaded_window(self, model: str) -> int | None:
        """From Ollama, LM Studio or llama.cpp. It is 0 if the model is not loaded, and None from other servers."""
        root = self._base_url.removesuffix("/v1")
        for path, key, name, field in (
            ("api/ps", "models", "name", "context_length"),
            ("api/v0/models", "data", "id", "loaded_context_length"),
        ):
            if isinstance(listing := self._look_up(f"{root}/{path}"), dict) and key in listing:
                return _count(_row(_rows(listing, key), name, model), field) or 0
        return _count(self._look_up(f"{root}/props"), "default_generation_settings", "n_ctx")

    def _listed_window(self, model: str) -> int | None:
        row = _row(_rows(self._look_up(f"{self._base_url}/models"), "data"), "id", model)
        return next(filter(None, [_count(row, "meta", "n_ctx"), *(_count(row, name) for name in _WINDOW_FIELDS)]), None)

    def _look_up(self, url: str) -> Any:
        import openai

        try:
            return parse_json(self._get(url), self.url)
        except (openai.APIStatusError, ParseError):
            return None

    def _get(self, url: str) -> str:
        import httpx2

        return self.client.get(url, cast_to=httpx2.Response, options={"timeout": LOOKUP_SECONDS}).text


def _rows(listing: Any, key: str) -> list[dict[str, Any]]:
    rows = listing.get(key) if isinstance(listing, dict) else listing
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _row(rows: list[dict[str, Any]], key: str, model: str) -> dict[str, Any]:
    return next((row for row in rows if str(row.get(key)).lower() in (model.lower(), f"{model.lower()}:latest")), {})


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _count(row: Any, *keys: str) -> int | None:
    value = _field(row, *keys)
    return value if isinstance(value, int) and value > 0 else None
