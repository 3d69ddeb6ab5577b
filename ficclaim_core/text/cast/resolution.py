"""One pass through a story that settles who each pronoun and description means, and who speaks to whom."""

from collections.abc import Sequence

from ficclaim_core.text.cast.antecedents import LEAST_FOR_PRONOUN, Antecedents, relative_label
from ficclaim_core.text.cast.entities import NARRATOR, Entity
from ficclaim_core.text.cast.memory import Character, Memory
from ficclaim_core.text.cast.profiles import stated_noun
from ficclaim_core.text.cast.ranker import Rankers
from ficclaim_core.text.cast.references import DESCRIPTION, FIRST, NAME, SECOND, THIRD
from ficclaim_core.text.cast.speakers import Speakers
from ficclaim_core.text.cast.turns import Passage
from ficclaim_core.text.tagging import Token


def resolve(
    sentences: Sequence[Sequence[Token]],
    paragraphs: Sequence[int],
    passages: Sequence[Passage],
    entities: dict[str, Entity],
    narrators: Sequence[str | None],
    rankers: Rankers,
) -> None:
    """Fill in `entity` and `confidence` of each reference, `speaker` of each passage, and genders still unknown."""
    memory = Memory(entities, (one for passage in passages for one in passage.references))
    antecedents = Antecedents(sentences, paragraphs, narrators, memory, rankers)
    speakers, characters = Speakers(passages, narrators, memory, rankers), memory.characters
    for previous, passage in zip([None, *passages], passages, strict=False):
        if previous and previous.scene != passage.scene:
            memory.end_scene()
        found = passage.references
        for before, one, after in zip([None, *found], found, [*found[1:], None], strict=False):
            if one.type == THIRD:
                antecedents.pronoun(one, passage)
            elif one.type == DESCRIPTION:
                antecedents.description(one, passage, before, after)
            elif one.type == NAME and one.entity in characters:
                characters[one.entity].anchor = one
                characters[one.entity].nouns.update(filter(None, [stated_noun(sentences[one.sentence], one)]))
            # In a chapter told in the third person, "I" is somebody's thought or letter, and stays unresolved.
            elif one.type == FIRST and not one.is_spoken and (narrator := narrators[one.sentence]):
                one.entity = narrator
                characters.setdefault(narrator, Character(NARRATOR, "person", "", one)).anchor = one
            if one.entity in characters:
                memory.remember(one)
        if passage.spoken:
            _settle_i_and_you(passage, *speakers.attribute(passage, previous), characters)
    for name, entity in entities.items():
        if entity.is_character and not entity.gender and (votes := +characters[name].pronouns):
            gender, count = votes.most_common(1)[0]
            entity.gender = gender if count > 0.75 * votes.total() else None


def _settle_i_and_you(turn: Passage, of_speaker: float, of_addressee: float, characters: dict[str, Character]) -> None:
    for before, one in zip([None, *turn.references], turn.references, strict=False):
        if one.is_spoken and one.type == FIRST:
            one.entity, one.confidence = turn.speaker, of_speaker
        elif one.is_spoken and one.type == SECOND:
            one.entity, one.confidence = turn.addressee, of_addressee
        elif one.is_spoken and one.type == THIRD and one.odds:
            # People do not say "she" of themselves, or of whoever they are talking to.
            others = {name: chance for name, chance in one.odds.items() if name not in (turn.speaker, turn.addressee)}
            ruled_out = (sum(one.odds.values()) - sum(others.values())) * of_speaker
            one.odds = (
                {name: chance / (1.05 - min(1, ruled_out)) for name, chance in others.items()} if ruled_out else others
            )
            best = max(one.odds, key=one.odds.__getitem__, default=None)
            one.confidence = one.odds[best] if best else 0.0
            one.entity = best if one.confidence >= LEAST_FOR_PRONOUN else None
        elif before and before.type in (FIRST, SECOND) and one.is_spoken and (label := relative_label(before, one)):
            # "My sister" could not be told apart until the speaker was known.
            if one.entity in characters and characters[one.entity].is_named and one.confidence == 1:
                continue
            characters.setdefault(label, Character(label, "person", one.gender, one, nouns={one.word}))
            one.entity, one.confidence, one.odds = characters[label].name, before.confidence, None
