"""The labelled pairs that the screen and the judge learn from."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.text.document import plain
from modeling_ficver.book.configuration import DETAIL, NAME, SENTENCE
from modeling_ficver.book.judge import JUDGED_KINDS
from modeling_ficver.book.modeling import FicVerBookModel
from modeling_ficver.book.suspects import Suspect
from train_scripts.engine.edits import OWN_DATA
from train_scripts.engine.slips import FaultyStory, Slip

# Long pairs cost the most and teach no more.
LONGEST_PAIR_WORDS = 90
PAIRS_PER_SLIP = 2


class Pair(NamedTuple):
    earlier: str
    later: str
    kind: str | None = None
    """The kind of contradiction, or None for a sound pair."""
    item: str | None = None
    """Shared by an error and its twin."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Pair":
        has_text = all(isinstance(row.get(side), str) for side in ("earlier", "later"))
        if not has_text or row.get("kind") not in (None, *JUDGED_KINDS):
            kinds = ", ".join(JUDGED_KINDS)
            raise FicClaimError(
                f'Each pair needs "earlier" and "later" texts, and a "kind" of null or one of: {kinds}.'
            )
        return cls(row["earlier"], row["later"], row.get("kind"), row.get("item"))


class MinedPair(NamedTuple):
    source: str
    prior: float
    earlier: str
    later: str
    kind: str | None
    is_first: bool
    """The likeliest pair of its slip. A value in an added clause is never first: natural slips teach more."""
    twin: str | None = None
    """`later` with harmless words in place of the slip."""

    @property
    def pair(self) -> Pair:
        return Pair(self.earlier, self.later, self.kind)


def written_errors() -> list[Pair]:
    """The contradictions that were written without a story around them."""
    rows = read_json_lines(OWN_DATA / "pairs.jsonl")
    return [Pair(plain(row["earlier"]), plain(row["broken"]), row["kind"]) for row in rows]


def shown_slip(faulty: FaultyStory, suspect: Suspect) -> int | None:
    """The number of the slip that `suspect` shows together with its evidence."""
    if suspect.values and suspect.source != DETAIL:
        return faulty.name_pairs.get(frozenset(detail.value for detail in suspect.values))
    if suspect.values:
        return faulty.detail_pairs.get((min(suspect.values), max(suspect.values)))
    pair = suspect.evidence, suspect.passage
    return next((number for number, pairs in enumerate(faulty.sentence_pairs) if pair in pairs), None)


def mine_pairs(model: FicVerBookModel, faulty: FaultyStory) -> Iterator[MinedPair]:
    """The suspects that the model's sources propose in a story, with their labels."""
    story, changed = faulty.story, set().union(*faulty.passages)
    suspects = model.name_suspects(story) + model.detail_suspects(story)
    shown: list[tuple[str, int]] = []
    for suspect in suspects + model.sentence_suspects(story):
        source = suspect.source if suspect.source in (SENTENCE, DETAIL) else NAME
        slip, (earlier, later) = shown_slip(faulty, suspect), suspect.reading(story)
        if len(f"{earlier} {later}".split()) > LONGEST_PAIR_WORDS:
            continue
        if slip is not None and shown.count((source, slip)) < PAIRS_PER_SLIP:
            twin = _twin(faulty.slips[slip], later) if source == SENTENCE else None
            is_first = (source, slip) not in shown and (source == SENTENCE or not faulty.slips[slip].twin)
            yield MinedPair(source, suspect.prior, earlier, later, faulty.slips[slip].kind, is_first, twin)
            shown.append((source, slip))
        # A changed sentence may contradict more than its listed evidence. Only a name's uses are all known.
        elif slip is None and (
            changed.isdisjoint((suspect.passage, suspect.evidence)) or (faulty.facts and source == NAME)
        ):
            yield MinedPair(source, suspect.prior, earlier, later, None, False)


def _twin(slip: Slip, reading: str) -> str | None:
    wrong = plain(slip.changes[0].new)
    return reading.replace(wrong, plain(slip.twin)) if slip.twin and reading.count(wrong) == 1 else None


def choose_pairs(
    mined: Sequence[MinedPair], errors: int, sound: int, hardness: Sequence[float], seed: int
) -> list[Pair]:
    """A pair of each slip before a second of any, and the hardest sound pairs.

    Half of the slips bring their twins, which count as sound pairs. Without them, any added clause would look wrong.
    """
    shuffled = random.Random(seed).sample(list(zip(mined, hardness, strict=True)), len(mined))
    wrong = sorted((one for one, _ in shuffled if one.kind), key=lambda one: not one.is_first)
    right = [one for one, _ in sorted(shuffled, key=lambda row: -row[1]) if not one.kind]
    twinned = [one for one in wrong[:errors] if one.twin][: min(errors // 2, sound)]
    twins = [Pair(one.earlier, one.twin or "", None, one.later) for one in twinned]
    items = {twin.item for twin in twins}
    chosen = wrong[:errors] + right[: sound - len(twins)]
    return twins + [one.pair._replace(item=one.later if one.later in items else None) for one in chosen]
