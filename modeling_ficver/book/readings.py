"""Passages as the adapters read them: with who is meant, who speaks, and a little of what came before."""

from collections.abc import Iterable

from ficclaim_core.text.cast import NARRATOR
from ficclaim_core.text.details import NAME, Detail
from ficclaim_core.text.story import Story

# A sentence this short says little alone, so it comes with the end of the one before it.
SHORT_SENTENCE_WORDS = 9
CONTEXT_WORDS = 8
# A value's owner is often named a sentence or two before it.
WORDS_BEFORE_DETAIL, WORDS_AFTER_DETAIL = 21, 11
# This many sentences on, "he" and "the door" are seldom the same ones, and the weather has had time to change.
FAR_APART = 120
SAME_SCENE = 12
SURE_ENOUGH = 0.5


def sentences_read(story: Story, index: int) -> list[int]:
    """Those of which a sentence's reading shows any words."""
    return [index - 1, index] if index and len(story[index].text.split()) <= SHORT_SENTENCE_WORDS else [index]


def sentence_reading(story: Story, index: int) -> str:
    """`(We met Mrs. Finch at the gate.) She [Mrs. Finch] limped.`"""
    text = _as_speech(story, index, _with_notes(story, index, []), 0)
    if len(sentences_read(story, index)) > 1:
        text = f"({' '.join(story[index - 1].text.split()[-CONTEXT_WORDS:])}) {text}"
    return text


def sentence_pair(story: Story, earlier: int, later: int) -> tuple[str, str]:
    gap = "Much later: " * (later - earlier >= FAR_APART)
    return sentence_reading(story, earlier), gap + sentence_reading(story, later)


def detail_reading(story: Story, detail: Detail) -> str:
    """`("Who found it?" I asked.) Celia: "He's [Owen] only {twenty-six}."`"""
    index = detail.sentence
    before, _, after = _with_notes(story, index, [(detail.start, "\0{"), (detail.end, "}")]).partition("\0")
    count, following = len(before.split()), after.split(" ")
    if count > WORDS_BEFORE_DETAIL:
        before = "..." + before.split(" ", count - WORDS_BEFORE_DETAIL)[-1]
    text = _as_speech(story, index, before + " ".join(following[: 1 + WORDS_AFTER_DETAIL]), detail.first)
    earlier = " ".join(sentence.text for sentence in story[max(0, index - 3) : index]).split()
    room = WORDS_BEFORE_DETAIL - count - min(len(following), WORDS_AFTER_DETAIL) // 2
    return f"({' '.join(earlier[-room:])}) {text}" if earlier and room > 3 else text


def detail_pair(story: Story, earlier: Detail, later: Detail) -> tuple[str, str]:
    gap = "Just after: " * (later.sentence - earlier.sentence <= SAME_SCENE)
    return detail_reading(story, earlier), gap + detail_reading(story, later)


def first_use_pairs(story: Story, rivals: Iterable[Iterable[Detail]]) -> list[tuple[str, str]]:
    """For each two names, where they first stand. A second person is introduced there, and a slip is not."""
    first = {detail.value: detail for detail in reversed(story.details) if detail.slot == NAME}
    return [detail_pair(story, *sorted(first[name.value] for name in names)) for names in rivals]


def _with_notes(story: Story, index: int, notes: list[tuple[int, str]]) -> str:
    text, known = story[index].text, {NARRATOR, story.narrators[index], story.speakers[index]}
    for mention in story.cast.mentions[index]:
        if mention.is_pronoun and mention.entity not in known and mention.confidence >= SURE_ENOUGH:
            notes = [*notes, (story.tokens[index][mention.last - 1].end, f" [{mention.entity}]")]
        known.add(mention.entity)
    for position, note in sorted(notes, reverse=True):
        text = text[:position] + note + text[position:]
    return text


def _as_speech(story: Story, index: int, text: str, position: int) -> str:
    """`text` with its speaker, if the token at `position` is spoken."""
    if not story.tokens[index] or not story.spoken[index][position]:
        return text
    if story.spoken[index][0] and text[0] not in "\"'":
        text = '"' + text
    speaker = story.speakers[index]
    return f"{'Me' if speaker == NARRATOR else speaker}: {text}" if speaker else text
