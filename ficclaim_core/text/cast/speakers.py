"""Who speaks each turn, and to whom."""

from collections.abc import Iterator, Sequence

from ficclaim_core.text.cast.memory import NEVER, Character, Memory, step
from ficclaim_core.text.cast.ranker import Features, Place, Rankers
from ficclaim_core.text.cast.references import OWNER, SECOND, SUBJECT, Reference
from ficclaim_core.text.cast.turns import Passage

_LEAST_CONFIDENCE = 0.2
_LONGEST_EXCHANGE = 8


class Speakers:
    def __init__(
        self, passages: Sequence[Passage], narrators: Sequence[str | None], memory: Memory, rankers: Rankers
    ) -> None:
        self._turns = [passage for passage in passages if passage.spoken]
        self._narrators, self._memory, self._rankers = narrators, memory, rankers

    def attribute(self, turn: Passage, previous: Passage | None) -> tuple[float, float]:
        """Set the turn's `speaker` and `addressee`, and return the confidence in each."""
        before, after = self._exchange(-1), self._exchange(1)
        clues = [(clue, name) for clue, name in self._clues(turn, previous, before, after) if name]
        names = [*(name for _, name in clues), *(other.speaker for other in before[:1]), *turn.vocatives]
        names += [self._tagged(other) for other in after[:1]]
        names += [self._narrators[turn.spoken[0]], *(lead.name for lead in self._memory.leads(turn.moment))]
        known = self._memory.characters
        rows = {
            known[name]: self._features(known[name], turn, clues, before, after)
            for name in dict.fromkeys(names)
            if name is not None and name in known
        }
        confidence = 1.0
        if turn.speaker is None and turn.tag and turn.tag.entity:
            turn.speaker, confidence = turn.tag.entity, turn.tag.confidence
        elif turn.speaker is None:
            able = {one: row for one, row in rows.items() if one.may_be(turn.tag.gender if turn.tag else "")}
            # A new paragraph of nothing but speech is a new speaker.
            if (
                before
                and before[0].paragraph != turn.paragraph
                and not before[0].runs_on
                and not any(map(_acts, turn.references))
            ):
                able = {one: row for one, row in able.items() if one.name != before[0].speaker}
            turn.speaker, confidence = self._choose("speaker", (turn.spoken[0], -1), able)
        if turn.speaker in known:
            known[turn.speaker].last_turn = self._memory.turn
        self._memory.turn += 1
        you = next((one for one in turn.references if one.type == SECOND and one.is_spoken), None)
        if you is None:
            turn.addressee = before[0].speaker if before else None
            return confidence, 0.0
        turn.addressee, sureness = self._choose(
            "addressee", you.place, {one: row for one, row in rows.items() if one.name != turn.speaker}
        )
        return confidence, sureness

    def _choose(self, task: str, place: Place, rows: dict[Character, Features]) -> tuple[str | None, float]:
        if not rows:
            return None, 0.0
        features = [*rows.values(), ("none",) * len(next(iter(rows.values())))]
        shares = self._rankers.rank(task, place, [*(one.anchor.place for one in rows), None], features)[:-1]
        best = max(shares)
        return (list(rows)[shares.index(best)].name if best >= _LEAST_CONFIDENCE else None), best

    def _exchange(self, direction: int) -> list[Passage]:
        """The turns before or after this one, nearest first, as far as no paragraph of narration comes between."""
        now = self._memory.turn
        run = [self._turns[now]]
        for number in range(now + direction, now + direction * (_LONGEST_EXCHANGE + 1), direction):
            if not 0 <= number < len(self._turns) or abs(self._turns[number].paragraph - run[-1].paragraph) > 1:
                break
            run.append(self._turns[number])
        return run[1:]

    def _tagged(self, turn: Passage) -> str | None:
        """Who speaks a turn that has not been reached, if its tag says so outright."""
        if turn.is_narrators:
            return self._narrators[turn.spoken[0]]
        return turn.speaker or (turn.tag.entity if turn.tag else None)

    def _clues(
        self, turn: Passage, previous: Passage | None, before: Sequence[Passage], after: Sequence[Passage]
    ) -> Iterator[tuple[str, str | None]]:
        """Whom each convention of dialogue points to, the strongest first."""
        last = before[0].speaker if before else None
        if before and before[0].runs_on:
            yield "runs on", last
        beats = [one for one in turn.references if _acts(one) and one.entity not in turn.vocatives]
        if beats:
            yield (
                "beat",
                min(beats, key=lambda one: (one.sentence > turn.spoken[-1], abs(one.sentence - turn.spoken[0]))).entity,
            )
        characters, now = self._memory.characters, self._memory.turn
        lately = [other.speaker for other in self._turns[max(0, now - 4) : now] if turn.moment - other.moment < 30]
        lead_in = [one.entity for one in previous.references if _acts(one)] if previous and not previous.spoken else []
        clues = [("alternates", other.speaker) for other in before[1:2]]
        clues += [("speaks later", self._tagged(other)) for other in after[1::2]]
        clues += [("is addressed", name) for other in (*before[:1], *after[::2]) for name in other.vocatives]
        clues += [("leads in" if name in lately or not lately else "comes in", name) for name in lead_in[-1:]]
        clues += [("spoke lately", name) for name in reversed(lately)]
        actors = dict.fromkeys(one.entity for one in reversed(self._memory.mentions) if _acts(one))
        clues += [("acted lately", name) for name in actors][:3]
        others = {last, *turn.vocatives, *(self._tagged(other) for other in after[:1])}
        yield from ((clue, name) for clue, name in clues if name not in others and name in characters)

    def _features(
        self,
        character: Character,
        turn: Passage,
        clues: Sequence[tuple[str, str]],
        before: Sequence[Passage],
        after: Sequence[Passage],
    ) -> Features:
        name = character.name
        own = [clue for clue, other in clues if other == name]
        is_first = bool(clues) and clues[0][1] == name
        return (
            f"{own[0] if own else ''}{is_first:d}",
            is_first,
            min(len(set(own)), 4),
            *(clue in own for clue in ("alternates", "speaks later", "is addressed", "leads in")),
            bool(before) and before[0].speaker == name,
            any(self._tagged(other) == name for other in after[::2]),
            name in turn.vocatives,
            any(one.entity == name and one.is_spoken for one in turn.references),
            step(self._memory.turn - character.last_turn),
            NEVER if character.acted_at is None else step((turn.moment - character.acted_at) // 4),
            name == self._narrators[turn.spoken[0]],
        )


def _acts(one: Reference) -> bool:
    return bool(one.entity) and not one.is_spoken and (one.role == SUBJECT or (one.role == OWNER and one.first == 0))
