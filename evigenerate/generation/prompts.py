"""The evidence prompts. Each strategy is a TOML file that names one prompt for each source of hints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from evigenerate.generation.hints import BUILT_IN, HINT_SOURCES
from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_text
from ficclaim_core.storage.parsing import parse_toml
from ficclaim_core.storage.versions import require_known_format

DEFAULT_STRATEGY = "cross-examination"
PROMPT_FORMAT = 1
SHIPPED = Path(__file__).parent / "strategies"
_PLACES = {"claim", "hints", "passages"}


@dataclass(frozen=True)
class Prompt:
    name: str
    strategy: str
    opening: str
    about: str = ""
    hints: str = BUILT_IN
    witness: str = ""
    """The secondary LLM's first message. A prompt that has one is a dialogue."""
    follow_up: str = ""
    """What the primary LLM is told after each answer."""
    closing: str = ""
    """What it is told when the questions are over, if anything."""
    system: str = ""
    max_tokens: int = 400
    """The longest that its last reply may be."""


RECALL = Prompt(
    "recall",
    "recall",
    system="The user's statement may be false. Do not judge or repeat it. Reply with the one real fact that settles "
    "it, as a single sentence of at most 20 words.",
    opening="$claim",
    hints="none",
    max_tokens=48,
)
"""What the default model is asked, to give the reader and the corrector something to go by."""


def load_prompts(extra: Sequence[Path | str] = ()) -> dict[str, Prompt]:
    """The shipped prompts and those of `extra` files or folders. A strategy's own name uses the built-in hints."""
    prompts: dict[str, Prompt] = {}
    for place in [SHIPPED, *map(Path, extra)]:
        files = sorted(place.glob("*.toml")) if place.is_dir() else [place]
        if not files:
            raise FicClaimError(f"{place}: holds no .toml file. Give a prompt file, or a folder of them.")
        prompts |= {prompt.name: prompt for file in files for prompt in _read_strategy(file)}
    return prompts


def find_prompt(name: str, extra: Sequence[Path | str] = ()) -> Prompt:
    prompts = load_prompts(extra)
    if name not in prompts:
        strategies = ", ".join(dict.fromkeys(prompt.strategy for prompt in prompts.values()))
        raise FicClaimError(f"There is no strategy {name!r}. Use {strategies}, or a name from `evigenerate prompts`.")
    return prompts[name]


def _read_strategy(path: Path) -> list[Prompt]:
    shared = parse_toml(read_text(path), path)
    require_known_format(shared.pop("format", PROMPT_FORMAT), PROMPT_FORMAT, path)
    named = shared.pop("prompts", {})
    if not isinstance(named, dict) or not all(isinstance(changes, dict) for changes in named.values()):
        raise FicClaimError(f"{path}: `prompts` must hold tables. Write each as [prompts.NAME].")
    return [_prompt(path, name, shared | changes) for name, changes in {path.stem: {}, **named}.items()]


def _prompt(path: Path, name: str, values: dict[str, Any]) -> Prompt:
    known = ("opening", "about", "hints", "witness", "follow_up", "closing")
    for key, value in values.items():
        if key not in known or not isinstance(value, str):
            raise FicClaimError(f"{path}: `{key}` is not a prompt's text. Give texts named {', '.join(known)}.")
        places = _PLACES | ({"question"} if key == "witness" else set())
        if key != "about" and not (Template(value).is_valid() and set(Template(value).get_identifiers()) <= places):
            allowed = ", ".join(f"${place}" for place in sorted(places))
            raise FicClaimError(f"{path}: `{key}` has an unknown $ place. Use {allowed}, or $$ for a dollar sign.")
    for key, place in (("opening", "claim"), *([("witness", "question")] if "witness" in values else [])):
        if place not in Template(values.get(key, "")).get_identifiers():
            raise FicClaimError(f"{path}: `{key}` does not use ${place}. Add it.")
    if values.get("hints", BUILT_IN) not in HINT_SOURCES:
        raise FicClaimError(f"{path}: hints = {values['hints']!r} is unknown. Use {', '.join(HINT_SOURCES)}.")
    return Prompt(name, path.stem, **values)
