"""What is checked as one world: a file, a folder of chapters, or a series of either."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from ficclaim_core.document import Document, Sentence


@dataclass(frozen=True)
class Story:
    name: str
    documents: tuple[Document, ...]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return in_sequence(document.sentences for document in self.documents)


def in_sequence(parts: Iterable[list[Sentence]]) -> list[Sentence]:
    """The sentences of several files as one run, in which no two paragraphs share a number."""
    joined: list[Sentence] = []
    for sentences in parts:
        first = joined[-1].paragraph + 1 if joined else 0
        joined += [replace(one, paragraph=first + one.paragraph) for one in sentences] if first else sentences
    return joined
