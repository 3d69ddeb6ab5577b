"""The servers that we know by name, and which key belongs to which."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ficclaim_core.errors import FicClaimError

KEY_VARIABLE = "FICCLAIM_API_KEY"
SECONDARY_KEY_VARIABLE = "FICCLAIM_SECONDARY_API_KEY"
OPENAI_KEY_VARIABLE = "OPENAI_API_KEY"


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    """Empty where each customer has a URL of their own."""
    key_variable: str = ""
    other_hosts: str = ""
    """A pattern for its hosts beside that of `base_url`."""


HOSTED_PROVIDERS = (
    Provider("OpenAI", "https://api.openai.com/v1", OPENAI_KEY_VARIABLE, r"\w+\.api\.openai\.com"),
    Provider("Anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    Provider("Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    Provider("OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    Provider("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    Provider("DeepSeek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    Provider("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    Provider("Together", "https://api.together.xyz/v1", "TOGETHER_API_KEY", r"api\.together\.ai"),
    Provider("xAI", "https://api.x.ai/v1", "XAI_API_KEY"),
    Provider("Hugging Face", "https://router.huggingface.co/v1", "HF_TOKEN"),
    Provider(
        "Azure OpenAI", "", "AZURE_OPENAI_API_KEY", r"[\w-]+\.(?:openai|cognitiveservices|services\.ai)\.azure\.com"
    ),
)
LOCAL_PROVIDERS = (
    Provider("Ollama", "http://localhost:11434/v1"),
    Provider("LM Studio", "http://localhost:1234/v1"),
    Provider("llama.cpp", "http://localhost:8080/v1"),
)


@dataclass(frozen=True)
class Credentials:
    variable: str
    """Where this server's key is read from, or should be put."""
    key: str = field(repr=False)
    is_openai_account: bool
    """Whether the rest of the `OPENAI_` variables are meant for this server too."""


def origin(url: str) -> str | None:
    """The scheme, host and port, which say whether two URLs are of one server. None if it is no server's URL."""
    try:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or "\\" in parts.netloc:
            return None
        return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
    except ValueError:
        return None


def hosted_provider(url: str) -> Provider | None:
    host = urlsplit(url).hostname or ""
    for provider in HOSTED_PROVIDERS:
        if host == urlsplit(provider.base_url).hostname or re.fullmatch(provider.other_hosts or "(?!)", host):
            return provider
    return None


def credentials_for(url: str, own_variable: str = KEY_VARIABLE, key: str | None = None) -> Credentials:
    """The key for the server at `url`: `key` if given, or else the first that is set of the variables meant for it."""
    provider = hosted_provider(url)
    variables = [provider.key_variable] if provider else []
    if origin(url) == origin(os.environ.get("OPENAI_BASE_URL", "")):
        variables.append(OPENAI_KEY_VARIABLE)
    if provider is None:
        variables.append(own_variable)
    variable = next((name for name in variables if os.environ.get(name, "").strip()), variables[0])
    found = (os.environ.get(variable, "") if key is None else key).strip()
    if not re.fullmatch(r"[!-~]*", found):
        raise FicClaimError(f"{'The key' if key else variable} holds a space or an unusual character. Copy it again.")
    return Credentials(variable, found, OPENAI_KEY_VARIABLE in variables)
