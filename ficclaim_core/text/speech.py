"""Which words a character says, whether double quotes, single quotes or a dash set them off."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ficclaim_core.text.lexicon import SPEECH_VERBS, words
from ficclaim_core.text.tagging import Token

_DOUBLE, _SINGLE, _DASHES = frozenset('"“”«»'), frozenset("'‘’"), frozenset("—―–")
QUOTATION_MARKS = _DOUBLE | _SINGLE
_ENDS_SPEECH = frozenset(",.!?;:…-") | _DASHES
_BEFORE_OPENING = frozenset("([:*_") | _DASHES
# An apostrophe before one of these stands for dropped letters.
_CLIPPED = words("em tis twas twere twill twould cause til till bout round n im er ere ave ad ow course kay scuse")
# Quotation marks around so few words, in the middle of a sentence, mark a name or a turn of phrase.
_LONGEST_QUOTED_PHRASE = 6


def find_speech(tokens: Sequence[Sequence[Token]], paragraphs: Sequence[int]) -> list[list[bool]]:
    """For each token of each sentence, whether it is spoken. The opening mark is, and the closing one is not."""
    spoken = []
    for _, group in groupby(range(len(tokens)), key=paragraphs.__getitem__):
        sentences = [tokens[index] for index in group]
        paragraph = _Paragraph(sentences)
        flags = [False] * len(paragraph.tokens)
        for first, last in paragraph.speeches():
            flags[first:last] = [True] * (last - first)
        first = 0
        for sentence in sentences:
            spoken.append(flags[first : first + len(sentence)])
            first += len(sentence)
    return spoken


class _Paragraph:
    def __init__(self, sentences: Sequence[Sequence[Token]]) -> None:
        self.tokens = [token for sentence in sentences for token in sentence]

    def speeches(self) -> Iterator[tuple[int, int]]:
        if len(self.tokens) > 1 and self.tokens[0].text in _DASHES and self.tokens[1].text[0].isupper():
            yield from self._after_dash()
            return
        marks = [place for place, token in enumerate(self.tokens) if token.text in QUOTATION_MARKS]
        closed = -1
        for number, first in enumerate(marks):
            if first > closed and self._opens(first):
                last = self._closing(first, (marks[later] for later in range(number + 1, len(marks))))
                if last is not None:
                    closed = last
                    if not self._is_phrase(first, last):
                        yield first, last

    def _touches_next(self, place: int) -> bool:
        return 0 <= place < len(self.tokens) - 1 and self.tokens[place].end == self.tokens[place + 1].start

    def _opens(self, place: int) -> bool:
        text = self.tokens[place].text
        if text in "“«”»’" or place + 1 == len(self.tokens):
            return text in "“«"
        if self._touches_next(place - 1):
            follows_mark = self.tokens[place - 1].text in _BEFORE_OPENING or text in _DOUBLE
            return follows_mark and self._touches_next(place) and self.tokens[place + 1].text[0].isalpha()
        following = self.tokens[place + 1].text
        is_clipped = following in _CLIPPED or following.lower() in ("tis", "twas") or following[0].isdigit()
        return text in _DOUBLE or (self._touches_next(place) and not is_clipped)

    def _closing(self, first: int, marks: Iterator[int]) -> int | None:
        """Where the quotation ends. Speech that runs on into the next paragraph ends with this one."""
        is_double, after_word = self.tokens[first].text in _DOUBLE, None
        for place in marks:
            if (self.tokens[place].text in _DOUBLE) != is_double:
                continue
            if not self._touches_next(place - 1) and self._opens(place):
                if is_double and not self._touches_next(place):
                    return place
                return place - 1 if is_double else after_word or self._unclosed(first, place - 1)
            if is_double or self.tokens[place - 1].text in _ENDS_SPEECH | _DOUBLE:
                return place
            # The apostrophe of "the boys' boat" closes a quotation only if no other mark does.
            if after_word is None and self._touches_next(place - 1) and self.tokens[place].text != "‘":
                is_inside_word = self._touches_next(place) and self.tokens[place + 1].text.isalnum()
                after_word = None if is_inside_word else place
        return len(self.tokens) if is_double else after_word or self._unclosed(first, len(self.tokens))

    def _unclosed(self, first: int, last: int) -> int | None:
        is_introduced = first == 0 or self.tokens[first - 1].text in _ENDS_SPEECH
        return last if is_introduced and self.tokens[first + 1].text[0].isupper() else None

    def _is_phrase(self, first: int, last: int) -> bool:
        if first == 0 or last - first - 1 > _LONGEST_QUOTED_PHRASE or last == len(self.tokens):
            return False
        before = self.tokens[first - 1]
        return before.text.isalpha() and before.lemma not in SPEECH_VERBS

    def _after_dash(self) -> Iterator[tuple[int, int]]:
        """A dash has no closing mark, so the speech pauses from "said Tom" to the end of that sentence."""
        first: int | None = 0
        for place, token in enumerate(self.tokens):
            if first is None:
                first = place + 1 if token.text in ".!?" or token.text in _DASHES else None
            elif place > first and token.text in _ENDS_SPEECH - {"."} and self._is_tag(place + 1):
                yield first, place + 1
                first = None
        if first is not None:
            yield first, len(self.tokens)

    def _is_tag(self, place: int) -> bool:
        for token in self.tokens[place : place + 4]:
            if token.lemma in SPEECH_VERBS and token.tag in ("VBD", "VBZ", "VBN"):
                return True
            if token.tag not in ("NNP", "NN", "DT", "PRP", "PRP$") or token.lemma == "you":
                break
        return False
