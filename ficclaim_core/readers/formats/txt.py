"""Plain text. Offsets refer to the decoded file."""

from ficclaim_core.readers.draft import Draft, blocks_between
from ficclaim_core.readers.limits import check_length, count_words
from ficclaim_core.storage.files import decode_text


def decode_within_limits(data: bytes, name: str) -> str:
    text = decode_text(data, name)
    check_length(name, count_words(text), len(text))
    return text


def plain_draft(text: str) -> Draft:
    return Draft(text, blocks_between(text, 0, len(text)))


def read_txt(data: bytes, name: str) -> Draft:
    return plain_draft(decode_within_limits(data, name))
