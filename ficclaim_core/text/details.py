"""The values that a story gives, such as numbers, days, colours and names: what a slip changes."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

from ficclaim_core.text.cast import TITLES
from ficclaim_core.text.lexicon import ANY_DIGIT, ANY_TEN, MAKES, ORDINALS, TENS, UNITS, spelled_value
from ficclaim_core.text.tagging import Token

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story

NUMBER, ORDINAL, NAME = "number", "ordinal", "name"

_RANKS = {word: rank for rank, word in enumerate(ORDINALS[:20], 1)} | {
    f"{word[:-1]}ieth": 10 * tens for tens, word in enumerate(TENS, 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_SCALE = "|".join(_SCALES)
_SMALL = (
    rf"(?:(?:{ANY_DIGIT})[- ]and[- ](?:{ANY_TEN})|(?:{ANY_TEN})(?:[- ](?:{ANY_DIGIT})\b)?"
    rf"|{'|'.join(reversed(UNITS[1:]))})"
)
_QUANTITY = re.compile(
    rf"\b(?:(?P<rank>(?:(?:{ANY_TEN})-)?(?:{'|'.join(_RANKS)})|\d+(?:st|nd|rd|th))"
    rf"|(?:(?:{_SMALL}|\d+(?:\.\d+)?)[- ])?(?:{_SCALE})(?:(?: and)? {_SMALL}\b|[- ](?:{_SCALE}))*"
    rf"|{_SMALL}|twice|thrice|\d+(?:[,.:]\d+)*)\b",
    re.IGNORECASE,
)
CAPITALISED_SLOTS = ("weekday", "month", "feast", "nation", "make", "faith")
_ONLY_NOUNS = ("season", "body", "mark", "garment", "jewel", "animal", "vehicle", "tool", "container", "message", "job")


class Detail(NamedTuple):
    """Characters `start` up to `end` of a sentence's text, which lie in its tokens `first` up to `last`."""

    sentence: int
    start: int
    end: int
    first: int
    last: int
    slot: str
    """What sort of value it is: `number`, `ordinal`, `name`, or a list of `details.toml`."""
    value: str
    """The same for words that mean the same: `12` for "a dozen", `red` for "scarlet"."""


@cache
def slot_kinds() -> dict[str, str]:
    """Each slot, with the kind of slip that a clash in it is."""
    listed = {slot: kind for kind, slots in _word_lists().items() for slot in slots}
    return {NUMBER: "number", ORDINAL: "number", NAME: "name"} | listed


def find_details(story: "Story") -> list[Detail]:
    """In reading order. A word may fill several slots, as "silver" is a colour and a material."""
    return [detail for index in range(len(story)) for detail in sorted(_details(story, index))]


def _details(story: "Story", index: int) -> Iterator[Detail]:
    tokens = story.tokens[index]
    named = {
        position
        for mention in story.cast.mentions[index]
        if mention.is_name
        for position in range(mention.first, mention.last)
    }
    for match in _QUANTITY.finditer(story.sentences[index].text):
        inside = [n for n, token in enumerate(tokens) if token.start < match.end() and token.end > match.start()]
        if inside and (match[0].lower() != "one" or _counts_something(tokens, inside[0])):
            slot = ORDINAL if match["rank"] else NUMBER
            yield Detail(index, *match.span(), inside[0], inside[-1] + 1, slot, _amount(match[0].lower()))
    for position, token in enumerate(tokens):
        listed = list(_listed(token))
        is_name = position in named and token.text[0].isupper() and not _is_title(token, position + 1 in named)
        if is_name and not any(slot in ("make", "breed", "faith") for _, _, (slot, _) in listed):
            yield Detail(index, token.start, token.end, position, position + 1, NAME, token.text)
        else:
            yield from (Detail(index, start, end, position, position + 1, *filler) for start, end, filler in listed)


def _is_title(token: Token, precedes_name: bool) -> bool:
    is_role = any(slot in ("rank", "kin", "job") for slot, _ in _fillers().get(token.text.lower(), ()))
    return token.text.lower().rstrip(".") in TITLES or (is_role and precedes_name) or len(token.text) < 2


def _counts_something(tokens: Sequence[Token], position: int) -> bool:
    """Most often, "one" is a pronoun."""
    is_pronoun = position > 0 and tokens[position - 1].lemma in ("no", "the", "any", "some", "every", "that", "this")
    return not is_pronoun and position + 1 < len(tokens) and tokens[position + 1].tag in ("NN", "JJ")


def _listed(token: Token) -> Iterator[tuple[int, int, tuple[str, str]]]:
    fillers, word = _fillers(), token.text.lower()
    if "-" in word and word not in fillers:
        for part in re.finditer(r"[^-]+", word):
            for filler in fillers.get(part[0], ()):
                if filler[0] in ("colour", "side", "material", "compass", "build"):
                    yield token.start + part.start(), token.start + part.end(), filler
        return
    is_verb = token.tag[:2] in ("VB", "MD")
    forms = [word] if is_verb else [word, token.lemma, word.removesuffix("s")]
    for slot, value in next((fillers[form] for form in forms if form in fillers), []):
        if slot in CAPITALISED_SLOTS and (not token.text[0].isupper() or token.tag == "MD"):
            continue
        if not (is_verb and slot in _ONLY_NOUNS):
            yield token.start, token.end, (slot, value)


def _amount(words: str) -> str:
    if words[0].isdigit() and " " not in words:
        return words.replace(",", "").rstrip("stndrh")
    total, part = 0.0, 0.0
    for word in re.split("[- ]", words):
        if word in _SCALES:
            part = (part or 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, part = total + part, 0
        elif word[0].isdigit():
            part += float(word)
        else:
            part += {"twice": 2, "thrice": 3}.get(word) or _RANKS.get(word) or spelled_value(word)
    return f"{total + part:.15g}"


@cache
def _word_lists() -> dict[str, dict[str, str]]:
    lists = tomllib.loads(files(__package__).joinpath("details.toml").read_text("utf-8"))
    lists["object"]["make"] = " ".join(sorted(MAKES))
    return lists


@cache
def _fillers() -> dict[str, list[tuple[str, str]]]:
    """For each listed word, its slots and its value in each."""
    fillers: dict[str, list[tuple[str, str]]] = {}
    for slots in _word_lists().values():
        for slot, words in slots.items():
            for synonyms in (group.split("/") for group in words.split()):
                for word in synonyms:
                    fillers.setdefault(word, []).append((slot, synonyms[0]))
    return fillers
