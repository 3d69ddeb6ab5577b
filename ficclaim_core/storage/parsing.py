"""JSON and TOML from users' files, with a limit on nesting."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from ficclaim_core.errors import FicClaimError, first_line

DEEPEST_NESTING = 100

# tomllib takes quadratic time over the parts of a dotted key.
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{DEEPEST_NESTING}}}""")


class ParseError(FicClaimError, ValueError):
    """Text that is not in the format, or is past a limit."""


class NestingError(ParseError):
    def __init__(self, name: object) -> None:
        super().__init__(f"{name}: nested deeper than the limit of {DEEPEST_NESTING} levels. Give a flatter file.")


def parse_json(text: str, name: object, **options: Any) -> Any:
    """`json.loads(text, **options)`. Errors call the text `name`."""
    try:
        return _within_limit(lambda: json.loads(text, **options), name)
    except NestingError:
        raise
    except ValueError as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) and "\n" in text.strip() else ""
        raise ParseError(f"{name}{line}: not JSON ({getattr(error, 'msg', error)}). Mend that line.") from None


def parse_toml(text: str, name: object) -> dict[str, Any]:
    """`tomllib.loads(text)`. Errors call the text `name`."""
    if _LONG_KEY.search(text):
        raise NestingError(name)
    try:
        return _within_limit(lambda: tomllib.loads(text), name)
    except NestingError:
        raise
    except ValueError as error:
        raise ParseError(f"{name}: not valid TOML ({first_line(error)}). Mend that line.") from None


def _within_limit(parse: Callable[[], Any], name: object) -> Any:
    try:
        value = parse()
    except RecursionError:
        raise NestingError(name) from None
    level = [value]
    for _ in range(DEEPEST_NESTING + 1):
        containers = [each.values() if isinstance(each, dict) else each for each in level if type(each) in (dict, list)]
        if not containers:
            return value
        level = [child for container in containers for child in container]
    raise NestingError(name)
