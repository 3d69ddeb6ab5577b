"""Reading the JSON that models write. Each parser raises `ValueError`, in words for the model, at an unusable reply."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from ficclaim_core.text.document import plain
from plotcheck.findings import KINDS

T = TypeVar("T")

CATEGORIES = ("character", "place", "object", "timeline")
VERDICTS = ("error", "doubtful", "explained", "ask")
MOST_EVIDENCE = 3
LONGEST_NAME = 80
LONGEST_VALUE = 240
LONGEST_PROSE = 700
_WHY_IN_THE_EXAMPLE = "what clashes"


class Quote(NamedTuple):
    words: str
    line: int | None


class Suspicion(NamedTuple):
    why: str
    quotes: list[Quote]
    """The passage, then its evidence."""


class FactRow(NamedTuple):
    quote: Quote
    entity: str
    kind: str
    attribute: str
    value: str
    asserted_by: str


class CastRow(NamedTuple):
    name: str
    category: str
    description: str
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    suspicions: list[Suspicion]
    facts: list[FactRow]
    cast: list[CastRow]
    malformed_facts: int = 0


@dataclass(frozen=True)
class Verdict:
    verdict: str
    searches: tuple[str, ...] = ()
    confidence: float = 0.0
    kind: str = "other"
    lines: tuple[int, ...] = ()
    """The passage, then its evidence."""
    explanation: str = ""
    fix: str | None = None


def parse_whole(text: str) -> Reading:
    return Reading(_every(_object(text, "contradictions"), "contradictions", _suspicion), [], [])


def parse_chunk(text: str) -> Reading:
    """A few bad rows among a hundred facts are counted, and not worth a second reading."""
    reply = _object(text, "facts")
    facts, malformed = _rows(reply, "facts", _fact)
    if malformed > len(facts) // 4:
        raise ValueError("each fact must be [line, quote, entity, kind, attribute, value, who asserts it]")
    return Reading(_every(reply, "contradictions", _suspicion), facts, _rows(reply, "cast", _member)[0], malformed)


def parse_groups(text: str) -> list[list[int]]:
    return _every(_object(text, "same"), "same", _numbers)


def parse_clashes(text: str) -> list[tuple[str, list[int]]]:
    reply = _object(text, "contradictions")
    return _every(reply, "contradictions", lambda row: (_why(row), _numbers(row["notes"])))


def parse_verdict(text: str) -> Verdict:
    reply = _object(text, "verdict")
    verdict = str(reply["verdict"]).strip().lower()
    if verdict not in VERDICTS:
        raise ValueError('"verdict" must be "error", "doubtful" or "explained"')
    if verdict in ("explained", "ask"):
        return Verdict(verdict, tuple(_rows(reply, "search", _name)[0][:3]))
    try:
        confidence = float(str(reply["confidence"]).rstrip("%"))
        lines = (_number(reply["passage"]), *_numbers(reply["evidence"]))
        explanation = _name(reply["explanation"], LONGEST_PROSE)
    except (KeyError, TypeError, ValueError):
        raise ValueError('give "confidence", "explanation", and line numbers as "passage" and "evidence"') from None
    if not 0 <= confidence <= 100:
        raise ValueError('"confidence" must lie between 0 and 1')
    fix = _prose(reply["fix"]) if isinstance(reply.get("fix"), str) else None
    confidence = confidence / 100 if confidence > 1 else confidence
    return Verdict(verdict, (), confidence, _one_of(reply.get("kind"), KINDS, "other"), lines, explanation, fix)


def _object(text: str, key: str) -> dict[str, Any]:
    """The last JSON object with `key`: models wrap it in fences and chatter, and may repeat the example first."""
    decoder = json.JSONDecoder(strict=False)
    for attempt in (text, re.sub(r",(?=\s*[\]}])", "", text)):
        found, end = None, 0
        for opening in re.finditer(r'\{\s*"', attempt):
            if opening.start() < end:
                continue
            try:
                value, end = decoder.raw_decode(attempt, opening.start())
            except (ValueError, RecursionError):
                continue
            found = value if key in value else found
        if found is not None:
            return found
    raise ValueError(f'it must be a valid JSON object with "{key}"')


def _rows(reply: dict[str, Any], key: str, parse: Callable[[Any], T]) -> tuple[list[T], int]:
    """The rows under `key` that `parse` accepts, and the number of those that it does not."""
    rows = reply.get(key) or []
    if not isinstance(rows, list):
        raise ValueError(f'"{key}" must be a list')
    parsed = []
    for row in rows:
        try:
            parsed.append(parse(row))
        except (AttributeError, KeyError, TypeError, ValueError):
            continue
    return parsed, len(rows) - len(parsed)


def _every(reply: dict[str, Any], key: str, parse: Callable[[Any], T]) -> list[T]:
    parsed, malformed = _rows(reply, key, parse)
    if malformed:
        raise ValueError(f'each item of "{key}" must have the form of the example, with content of its own')
    return parsed


def _suspicion(row: dict[str, Any]) -> Suspicion:
    evidence = row["evidence"] if isinstance(row["evidence"], list) else [row["evidence"]]
    return Suspicion(_why(row), [_quote(each) for each in [row["passage"], *evidence[:MOST_EVIDENCE]]])


def _why(row: dict[str, Any]) -> str:
    """A small model may copy the example. That must count as no reading at all, and not as a clean story."""
    why = _prose(row.get("why"))
    if why == _WHY_IN_THE_EXAMPLE:
        raise ValueError("this is the example")
    return why


def _quote(value: Any) -> Quote:
    return Quote(value, None) if isinstance(value, str) else Quote(_prose(value["quote"]), _line(value.get("line")))


def _fact(row: list[Any]) -> FactRow:
    line, words, entity, kind, attribute, value, *rest = _listed(row)
    asserted_by = _name(rest[0]) if rest and rest[0] else "narrator"
    about = (_name(entity), _one_of(kind, KINDS, "other"), _name(attribute).lower(), _name(value, LONGEST_VALUE))
    return FactRow(Quote(_prose(words), _line(line)), *about, asserted_by)


def _member(row: list[Any]) -> CastRow:
    name, category, description, aliases = [*_listed(row), None, None][:4]
    names = tuple(_name(alias) for alias in _listed(aliases or []) if alias)
    return CastRow(_name(name), _one_of(category, CATEGORIES, "object"), _prose(description)[:LONGEST_NAME], names)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _one_of(value: Any, choices: tuple[str, ...], default: str) -> str:
    word = str(value).strip().lower()
    return word if word in choices else default


def _prose(value: Any) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return "" if value is None else plain(str(value)).encode(errors="replace").decode()[:LONGEST_PROSE]


def _name(value: Any, longest: int = LONGEST_NAME) -> str:
    if isinstance(value, dict | list) or not (name := _prose(value)[:longest]):
        raise ValueError("expected some words")
    return name


def _number(value: Any) -> int:
    return int(str(value["line"] if isinstance(value, dict) else value).strip("[] "))


def _numbers(value: Any) -> list[int]:
    return [_number(each) for each in _listed(value)]


def _line(value: Any) -> int | None:
    try:
        return _number(value)
    except (KeyError, ValueError):
        return None
