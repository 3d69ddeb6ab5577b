"""What a reader remembers of the characters at some point of a story."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from ficclaim_core.text.cast.entities import Entity
from ficclaim_core.text.cast.names import parse_name
from ficclaim_core.text.cast.references import SUBJECT, THIRD, Reference

NEVER = 99
_STEPS = (-1, 0, 1, 2, 3, 5, 8, 15, 40)
# Who is prominent is judged over so many sentences to either side.
_NEIGHBOURHOOD = 45
# Nothing older is a candidate, which keeps the work linear.
_MENTIONS_REMEMBERED = 60


def step(distance: int) -> int:
    """A distance, coarser as it grows."""
    return bisect_left(_STEPS, distance)


@dataclass(eq=False)
class Character:
    name: str
    kind: str
    gender: str
    anchor: Reference
    """The last mention that needed no resolving or, before any, the first."""
    is_named: bool = False
    nouns: set[str] = field(default_factory=set)
    told_at: list[int] = field(default_factory=list)
    """The moments at which the narration names or describes this character outright."""
    acted_at: int | None = None
    last_turn: int = -NEVER
    pronouns: Counter[str] = field(default_factory=Counter)

    def may_be(self, gender: str) -> bool:
        if self.gender or not gender:
            return not gender or gender == self.gender
        return self.pronouns.total() <= 3 * self.pronouns[gender] + 1

    def prominence(self, moment: int) -> int:
        early, late = (bisect_left(self.told_at, moment + n) for n in (-_NEIGHBOURHOOD, _NEIGHBOURHOOD))
        return min((late - early).bit_length(), 4)


class Memory:
    def __init__(self, entities: dict[str, Entity], references: Iterable[Reference]) -> None:
        self.characters: dict[str, Character] = {}
        self.mentions: deque[Reference] = deque(maxlen=_MENTIONS_REMEMBERED)
        self.turn = 0
        """How many turns of speech have gone by."""
        self._named: dict[int, Counter[str]] = defaultdict(Counter)
        for one in references:
            if one.entity and (entity := entities[one.entity]).is_character:
                if entity.name not in self.characters:
                    titles = {title for form in entity.forms for title in parse_name(form).titles}
                    nouns = {"doctor" if title == "dr" else title for title in titles}
                    self.characters[entity.name] = Character(
                        entity.name, entity.kind, entity.gender or "", one, True, nouns
                    )
                if not one.is_spoken:
                    self.characters[entity.name].told_at.append(one.moment)
                    for offset in (-1, 0, 1):
                        self._named[one.moment // _NEIGHBOURHOOD + offset][entity.name] += 1

    def remember(self, one: Reference) -> None:
        character = self.characters[str(one.entity)]
        self.mentions.append(one)
        if one.role == SUBJECT and not one.is_spoken:
            character.acted_at = one.moment
        if one.type == THIRD:
            character.pronouns[one.gender] += one.confidence > 0.7

    def leads(self, moment: int) -> list[Character]:
        """Those named most hereabouts, who stay candidates however long ago they were mentioned."""
        return [self.characters[name] for name, _ in self._named[moment // _NEIGHBOURHOOD].most_common(4)]

    def end_scene(self) -> None:
        for name in filter(None, (one.entity for one in self.mentions)):
            self.characters[name].last_turn = -NEVER
        self.mentions.clear()
