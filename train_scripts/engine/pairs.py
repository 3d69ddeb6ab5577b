"""The labelled pairs that the judges learn from."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.terminal import progress
from ficclaim_core.text.document import plain
from plotcheck.local.judge import JUDGED_KINDS
from plotcheck.local.pairing import Pairing
from plotcheck.local.story import Story
from train_scripts.engine.drafts import OWN_DATA, Draft, Edit, analyse, drafts, read_parts

MINING_PRIOR = -3.8
# Long pairs cost the most and teach no more.
LONGEST_PAIR_WORDS = 80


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


class Item(NamedTuple):
    """One written error, and the sound pairs that differ from it as little as can be."""

    error: Pair
    twin: Pair
    decoy: Pair | None
    """A second twin, or the same edited sentence against one that it does not contradict."""
    prior: float = 0.0


def written_items() -> Iterator[Item]:
    """The items that were written without a story around them."""
    for number, row in enumerate(read_json_lines(OWN_DATA / "pairs.jsonl")):
        earlier, item = plain(row["earlier"]), f"pairs/{number}"
        error = Pair(earlier, plain(row["broken"]), row["kind"], item)
        yield Item(
            error, Pair(earlier, plain(row["sound"]), None, item), Pair(earlier, plain(row["decoy"]), None, item)
        )


@dataclass
class Material:
    """What some edited stories can teach."""

    texts: dict[str, str]
    edits: list[Edit]
    pairing: Pairing

    @cached_property
    def items(self) -> list[Item]:
        broken, sound = (drafts(self.texts, self.edits, version) for version in ("broken", "sound"))
        return [item for item in _story_items(broken, sound, self.pairing) if _is_short(item.error)]

    @cached_property
    def clean(self) -> list[Pair]:
        """Candidates in the unedited stories, all taken to be sound: shuffled, with modern and old prose in turn."""
        by_age: dict[bool, list[Pair]] = {True: [], False: []}
        for story_id, text in progress(read_parts(self.texts, self.edits).items(), "Pairing clean sentences, story"):
            story = analyse(text)
            pairs = (_pair(story, *c[:2]) for c in self.pairing.candidates(story) if c.prior >= MINING_PRIOR)
            by_age[is_modern(story_id)] += filter(_is_short, pairs)
        shuffled = (random.Random(0).sample(pairs, len(pairs)) for pairs in by_age.values())
        return [pair for turn in zip_longest(*shuffled) for pair in turn if pair]


def _story_items(broken: Iterable[Draft], sound: Iterable[Draft], pairing: Pairing) -> Iterator[Item]:
    """Each edit against its best evidence. The decoy teaches that an edited sentence is not wrong in itself."""
    shuffler = random.Random(0)
    for wrong, right in progress(zip(broken, sound, strict=True), "Pairing edits, story"):
        priors = {(c.earlier, c.later): c.prior for c in pairing.candidates(wrong.story)}
        for number, edit in enumerate(wrong.edits):
            if edit not in right.edits:
                continue
            twin_number = right.edits.index(edit)
            passage, evidence = wrong.passages[number], wrong.evidence[number]
            if not evidence or not right.evidence[twin_number]:
                continue
            item = f"{wrong.story_id}/{edit['edit'][0]}/{edit['kind']}"
            others = [
                earlier
                for earlier, later in priors
                if later == passage and earlier not in wrong.passages and all(abs(earlier - e) > 2 for e in evidence)
            ]
            # The very nearest often hold the same fact again, though the writer did not list them.
            unrelated = shuffler.choice(others[2:8]) if others[2:] else None
            yield Item(
                _pair(wrong.story, evidence[0], passage, edit["kind"], item),
                _pair(right.story, right.evidence[twin_number][0], right.passages[twin_number], None, item),
                None if unrelated is None else _pair(wrong.story, unrelated, passage, None, item),
                priors.get((min(evidence[0], passage), max(evidence[0], passage)), -99.0),
            )


def is_modern(story_id: str) -> bool:
    """The project's own stories are the only present-day prose that shipped weights may learn from."""
    return story_id.startswith(("bundled/", "written/"))


def _is_short(pair: Pair) -> bool:
    return len(pair.earlier.split()) + len(pair.later.split()) <= LONGEST_PAIR_WORDS


def _pair(story: Story, one: int, other: int, kind: str | None = None, item: str | None = None) -> Pair:
    return Pair(*story.pair_reading(min(one, other), max(one, other)), kind, item)
