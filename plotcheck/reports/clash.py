"""Which words of two quotes clash. Engines give only whole sentences, so this is a guess to guide the eye."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from ficclaim_core.text.lexicon import ANY_DIGIT, ANY_TEN, COLOURS, KIN, MATERIALS, MONTHS, NEGATIVES, UNITS, WEEKDAYS
from ficclaim_core.text.sentences import Bounds
from plotcheck.findings import Finding

_TWO_DIGITS = rf"(?:{ANY_TEN})-(?:{ANY_DIGIT})\b"
_WORD = re.compile(rf"(?i:{_TWO_DIGITS})|[^\W_]+(?:['’]t\b)?")
_FULL_NAME = re.compile(r"\b[A-Z]\w+(?: [A-Z]\w+)+")
_MOST_WORDS = 4
_SMALL_WORDS = frozenset(
    "a an the and but or so as if of in on at to by for from with into that this these those it its i me my we us our "
    "you your he him his she her they them their is are was were be been has have had do does did s d ll said says "
    "who which what when where while then than there here earlier later now would could will".split()
)
# Words of one family exclude each other. The kinds are those for which the family is worth trying.
_FAMILIES = {
    "appearance object place other": (
        " ".join([*sorted(COLOURS), "dark fair bald"]),
        "left right",
        "north south east west",
        " ".join([*sorted(MATERIALS), "wood"]),
    ),
    "time number event other": (
        " ".join(WEEKDAYS),
        " ".join(MONTHS),
        "spring summer autumn winter",
        "dawn morning noon afternoon dusk evening night midnight",
    ),
    "kinship name other": (" ".join([*KIN, "widower child orphan elder eldest older oldest younger youngest only"]),),
}
_NUMBER = re.compile(
    rf"\d+\w*|{_TWO_DIGITS}|{'|'.join(UNITS)}|{ANY_TEN}|hundred|thousand|dozen|first|second|third|(?:four|fif|six)th"
)


class ClashingWords(NamedTuple):
    """Offsets into the passage's quote, and into the quote of each piece of evidence and each further place."""

    passage: list[Bounds]
    evidence: list[list[Bounds]]
    places: list[list[Bounds]]


def find_clash(finding: Finding) -> ClashingWords:
    quote = finding.passage.quote
    pairs = [_clashing_words(finding, span.quote) for span in finding.evidence]
    ours = pairs[0][0] if pairs else _clashing_words(finding, "")[0]
    evidence = [_places(span.quote, theirs) for span, (_, theirs) in zip(finding.evidence, pairs, strict=True)]
    return ClashingWords(_places(quote, ours), evidence, [_places(span.quote, ours) for span in finding.places])


def marked_pieces(text: str, marks: list[Bounds]) -> list[tuple[str, bool]]:
    """All of `text` in pieces, each with whether it is marked."""
    pieces, done = [], 0
    for start, end in marks:
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    return [piece for piece in (*pieces, (text[done:], False)) if piece[0]]


def changed_words(before: str, after: str) -> list[Bounds]:
    """Where `after` has words that `before` lacks."""
    return _places(after, set(_words(after)) - set(_words(before)))


def shared_words(text: str, other: str) -> list[Bounds]:
    """Where `text` has the words of `other`, but for the small ones."""
    return _places(text, set(_words(other)) - _SMALL_WORDS)


def _clashing_words(finding: Finding, evidence: str) -> tuple[set[str], set[str]]:
    """For each quote, the first guess that picks a few of the words that the other quote lacks."""
    ours, theirs = _words(finding.passage.quote), _words(evidence)
    only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
    found: list[set[str]] = [set(), set()]
    for guess in _guesses(finding, evidence):
        for side, words in enumerate((guess & only_ours, guess & only_theirs)):
            if not found[side] and len(words - _SMALL_WORDS) <= _MOST_WORDS:
                found[side] = words - _SMALL_WORDS
    return found[0], found[1]


def _guesses(finding: Finding, evidence: str) -> Iterator[set[str]]:
    """Sets of words that may hold the clash, the most trustworthy first."""
    ours, theirs = _words(finding.passage.quote), _words(evidence)
    if finding.suggestion:
        yield set(ours) ^ set(_words(finding.suggestion))
    differing = set(ours) ^ set(theirs)
    for family in _families(finding, evidence, differing):
        if family & differing & set(ours) and family & differing & set(theirs):
            yield family
    yield set(_words(" ".join(re.findall(r'["“‘]([^"”’]{1,40})["”’]', finding.explanation))))
    yield _swapped_words(ours, theirs)
    yield set(_words(finding.explanation))
    yield {word for word in differing if word in NEGATIVES or word.endswith("n't")}
    yield differing


def _families(finding: Finding, evidence: str, words: set[str]) -> Iterator[set[str]]:
    if finding.kind == "name":
        quotes = (finding.passage.quote, evidence)
        # Callum Farrow and Callum Ferris, whatever else has a capital.
        ours, theirs = ([set(_words(name)) for name in _FULL_NAME.findall(quote)] for quote in quotes)
        yield {word for one in ours for other in theirs if one & other for word in one ^ other}
        yield {word.casefold() for word in _WORD.findall(" ".join(quotes)) if word.istitle()}
    for kinds, families in _FAMILIES.items():
        if finding.kind in kinds.split():
            yield from (set(family.split()) for family in families)
    if finding.kind in ("number", "time", "other"):
        yield {word for word in words if _NUMBER.fullmatch(word)}


def _swapped_words(ours: list[str], theirs: list[str]) -> set[str]:
    """Words that stand in each other's place, where the two sentences run alike."""
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    swaps = (ours[a:b] + theirs[c:d] for tag, a, b, c, d in matcher.get_opcodes() if tag == "replace")
    return {word for swap in swaps if len(swap) <= _MOST_WORDS for word in swap} if matcher.ratio() > 0.3 else set()


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]


def _folded(word: str) -> str:
    return word.casefold().replace("’", "'")


def _places(text: str, words: set[str]) -> list[Bounds]:
    """Where `words` stand in `text`. Neighbours make one phrase."""
    places: list[Bounds] = []
    for match in _WORD.finditer(text):
        if _folded(match[0]) in words:
            joins = places and text[places[-1][1] : match.start()] in (" ", "-")
            places.append((places.pop()[0] if joins else match.start(), match.end()))
    return places
