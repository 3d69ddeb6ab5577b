"""The labelled pairs that the judges learn from."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from ficclaim_core.document import plain
from ficclaim_core.errors import FicClaimError
from ficclaim_core.files import read_json_lines
from ficclaim_core.terminal import progress
from plotcheck.local.candidates import log_priors
from plotcheck.local.judge import JUDGED_KINDS
from plotcheck.local.matcher import Matcher
from plotcheck.local.story import pair_reading
from train_scripts.judge.drafts import OWN_DATA
from train_scripts.judge.lessons import Lesson, Ranked, Slip

CLEAN_PAIRS_PER_SENTENCE = 3
RIVALS = 8
# The very nearest often hold the same fact again, though the writer did not list them.
DOUBTFUL_RIVALS = 2
# Long pairs cost the most and teach no more.
LONGEST_PAIR_WORDS = 130


class Pair(NamedTuple):
    earlier: str
    later: str
    kind: str | None = None
    """The kind of contradiction, or None for a sound pair."""
    item: str | None = None
    """Shared by an error and its twin."""
    log_odds: float | None = None
    """A larger model's verdict, which is learned in place of the label."""

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Pair":
        has_text = all(isinstance(row.get(side), str) for side in ("earlier", "later"))
        if not has_text or row.get("kind") not in (None, *JUDGED_KINDS):
            kinds = ", ".join(JUDGED_KINDS)
            raise FicClaimError(
                f'Each pair needs "earlier" and "later" texts, and a "kind" of null or one of: {kinds}.'
            )
        if not isinstance(row.get("log_odds"), int | float | None):
            raise FicClaimError('A pair\'s "log_odds" is not a number. Give one, or leave it out.')
        return cls(row["earlier"], row["later"], row.get("kind"), row.get("item"), row.get("log_odds"))


class Item(NamedTuple):
    """One written error, and the sound pairs that differ from it as little as can be."""

    error: Pair
    twin: Pair
    decoy: Pair | None
    """A second twin, or the same edited sentence against one that it does not contradict."""
    unlabelled: Sequence[Pair] = ()
    """The error against other sentences, which it may or may not contradict."""


def written_items() -> Iterator[Item]:
    """The items that were written without a story around them."""
    for number, row in enumerate(read_json_lines(OWN_DATA / "pairs.jsonl")):
        earlier, item = plain(row["earlier"]), f"pairs/{number}"
        error = Pair(earlier, plain(row["broken"]), row["kind"], item)
        yield Item(
            error, Pair(earlier, plain(row["sound"]), None, item), Pair(earlier, plain(row["decoy"]), None, item)
        )


def story_items(lessons: Sequence[Lesson], matcher: Matcher) -> Iterator[Item]:
    """Each edit against its best evidence. The decoy teaches that an edited sentence is not wrong in itself."""
    for version in progress([version for lesson in lessons for version in lesson.edited], "Pairing edits, story"):
        best = _priors(version, matcher).topk(min(RIVALS, len(version.readings))).indices.tolist()
        candidates = dict(zip(version.rows.tolist(), best, strict=True))
        edited = {slip.passage for slip in version.slips}
        for slip in version.slips:
            rivals = [
                earlier
                for earlier in candidates.get(slip.passage, ())
                if earlier < slip.passage and earlier not in edited and earlier not in slip.evidence
            ]
            if _is_short((item := _item(version, slip, rivals)).error):
                yield item


def clean_pairs(lessons: Sequence[Lesson], matcher: Matcher) -> Iterator[Pair]:
    """The likeliest candidates in the unedited stories, all taken to be sound."""
    for clean, _ in progress(lessons, "Pairing clean sentences, story"):
        size = len(clean.readings)
        best = _priors(clean, matcher).flatten().topk(min(CLEAN_PAIRS_PER_SENTENCE * size, size * (size - 1) // 2))
        yield from filter(_is_short, (_pair(clean, *divmod(place, size)) for place in best.indices.tolist()))


def _item(version: Ranked, slip: Slip, rivals: list[int]) -> Item:
    unrelated = [rival for rival in rivals[DOUBTFUL_RIVALS:] if all(abs(rival - each) > 2 for each in slip.evidence)]
    decoy = random.Random(slip.name).choice(unrelated) if unrelated else None
    others = (_pair(version, other, slip.passage) for other in slip.evidence[1:2] + rivals[:DOUBTFUL_RIVALS])
    return Item(
        _pair(version, slip.evidence[0], slip.passage, slip.kind, slip.name),
        Pair(*slip.twin, None, slip.name),
        None if decoy is None else _pair(version, decoy, slip.passage, None, slip.name),
        list(filter(_is_short, others)),
    )


def _priors(version: Ranked, matcher: Matcher) -> torch.Tensor:
    rows, scores = torch.from_numpy(version.rows), torch.from_numpy(version.scores).float()
    return log_priors(matcher.rescorer(version.readings)(scores, rows), rows)[:, :-1]


def _is_short(pair: Pair) -> bool:
    return len(pair.earlier.split()) + len(pair.later.split()) <= LONGEST_PAIR_WORDS


def _pair(version: Ranked, one: int, other: int, kind: str | None = None, item: str | None = None) -> Pair:
    return Pair(*pair_reading(version.readings, min(one, other), max(one, other)), kind, item)
