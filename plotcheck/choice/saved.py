"""The saved choice of an LLM. Its key is in the system's keyring, and never in the file."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import TypeAdapter

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.llm import LLM, Price, Server, open_llm
from ficclaim_core.llm.providers import origin
from ficclaim_core.storage.files import read_json, write_json
from ficclaim_core.storage.versions import require_known_format
from plotcheck.llm import Pace, Task

FORMAT_VERSION = 1
KEYRING_SERVICE = "ficclaim"
_MEND = "Run `plotcheck --setup` again, or add --local."


@dataclass(frozen=True)
class Choice:
    model: str
    base_url: str
    context_tokens: int | None = None
    """For a server that does not tell its window."""
    price: Price | None = None
    """For a model whose price is not published."""
    task: Task = "auto"
    key_in_keyring: bool = False
    pace: Pace = field(default_factory=Pace)

    def open(self, api_key: str | None = None, **options: Any) -> LLM:
        """The model. `api_key` stands in for the saved key, and `options` of `open_llm` for the saved settings."""
        key = api_key or (self._saved_key() if self.key_in_keyring else None)
        given = {name: value for name, value in options.items() if value is not None}
        saved: dict[str, Any] = {"context_tokens": self.context_tokens, "price": self.price}
        server = Server(self.base_url, key, remedy="Run `plotcheck --setup` to give another." if key else None)
        return open_llm(self.model, server, **saved | given)

    def _saved_key(self) -> str | None:
        """Where the keyring is locked or has lost it, as over SSH, the provider's variable may stand in."""
        import keyring

        try:
            key, fault = keyring.get_password(KEYRING_SERVICE, origin(self.base_url) or ""), "it is not there"
        except keyring.errors.KeyringError as error:
            key, fault = None, first_line(error)
        if not key and not Server(self.base_url).credentials.key:
            raise FicClaimError(f"The key for {self.model} could not be read from the keyring ({fault}). {_MEND}")
        return key


def choice_path() -> Path:
    """In `$FICCLAIM_CONFIG`, or the system's usual folder."""
    return Path(os.environ.get("FICCLAIM_CONFIG") or user_config_path("ficclaim", appauthor=False)) / "llm.json"


def load_choice() -> Choice | None:
    if not (path := choice_path()).exists():
        return None
    try:
        stored = read_json(path)
        require_known_format(stored["format_version"], FORMAT_VERSION, path)
        return TypeAdapter(Choice).validate_python(stored)
    except (ValueError, KeyError, TypeError):
        raise FicClaimError(f"{path}: the saved choice of an LLM is damaged. {_MEND}") from None


def save_choice(choice: Choice, api_key: str | None = None) -> Choice:
    """Make `choice` the command's default. The result's `key_in_keyring` is False if the system has no keyring."""
    import keyring

    server = Server(choice.base_url, api_key)
    if server.url != choice.base_url.strip().partition("?")[0].rstrip("/"):
        raise FicClaimError("A URL with a password in it is not saved. Leave the password out, and give it as the key.")
    if api_key:
        account, stored = origin(choice.base_url) or "", None
        with suppress(keyring.errors.KeyringError):
            keyring.set_password(KEYRING_SERVICE, account, server.credentials.key)
            stored = keyring.get_password(KEYRING_SERVICE, account)
        choice = replace(choice, key_in_keyring=stored is not None)
    _forget_key(unless=choice)
    write_json(choice_path(), {"format_version": FORMAT_VERSION, **asdict(choice)})
    return choice


def forget_choice() -> None:
    """Go back to the default engine, and take the key out of the keyring."""
    _forget_key()
    choice_path().unlink(missing_ok=True)


def _forget_key(unless: Choice | None = None) -> None:
    import keyring

    with suppress(FicClaimError, keyring.errors.KeyringError):
        old = load_choice()
        in_use = origin(unless.base_url) if unless and unless.key_in_keyring else None
        if old and old.key_in_keyring and origin(old.base_url) != in_use:
            keyring.delete_password(KEYRING_SERVICE, origin(old.base_url) or "")
