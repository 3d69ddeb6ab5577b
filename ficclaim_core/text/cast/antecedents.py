"""Who a pronoun or a description means.

A ranker weighs the earlier mentions, and each passes on its own odds. So doubt is carried along a chain of pronouns,
and one wrong guess does not harden into a certainty.
"""

from collections import defaultdict
from collections.abc import Sequence

from ficclaim_core.text.cast.memory import Character, Memory, step
from ficclaim_core.text.cast.profiles import stated_noun
from ficclaim_core.text.cast.ranker import Features, Rankers
from ficclaim_core.text.cast.references import FIRST, NAME, OWNER, SUBJECT, THIRD, Reference
from ficclaim_core.text.cast.turns import Passage
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN
from ficclaim_core.text.lexicon import KIN, words
from ficclaim_core.text.tagging import Token

_CANDIDATES = 10
LEAST_FOR_PRONOUN, _LEAST_FOR_DESCRIPTION = 0.2, 0.6
_RELATIONS = frozenset(KIN) | {noun for noun, kind in KIND_OF_NOUN.items() if kind == "animal"}
_ONLY_ONE = words("mother mom mum mam father dad wife husband")


def relative_label(owner: Reference | None, one: Reference) -> str | None:
    """`Mara's mother` for "her mother"."""
    if owner and owner.entity and owner.role == OWNER and one.determiner == "owned" and one.word in _RELATIONS:
        return f"{owner.entity}'s {one.word}"
    return None


