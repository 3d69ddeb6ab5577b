"""Who "I" is in each chapter: someone whom others address, and whom the narration never names."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ficclaim_core.text.cast.entities import NARRATOR, Entity
from ficclaim_core.text.cast.references import FIRST, NAME, OWNER, SUBJECT, THIRD, Reference
from ficclaim_core.text.cast.turns import Passage
from ficclaim_core.text.lexicon import KIN
from ficclaim_core.text.tagging import Token

# A chapter in the third person has a few thoughts and letters with "I" in them too.
_LEAST_SHARE_OF_I = 0.12
_INTRODUCTIONS = (["my", "name", "be"], ["call", "me"])


def find_narrators(
    sentences: Sequence[Sequence[Token]],
    passages: Sequence[Passage],
    chapters: Sequence[int],
    titles: Sequence[str],
    entities: dict[str, Entity],
) -> list[str | None]:
    """For each chapter: a name, `NARRATOR` if the story gives none, or None if it is told in the third person."""
    persons: dict[int, Counter[str]] = defaultdict(Counter)
    told: dict[int, Counter[str | None]] = defaultdict(Counter)
    addressed: dict[int, Counter[str]] = defaultdict(Counter)
    for number, passage in enumerate(passages):
        chapter = chapters[passage.sentences[0]]
        for one in passage.references:
            if (
                one.entity
                and one.type == NAME
                and (not one.is_spoken or passage.is_narrators)
                and _is_introduction(sentences, one)
            ):
                addressed[chapter][one.entity] += 5
            elif not one.is_spoken and one.role in (SUBJECT, OWNER):
                persons[chapter][one.type] += 1
                told[chapter][one.entity] += 1
        is_answered = any(other.is_narrators for other in passages[max(0, number - 1) : number + 2])
        for name in passage.vocatives:
            addressed[chapter][name] += -3 if passage.is_narrators else 2 if is_answered else 1
    first_person = [
        chapter
        for chapter, counts in persons.items()
        if counts[FIRST] > _LEAST_SHARE_OF_I * (counts[FIRST] + counts[THIRD] + counts[NAME])
    ]
    votes: Counter[str] = Counter()
    for chapter in first_person:
        for name, count in addressed[chapter].items():
            if entities[name].kind == "person" and name.lower() not in KIN:
                votes[name] += count if told[chapter][name] <= 1 else 0
    for name in votes:
        # Someone who is told of now and then is a minor character, unless another narrator does the telling.
        votes[name] -= 2 * sum(told[chapter][name] == 1 for chapter in first_person)
    by_form = {
        form.casefold(): name for name, entity in entities.items() if entity.kind == "person" for form in entity.forms
    }
    often_told = {name for name in votes if sum(told[other][name] for other in first_person) > votes[name]}
    narrators: list[str | None] = [None] * len(titles)
    for chapter in first_person:
        heading = by_form.get(titles[chapter].replace(".", ":").rpartition(":")[2].strip().casefold())
        ranked = [
            name
            for name, count in votes.most_common(5)
            if count > 1 and (name not in often_told or addressed[chapter][name] > 2)
        ]
        able = (name for name in [heading, *ranked] if name and told[chapter][name] <= (name not in often_told))
        narrators[chapter] = next(able, NARRATOR)
    return narrators


def _is_introduction(sentences: Sequence[Sequence[Token]], name: Reference) -> bool:
    before = [token.lemma for token in sentences[name.sentence][max(0, name.first - 3) : name.first]]
    return any(before[-len(words) :] == words for words in _INTRODUCTIONS)
