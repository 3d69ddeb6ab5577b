"""A story, analysed once and passed on to whatever reads it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import PurePath
from typing import Self, overload

from ficclaim_core.text.cast import Cast, Identities
from ficclaim_core.text.cast.analysis import find_cast
from ficclaim_core.text.details import Detail, find_details
from ficclaim_core.text.document import Sentence, Span
from ficclaim_core.text.facts import Outline, StoryFact, find_facts
from ficclaim_core.text.speech import find_speech
from ficclaim_core.text.tagging import Token, tag_sentence

_DOUBLE_QUOTE = re.compile('["“”]')
_LEFT_OPEN = re.compile(r'(?:“|(?<!\S)")[^"“”]+$')


class Story(Sequence[Sentence]):
    """A sequence of sentences that also knows their words, cast and speakers. Each is worked out on first use.

    Args:
        sentences: The sentences of a file, or of a book's files, in reading order.
        identities: Names that the writer has merged or split.
    """

    def __init__(self, sentences: Iterable[Sentence], identities: Identities | None = None) -> None:
        self.sentences = list(sentences)
        self.identities = identities or Identities()

    @classmethod
    def from_texts(cls, texts: Iterable[str], tag: Callable[[str], list[Token]] = tag_sentence) -> Self:
        """A story of bare sentences, as a dataset holds them. A paragraph ends wherever no quotation is open.

        Args:
            texts: The sentences. Each is read exactly as it stands.
            tag: Stands in for `tag_sentence`, for a caller that remembers the tokens of sentences.
        """
        sentences, paragraph, is_open = [], 0, False
        for text in texts:
            sentences.append(Sentence(Span(None, 0, len(text), text, 1, None), paragraph, unmarked=text))
            if _DOUBLE_QUOTE.search(text):
                is_open = bool(_LEFT_OPEN.search(text))
            paragraph += not is_open
        story = cls(sentences)
        story.tokens = [tag(sentence.text) for sentence in sentences]
        return story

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
        quoted = find_speech(self.tokens, [sentence.paragraph for sentence in self.sentences])
        return [[True] * len(flags) if one.speaker else flags for one, flags in zip(self, quoted, strict=True)]

    @cached_property
    def cast(self) -> Cast:
        """Who and what is named, and who each sentence is about."""
        return find_cast(self)

    @cached_property
    def details(self) -> list[Detail]:
        """The numbers, days, colours, names and other values that it gives, in reading order."""
        return find_details(self)

    @property
    def speakers(self) -> list[str | None]:
        """For each sentence, the entity that speaks its quoted words, or None."""
        return self.cast.speakers

    @property
    def narrators(self) -> list[str | None]:
        """For each sentence, who the narration's "I" is: a name, `NARRATOR`, or None in the third person."""
        return self.cast.narrators

    @cached_property
    def outlines(self) -> list[Outline]:
        """Each sentence in the form that patterns read."""
        tokens, spoken, mentions = self.tokens, self.spoken, self.cast.mentions
        return [Outline.of(n, sentence.text, tokens[n], spoken[n], mentions[n]) for n, sentence in enumerate(self)]

    @cached_property
    def facts(self) -> list[StoryFact]:
        """What is said of each person, place and thing, in reading order."""
        return find_facts(self)

    @cached_property
    def chapters(self) -> list[int]:
        """For each sentence, its chapter, counted from 0. Each heading and each file starts one."""
        runs = groupby(self.sentences, key=lambda sentence: (sentence.span.file, sentence.span.chapter))
        return [number for number, (_, run) in enumerate(runs) for _ in run]

    @cached_property
    def chapter_titles(self) -> list[str]:
        """For each chapter, its heading or else its file's name."""
        spans = dict(zip(self.chapters, (sentence.span for sentence in self.sentences), strict=True))
        return [span.chapter or PurePath(span.file or "").name for span in spans.values()]
