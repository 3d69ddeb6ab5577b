"""The labelled pairs that the judges learn from."""

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ficclaim_core.document import plain
from ficclaim_core.embedding import Embedder
from ficclaim_core.errors import FicClaimError
from ficclaim_core.files import read_json_lines
from ficclaim_core.terminal import progress
from plotcheck.local.candidates import Ranker
from plotcheck.local.features import Features
from plotcheck.local.judge import JUDGED_KINDS
from plotcheck.local.story import Story
from train_scripts.judge.drafts import OWN_DATA, Draft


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


def story_items(broken: Iterable[Draft], sound: Iterable[Draft], ranker: Ranker, embedder: Embedder) -> Iterator[Item]:
    """Each edit against its best evidence. The decoy teaches that an edited sentence is not wrong in itself."""
    shuffler = random.Random(0)
    for wrong, right in progress(zip(broken, sound, strict=True), "Pairing edits, story"):
        priors = {(c.earlier, c.later): c.prior for c in ranker.candidates(Features(wrong.story, embedder))}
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


def clean_pairs(stories: Iterable[Story], ranker: Ranker, embedder: Embedder, least_prior: float) -> list[Pair]:
    """The candidates that the first stage passes on in stories with no edits, all taken to be sound."""
    return [
        _pair(story, candidate.earlier, candidate.later)
        for story in progress(stories, "Pairing clean sentences, story")
        for candidate in ranker.candidates(Features(story, embedder))
        if candidate.prior >= least_prior
    ]


def _pair(story: Story, one: int, other: int, kind: str | None = None, item: str | None = None) -> Pair:
    return Pair(story.reading(min(one, other)), story.reading(max(one, other)), kind, item)
