"""What is checked as one world: a file, a folder of chapters, or a series of either."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ficclaim_core.text.cast import Identities
from ficclaim_core.text.document import Document, Sentence, Span
from ficclaim_core.text.story import Story
from plotcheck.findings import Finding


@dataclass(frozen=True)
class ManuscriptFile:
    """One file, as it was read."""

    document: Document
    word_file: bytes | None = None
    """Kept for the marked copy, since the writer may save the file again while the check runs."""
    resolved_ids: frozenset[str] = frozenset()
    """The findings whose comments the writer resolved in Word."""


@dataclass(frozen=True)
class Manuscript:
    name: str
    title: str
    sources: tuple[ManuscriptFile, ...]
    passed_over: tuple[tuple[Path, str], ...] = ()
    """A folder's files that are no part of the book, each with the reason."""
    identities: Identities = field(default_factory=Identities)
    """The names that the writer has merged or split."""

    @property
    def documents(self) -> list[Document]:
        return [source.document for source in self.sources]

    @property
    def resolved_ids(self) -> set[str]:
        return {name for source in self.sources for name in source.resolved_ids}

    @cached_property
    def sentences(self) -> Story:
        """The engine, the bible and the reports share this one analysis."""
        return Story(in_sequence(document.sentences for document in self.documents), self.identities)

    def characters_in(self, finding: Finding) -> list[str]:
        """Who the finding's quotes name, mean by a pronoun, or are spoken by."""
        names: list[str] = []
        cast = self.sentences.cast
        for span in (finding.passage, *finding.evidence):
            if (index := self._sentence_numbers.get(_start_of(span))) is not None:
                meant = [mention.entity for mention in cast.mentions[index] if mention.confidence >= 0.5]
                speaker = cast.speakers[index]
                names += [
                    name for name in (*meant, speaker) if name in cast.entities and cast.entities[name].is_character
                ]
                names += [speaker] if speaker and self.sentences[index].speaker else []
        return list(dict.fromkeys(names))

    @cached_property
    def _sentence_numbers(self) -> dict[tuple[str | None, int], int]:
        return {_start_of(sentence.span): index for index, sentence in enumerate(self.sentences)}


def distinct_sources(stories: Iterable[Manuscript]) -> list[ManuscriptFile]:
    """A file counts once, even if it was named both by itself and through its folder."""
    return list({source.document.file: source for story in stories for source in story.sources}.values())


def as_series(stories: list[Manuscript]) -> Manuscript:
    return Manuscript(
        " + ".join(story.name for story in stories),
        " + ".join(story.title for story in stories) if len(stories) <= 3 else f"{stories[0].title} and others",
        tuple(distinct_sources(stories)),
        tuple(entry for story in stories for entry in story.passed_over),
        Identities.joined(story.identities for story in stories),
    )


def in_sequence(parts: Iterable[Sequence[Sentence]]) -> Story:
    """The sentences of several files as one run, in which no two paragraphs or scenes share a number.

    It keeps the `identities` of the parts that are stories.
    """
    parts = list(parts)
    if len(parts) == 1:
        return Story.of(parts[0])
    joined: list[Sentence] = []
    for sentences in parts:
        if joined:
            paragraph, scene = joined[-1].paragraph + 1, joined[-1].scene + 1
            sentences = [
                replace(one, paragraph=paragraph + one.paragraph, scene=scene + one.scene) for one in sentences
            ]
        joined += sentences
    return Story(joined, Identities.joined(part.identities for part in parts if isinstance(part, Story)))


def _start_of(span: Span) -> tuple[str | None, int]:
    return span.file, span.start
