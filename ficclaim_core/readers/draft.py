"""What a format's reader hands on: the text, its blocks, and what the format itself says about them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ficclaim_core.readers.limits import check_length, count_words
from ficclaim_core.text.document import LeftOut
from ficclaim_core.text.sentences import Bounds, split_paragraphs
from ficclaim_core.text.wording import Markup

# Reasons that several formats share.
COMMENTS = "comments"
CONTENTS = "table of contents"
DELETIONS = "tracked deletions"
FOOTNOTES = "footnotes"
FRONT_MATTER = "front matter"
BACK_MATTER = "back matter"
HIDDEN = "hidden text"
PROPERTIES = "tags and queries"
RUNNING_HEADS = "running heads"


@dataclass(slots=True)
class Block:
    start: int
    end: int
    heading: bool = False
    left_out: str | None = None
    speaker: str | None = None
    may_be_heading: bool = False
    """It names its chapter, and is checked too, since it could be a dateline or a line of the story."""
    is_label: bool = False
    """A heading that the program shows and the author did not write as text, so that it is never checked."""
    ends_cell: bool = False
    """It is the last paragraph of a table's cell, where a bare number or a title heads nothing."""


@dataclass
class Draft:
    text: str
    blocks: list[Block]
    omitted: list[LeftOut] = field(default_factory=list)
    """What the file holds and `text` does not."""
    markup: list[Markup] = field(default_factory=list)
    page_starts: list[int] = field(default_factory=list)
    guess_headings: bool = True
    italics: list[Bounds] = field(default_factory=list)


def some_of(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def blocks_between(text: str, start: int, end: int) -> list[Block]:
    return [Block(start + begin, start + stop) for begin, stop in split_paragraphs(text[start:end])]


class DraftWriter:
    """Builds the extracted text of a format that is not plain text. A blank line ends each paragraph."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.length = 0
        self._words = 0
        self._paragraphs: list[str] = []
        self._open: list[str] = []
        self._blocks: list[Block] = []
        self._omitted: Counter[str] = Counter()
        self._named: list[LeftOut] = []
        self._italics: list[Bounds] = []

    @property
    def is_between_paragraphs(self) -> bool:
        return not self._open

    def add(self, text: str, italic: bool = False) -> None:
        if text and italic:
            runs_on = self._italics and self._italics[-1][1] == self.length
            self._italics.append((self._italics.pop()[0] if runs_on else self.length, self.length + len(text)))
        if text:
            self._open.append(text)
            self.length += len(text)

    def add_flowing(self, text: str, italic: bool = False) -> None:
        """Adds text from markup in which any run of white space is one space."""
        text = re.sub(r"[ \t\r\n\f]+", " ", text)
        self.add(text if self._open and self._open[-1][-1] not in " \n" else text.lstrip(" "), italic)

    def omit(self, reason: str, text: str) -> None:
        self.omit_words(reason, count_words(text))

    def omit_words(self, reason: str, words: int) -> None:
        self._omitted[reason] += words

    def omit_named(self, reason: str, names: Sequence[str]) -> None:
        """For what is left out unread, and so has no count of words."""
        if names:
            self._named.append(LeftOut(f"{reason} ({some_of(names)})", 0))

    def end_paragraph(self, *, heading: bool = False, left_out: str | None = None) -> None:
        if not self._open:
            return
        text = "".join(self._open)
        start = self.length - len(text)
        self._words += count_words(text)
        check_length(self.name, self._words, self.length)
        bounds = split_paragraphs(text)
        if bounds and (heading or left_out):
            bounds = [(bounds[0][0], bounds[-1][1])]
        self._blocks += (Block(start + begin, start + stop, heading, left_out) for begin, stop in bounds)
        self._paragraphs.append(text)
        self._open = []
        self.length += 2

    def end_cell(self, start: int) -> None:
        """Ends the table cell that began when `length` was `start`."""
        self.end_paragraph()
        if self._blocks and self._blocks[-1].end > start:
            self._blocks[-1].ends_cell = True

    def label(self, title: str) -> None:
        self.end_paragraph()
        if title := title.strip():
            self.add(title)
            self.end_paragraph(heading=True)
            self._blocks[-1].is_label = True

    def scene_break(self) -> None:
        self.end_paragraph()
        self.add("* * *")
        self.end_paragraph()

    def finish(self) -> Draft:
        self.end_paragraph()
        omitted = [LeftOut(reason, words) for reason, words in self._omitted.items() if words]
        return Draft(
            "\n\n".join(self._paragraphs) + "\n", self._blocks, [*omitted, *self._named], italics=self._italics
        )
