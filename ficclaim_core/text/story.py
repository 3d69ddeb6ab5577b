"""A story, analysed once and passed on to whatever reads it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self, overload

from ficclaim_core.text.cast import Cast, find_cast, quoted_tokens
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.tagging import Token, tag_sentence


class Story(Sequence[Sentence]):
    """A sequence of sentences that also knows their words, cast and speakers. Each is worked out on first use.

    Args:
        sentences: The sentences of a file, or of a book's files, in reading order.
    """

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.sentences = list(sentences)

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> Self:
        """`sentences` itself if it is a story already, so that its analysis is not repeated."""
        return sentences if isinstance(sentences, cls) else cls(sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        return self.sentences[index]

    @cached_property
    def tokens(self) -> list[list[Token]]:
        """The words of each sentence, with offsets into its `text`."""
        return [tag_sentence(sentence.text) for sentence in self.sentences]

    @cached_property
    def spoken(self) -> list[list[bool]]:
        """For each token, whether a character says it."""
        quoted = quoted_tokens(self.tokens, [sentence.paragraph for sentence in self.sentences])
        return [[True] * len(flags) if one.speaker else flags for one, flags in zip(self, quoted, strict=True)]

    @cached_property
    def cast(self) -> Cast:
        """Who and what is named, and who each sentence is about."""
        return find_cast(self.tokens, [sentence.paragraph for sentence in self.sentences])

    @cached_property
    def speakers(self) -> list[str | None]:
        """For each sentence, the entity that speaks its quoted words, or None."""
        return [sentence.speaker.title() if sentence.speaker else None for sentence in self.sentences]
