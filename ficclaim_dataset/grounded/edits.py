"""An edit in its two versions, and how edits are dealt into rows."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ficclaim_dataset.negated import make_row
from ficclaim_dataset.recipe import GROUNDED
from ficclaim_dataset.tables import Row

KINDS = ("appearance", "name", "kinship", "number", "time", "place", "object", "presence", "knowledge", "event")
PAIRS_PER_ROW = 2


@dataclass(frozen=True)
class Edit:
    """Sentence `index` rewritten twice: `broken` contradicts the `evidence`, and `sound` contradicts nothing."""

    kind: str
    index: int
    broken: str
    sound: str
    evidence: Sequence[int]
    needed: int = 1
    """How many of the evidence sentences it takes to see the error."""
    topic: str | None = None
    """Edits with one topic could contradict each other."""
    agreeing: Sequence[str] = ()
    """Where `sound` is no different from `broken`: the evidence sentences, rewritten to agree with it."""

    def clashes(self, other: "Edit") -> bool:
        touches = self.index == other.index or self.index in other.evidence or other.index in self.evidence
        same_fact = set(self.evidence) & set(other.evidence) or (self.topic and self.topic == other.topic)
        return bool(touches or same_fact)


def deal(edits: Sequence[Edit], rng: random.Random) -> Iterator[tuple[list[Edit], list[Edit]]]:
    """The errors and the harmless edits of each row, as many of one as of the other. No edit is used twice.

    A coin decides which of a pair is the error, so an edit's sentence, place and kind say nothing of its label.
    """
    waiting = rng.sample(edits, len(edits))
    while waiting:
        row: list[Edit] = []
        for edit in waiting:
            if len(row) < 2 * PAIRS_PER_ROW and not any(map(edit.clashes, row)):
                row.append(edit)
        row = row[: max(1, len(row) // 2 * 2)]
        waiting = [edit for edit in waiting if edit not in row]
        rng.shuffle(row)
        if len(row) > 1:
            yield row[::2], row[1::2]


def grounded_row(story: Row, number: int, errors: Sequence[Edit], harmless: Sequence[Edit]) -> Row:
    errors = sorted(errors, key=lambda edit: edit.index)
    edits = sorted([*errors, *harmless], key=lambda edit: edit.index)
    texts = {edit.index: edit.broken for edit in errors} | {edit.index: edit.sound for edit in harmless}
    for edit in harmless:
        texts.update(zip(edit.evidence, edit.agreeing, strict=False))
    return make_row(story, GROUNDED, number, texts, [edit.index for edit in errors]) | {
        "evidence_indices": [list(edit.evidence) for edit in errors],
        "evidence_needed": [edit.needed for edit in errors],
        "edited_indices": [edit.index for edit in edits],
        "edit_kinds": [edit.kind for edit in edits],
    }
