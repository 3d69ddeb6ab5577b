"""Shorthand for the readers' tests."""

from collections import Counter
from itertools import pairwise

from ficclaim_core.readers import document_from_bytes


def read(content, suffix=".txt"):
    document = document_from_bytes(content.encode() if isinstance(content, str) else content, f"story{suffix}")
    assert_accounts_for_everything(document)
    return document


def texts(document):
    return [sentence.text for sentence in document.sentences]


def left_out(document):
    words = Counter()
    for part in document.left_out:
        words[part.reason] += part.words
    return dict(words)


def assert_accounts_for_everything(document):
    """Sentences are ordered, disjoint and exact, and every other word is a heading, markup or listed as left out."""
    spans = [sentence.span for sentence in document.sentences]
    assert all(span.quote == document.text[span.start : span.end] == span.quote.strip() != "" for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))
    rest = list(document.text)
    parts = [*spans, *document.headings, *document.markup, *(p for p in document.left_out if p.start is not None)]
    for start, end in [*((part.start, part.end) for part in parts), *document.scene_breaks]:
        rest[start:end] = " " * (end - start)
    assert not "".join(rest).translate(dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))).split()
