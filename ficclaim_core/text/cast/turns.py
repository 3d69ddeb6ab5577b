"""A story cut into passages, in each of which at most one character speaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ficclaim_core.text.cast.references import FIRST, NAME, SECOND, SUBJECT, VOCATIVE, Reference
from ficclaim_core.text.lexicon import SPEECH_VERBS
from ficclaim_core.text.speech import QUOTATION_MARKS
from ficclaim_core.text.tagging import Token

# After so many sentences of narration, speech in the same paragraph may well be someone else's.
_LONGEST_PAUSE = 5
_PAUSE_BETWEEN_SCENES = 45


@dataclass
class Passage:
    paragraph: int
    scene: int
    moment: int
    sentences: list[int] = field(default_factory=list)
    spoken: list[int] = field(default_factory=list)
    """The sentences with speech in them."""
    references: list[Reference] = field(default_factory=list)
    tag: Reference | None = None
    """The "she" of "she said"."""
    runs_on: bool = False
    """Whether the speech has no closing mark, and so goes on in the next paragraph."""
    speaker: str | None = None
    addressee: str | None = None

    @cached_property
    def vocatives(self) -> list[str]:
        return list(
            dict.fromkeys(
                one.entity for one in self.references if one.role == VOCATIVE and one.type == NAME and one.entity
            )
        )

    @property
    def is_narrators(self) -> bool:
        return self.tag is not None and self.tag.type == FIRST


def find_passages(
    sentences: Sequence[Sequence[Token]],
    spoken: Sequence[Sequence[bool]],
    paragraphs: Sequence[int],
    scenes: Sequence[int],
    references: Sequence[Sequence[Reference]],
) -> list[Passage]:
    passages: list[Passage] = []
    for index, (tokens, flags) in enumerate(zip(sentences, spoken, strict=True)):
        has_speech = True in flags
        after_speech = index > 0 and paragraphs[index - 1] == paragraphs[index] and True in spoken[index - 1][-2:]
        tag = next(_tags(tokens, flags, references[index], after_speech), None) if has_speech or after_speech else None
        current = passages[-1] if passages and passages[-1].paragraph == paragraphs[index] else None
        if current and current.spoken and has_speech and not (flags[0] and tokens[0].text not in QUOTATION_MARKS):
            answers = after_speech and flags[0] and not spoken[index - 1][-1]
            if answers or (tag and current.tag) or index - current.spoken[-1] > _LONGEST_PAUSE:
                current = None
        moment = index + _PAUSE_BETWEEN_SCENES * scenes[index]
        if current is None:
            passages.append(current := Passage(paragraphs[index], scenes[index], moment))
        for one in references[index]:
            one.moment = moment
        current.sentences.append(index)
        current.references += references[index]
        current.tag = current.tag or tag
        if has_speech:
            current.spoken.append(index)
            current.runs_on = flags[-1] and sentences[current.spoken[0]][0].text in QUOTATION_MARKS
    return passages


def _tags(
    tokens: Sequence[Token], flags: Sequence[bool], references: Sequence[Reference], after_speech: bool
) -> Iterator[Reference]:
    subjects = [one for one in references if one.role == SUBJECT and not one.is_spoken and one.type != SECOND]
    for one in subjects:
        # An owner may stand before the subject, as in "said Tom's mother".
        lead = [place for place in range(max(0, one.start - 4), one.start) if flags[place]]
        speaks = any(token.lemma in SPEECH_VERBS for token in tokens[max(0, one.start - 2) : one.last + 2])
        follows_speech = lead and (speaks or (tokens[lead[-1]].text == "," and one.start - lead[-1] <= 2))
        stands_alone = after_speech and speaks and one.start <= 1 and True not in flags and len(tokens) < one.last + 6
        if follows_speech or stands_alone:
            yield one
    if True in flags and (opening := flags.index(True)) and tokens[opening - 1].text in ",:":
        verbs = [place for place in range(opening) if tokens[place].lemma in SPEECH_VERBS]
        yield from reversed([one for one in subjects if one.first < (verbs[-1] if verbs else opening)])
