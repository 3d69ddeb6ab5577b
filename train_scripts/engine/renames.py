"""Slips that any clean text gives for free: some uses of a name give way to another name."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from train_scripts.engine.slips import Bounds, Change, FaultyStory, Slip

_SURNAME = re.compile(r"\b(?:Mr\.|Mrs\.|Miss|Dr\.|Captain|Colonel|Major|Lord|Lady) ([A-Z][a-z]{3,})\b(?! [A-Z])")


def with_swapped_surnames(books: Sequence[FaultyStory], count: int) -> Iterator[FaultyStory]:
    """Each book with up to `count` more slips, in which a surname gives way to one from another book."""
    surnames = [Counter(_SURNAME.findall(book.clean)) for book in books]
    pool = sorted(set().union(*surnames))
    for book, own in zip(books, surnames, strict=True):
        shuffler = random.Random(book.id)
        renames = {name: shuffler.choice(pool) for name, _ in own.most_common(count)}
        yield FaultyStory(book.id, book.clean, with_renames(book.clean, book.slips, renames, shuffler))


def with_renames(text: str, slips: Sequence[Slip], renames: Mapping[str, str], shuffler: random.Random) -> list[Slip]:
    """`slips`, and one for each name that can be changed without touching them."""
    taken = [bounds for slip in slips for bounds in (*(change[:2] for change in slip.changes), *slip.evidence)]
    found = list(slips)
    for name, wrong in renames.items():
        uses = [match.span() for match in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)]
        free = [use for use in uses[1:] if not any(start < use[1] and use[0] < end for start, end in taken)]
        if not free or re.search(rf"\b{re.escape(wrong)}\b", text):
            continue
        changed = _uses_to_change(free, shuffler)
        found.append(Slip("name", [Change(*use, wrong) for use in changed], sorted(set(uses) - set(changed))))
        taken += changed
    return found


def _uses_to_change(uses: list[Bounds], shuffler: random.Random) -> list[Bounds]:
    """One, a few in a row, a few anywhere, those of a stretch of the book, or all from some point on."""
    few = max(1, min(shuffler.randint(2, 6), (len(uses) + 1) // 2))
    start, many = shuffler.randint(0, len(uses) - few), max(few, round(len(uses) * shuffler.uniform(0.1, 0.4)))
    ways = [
        [shuffler.choice(uses)],
        uses[start : start + few],
        shuffler.sample(uses, few),
        uses[start : start + many],
        uses[int(len(uses) * shuffler.uniform(0.15, 0.85)) :],
    ]
    return shuffler.choices(ways, weights=(33, 23, 7, 10, 27))[0]
