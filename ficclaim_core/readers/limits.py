"""How much a reader takes on. Beyond these limits it refuses before the slow work starts."""

from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_bytes

MOST_WORDS = 5_000_000
MOST_CHARACTERS = 50_000_000
LARGEST_FILE = 500_000_000
LARGEST_UNPACKED = 200_000_000
DEEPEST_NESTING = 256
DEEPEST_HTML = 2_048
"""The parser's own limit. Tags that are never closed nest, though the page is an ordinary one."""
MOST_PAGES = 25_000

_CHUNK = 1_000_000


def count_words(text: str) -> int:
    """`len(text.split())`, without holding every word at once."""
    starts = range(0, len(text), _CHUNK)
    cut_in_two = sum(len(text[start - 1 : start + 1].strip()) == 2 for start in starts[1:])
    return sum(len(text[start : start + _CHUNK].split()) for start in starts) - cut_in_two


def too_much(name: str, limit: int, unit: str) -> FicClaimError:
    return FicClaimError(f"{name}: more than the limit of {limit:,} {unit}. Split it into smaller files.")


def too_deep(name: str, limit: int = DEEPEST_NESTING) -> FicClaimError:
    return FicClaimError(
        f"{name}: its markup is nested deeper than the limit of {limit:,} levels. Save it as plain text."
    )


def check_file_size(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise too_much(name, LARGEST_FILE // 1_000_000, "MB")


def read_within_limit(path: Path) -> bytes:
    if path.is_file():
        check_file_size(str(path), path.stat().st_size)
    return read_bytes(path)


def checked_text(name: str, text: str) -> str:
    check_length(name, count_words(text), len(text))
    return text


def check_length(name: str, words: int, characters: int) -> None:
    if words > MOST_WORDS:
        raise too_much(name, MOST_WORDS, "words")
    if characters > MOST_CHARACTERS:
        raise too_much(name, MOST_CHARACTERS, "characters")