class Antecedents:
    def __init__(
        self,
        sentences: Sequence[Sequence[Token]],
        paragraphs: Sequence[int],
        narrators: Sequence[str | None],
        memory: Memory,
        rankers: Rankers,
    ) -> None:
        self._sentences, self._paragraphs, self._narrators = sentences, paragraphs, narrators
        self._memory, self._characters, self._rankers = memory, memory.characters, rankers

    def pronoun(self, one: Reference, passage: Passage) -> None:
        opens = one is passage.references[0]
        shared = (
            "self" if one.word.endswith("self") else one.role,
            one.is_spoken,
            one is passage.tag,
            opens,
            min(one.first, 2),
        )
        self._rank("pronoun", one, passage, shared)
        if one.confidence < LEAST_FOR_PRONOUN:
            one.entity = None

    def description(self, one: Reference, passage: Passage, before: Reference | None, after: Reference | None) -> None:
        relative = relative_label(before, one)
        for name in (after, before):
            if (
                name
                and name.type == NAME
                and name.sentence == one.sentence
                and name.entity in self._characters
                and stated_noun(self._sentences[one.sentence], name) == one.word
            ):
                one.entity = name.entity
                if relative and one.word in _ONLY_ONE and before and before.confidence > _LEAST_FOR_DESCRIPTION:
                    self._characters[relative] = self._characters[name.entity]
                return
        if before and self._is_aside(before, one):
            one.entity, one.confidence, one.odds = before.entity, 0.9 * before.confidence, None
            return
        if one.determiner != "a" and not relative:
            self._rank(
                "description", one, passage, (one.determiner, one.role, one.is_spoken, one is passage.tag, one.word)
            )
            if one.entity and one.confidence >= _LEAST_FOR_DESCRIPTION:
                self._characters[one.entity].nouns.add(one.word)
                return
        label = relative or f"the {one.word}"
        if label not in self._characters or (one.determiner == "a" and not relative):
            kind = "animal" if KIND_OF_NOUN.get(one.word) == "animal" else "person"
            self._characters[label] = Character(label, kind, one.gender, one, nouns={one.word})
        character = self._characters[label]
        one.entity, one.confidence, one.odds = character.name, before.confidence if relative and before else 1.0, None
        if not character.is_named:
            character.anchor = one
            character.told_at += [one.moment] * (not one.is_spoken)

    def _is_aside(self, before: Reference, one: Reference) -> bool:
        """Whether `one` says more of `before`, as in "Ketterly, a silent woman" and "she was the cook"."""
        if before.sentence != one.sentence or before.entity not in self._characters:
            return False
        between = self._sentences[one.sentence][before.last : one.start]
        if one.determiner != "a":
            is_predicate = one.determiner == "the" and [token.lemma for token in between] == ["be"]
            return is_predicate and before.role == SUBJECT and one.role != OWNER
        is_plain = all(not token.tag.startswith("VB") or token.lemma == "be" for token in between)
        is_known = before.role != OWNER and before.determiner != "a" and one.word not in KIN and one.role != SUBJECT
        agrees = bool(one.gender) and self._characters[before.entity].may_be(one.gender)
        return bool(between) and between[-1].text == "," and is_plain and is_known and agrees and not one.is_spoken

    def _rank(self, task: str, one: Reference, passage: Passage, shared: Features) -> None:
        candidates = self._candidates(one)
        one.entity, one.confidence = None, 0.0
        if not candidates:
            return
        rows = [self._features(other, one, passage, rank) for rank, other in enumerate(candidates)]
        features = [(*shared, *row) for row in (*rows, ("none",) * len(rows[0]))]
        shares = self._rankers.rank(task, one.place, [*(other.place for other in candidates), None], features)
        odds: dict[str, float] = defaultdict(float)
        for other, share in zip(candidates, shares, strict=False):
            for name, chance in (other.odds or {str(other.entity): 1.0}).items():
                if share * chance > 0.005 and self._characters[name].may_be(one.gender):
                    odds[name] += share * chance
        if odds:
            one.odds, one.entity = odds, max(odds, key=odds.__getitem__)
            one.confidence = min(1.0, odds[one.entity])

    def _candidates(self, one: Reference) -> list[Reference]:
        """The latest mention of each sort, and a name of each leading character."""
        narrator = None if one.is_spoken else self._narrators[one.sentence]
        found: dict[tuple[object, ...], Reference] = {}
        for other in reversed(self._memory.mentions):
            agrees = other.gender == one.gender or not (other.gender and one.gender)
            if (
                agrees
                and other.entity
                and other.type != FIRST
                and other.entity != narrator
                and self._characters[str(other.entity)].may_be(one.gender)
            ):
                found.setdefault(
                    (other.gender if other.type == THIRD else other.entity, other.role, other.is_spoken), other
                )
                if len(found) == _CANDIDATES:
                    break
        named = {other.entity for other in found.values() if other.type == NAME} | {narrator}
        leads = [
            lead.anchor for lead in self._memory.leads(one.moment) if lead.name not in named and lead.may_be(one.gender)
        ]
        return [*found.values(), *leads]

    def _features(self, other: Reference, one: Reference, passage: Passage, rank: int) -> Features:
        character, between = self._characters[str(other.entity)], ""
        if other.sentence == one.sentence and other.last <= one.start:
            tags = [token.tag for token in self._sentences[one.sentence][other.last : one.start]]
            verbs = sum(tag.startswith("VB") for tag in tags)
            between = f"{min(verbs, 2)}{',' in tags or ':' in tags:d}{'CC' in tags:d}"
        is_pronoun, distance = other.type == THIRD, one.moment - other.moment
        paragraphs = min(abs(self._paragraphs[one.sentence] - self._paragraphs[other.sentence]), 3)
        turns = min(self._memory.turn - character.last_turn, 4) if passage.spoken else 0
        return (
            min(rank, 6),
            step(distance),
            paragraphs,
            f"{is_pronoun:d}{min(step(distance), 5)}{other.role}",
            other.role,
            other.role == one.role,
            other.type + other.determiner,
            f"{other.is_spoken:d}{one.is_spoken:d}{paragraphs}",
            other.start <= 1,
            between,
            f"{is_pronoun:d}{0 if is_pronoun else character.prominence(one.moment)}",
            is_pronoun or bool(character.gender),
            f"{turns}{one.is_spoken:d}",
            f"{other is passage.tag:d}{character.name in passage.vocatives:d}{one.is_spoken:d}",
            one.word in character.nouns,
        )
