"""Where facts meet, however far apart the book has them.

Each fact is filed by entity, and again by kind, which catches one thing under two unmatched names. Files are packed
into pages, one request each, so the requests grow with the number of facts and not with the number of pairs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ficclaim_core.llm import Message
from plotcheck.llm.bible import Entry
from plotcheck.llm.cast import Entity, name_key
from plotcheck.llm.cutting import cut, strength
from plotcheck.llm.job import MOST_HALVINGS, SIZE_PROBLEMS, Candidate, Job
from plotcheck.llm.prompting import conversation, fenced
from plotcheck.llm.replies import MOST_EVIDENCE, parse_clashes

# Models overlook more on a longer page, even when it fits.
LONGEST_PAGE = 12_000
_DEATH = re.compile(r"\b(?:death|dead|died|killed|destroyed)\b")
_DIVISIONS: tuple[Callable[[Entry], str], ...] = (
    lambda entry: entry.fact.kind,
    lambda entry: entry.fact.attribute,
    lambda entry: entry.entity.name,
)


@dataclass(frozen=True)
class Dossier:
    heading: str
    entries: list[Entry]
    subject: Entity | None = None


Page = list[Dossier]


def compare(job: Job, entries: Sequence[Entry]) -> list[Candidate]:
    budget = job.budget("compare", reply_share=0.2, longest_reply=4000)
    limit = min(budget.material, LONGEST_PAGE)
    packer = _Packer(job, entries)
    waiting = packer.pages(_by_entity(entries), limit)
    if len(waiting) > 1:
        waiting += packer.pages(_by_kind(entries), limit)
    candidates, halvings = [], 0
    while waiting := [page for page in waiting if len({entry.sentence for entry in _in_order(page)}) > 1]:
        requests = [_request(page) for page in waiting]
        replies = job.llm.chat(requests, max_tokens=budget.reply, validate=parse_clashes, label="Comparing facts, page")
        smaller = []
        for page, reply in zip(waiting, replies, strict=True):
            sentences = dict(enumerate((entry.sentence for entry in _in_order(page)), start=1))
            if reply.ok:
                for why, numbers in parse_clashes(reply.text):
                    candidates += job.suspect([sentences.get(each) for each in numbers[: MOST_EVIDENCE + 1]], why)
            elif reply.problem in SIZE_PROBLEMS and halvings < MOST_HALVINGS:
                smaller += packer.pages(page, sum(map(packer.size, page)) * 2 // 3)
            else:
                job.skip(sentences.values(), f"its facts were not compared with the rest of the book: {reply.reason}")
        waiting, halvings = smaller, halvings + 1
    if packer.crowded:
        job.remarks.append(
            f"There was too much on {', '.join(sorted(packer.crowded)[:5])} to compare at once, so those facts met "
            "only their neighbours. A larger --context-tokens may help."
        )
    return candidates


def _by_entity(entries: Sequence[Entry]) -> list[Dossier]:
    filed = defaultdict(list)
    for entry in entries:
        for entity in (entry.entity, *entry.others):
            filed[entity].append(entry)
    entities = sorted(filed, key=lambda entity: (entity.category, name_key(entity.name).split()[::-1]))
    return [Dossier(entity.title, filed[entity], entity) for entity in entities]


def _by_kind(entries: Sequence[Entry]) -> list[Dossier]:
    return [Dossier(kind.capitalize(), part) for kind, part in _divided(entries, _DIVISIONS[0])]


def _divided(entries: Sequence[Entry], key: Callable[[Entry], str]) -> list[tuple[str, list[Entry]]]:
    parts = defaultdict(list)
    for entry in entries:
        parts[key(entry)].append(entry)
    return sorted(parts.items())


class _Packer:
    def __init__(self, job: Job, entries: Sequence[Entry]) -> None:
        self._count = job.llm.count_tokens
        self._sizes = {entry: self._count(_line(entry, 999, None)) + 1 for entry in entries}
        self.crowded: set[str] = set()

    def size(self, dossier: Dossier) -> int:
        return self._count(dossier.heading) + 3 + self._total(dossier.entries)

    def pages(self, dossiers: Sequence[Dossier], limit: int) -> list[Page]:
        parts = [part for dossier in dossiers for part in self._fitted(dossier, limit)]
        runs = cut([self.size(part) for part in parts], [strength(0, part.heading) for part in parts], limit)
        return [parts[run.start : run.stop] for run in runs]

    def _fitted(self, dossier: Dossier, limit: int) -> list[Dossier]:
        """`dossier`, in parts if it is too long for a page. Its subject's death stands in every part."""
        if self.size(dossier) <= limit:
            return [dossier]
        own = (entry for entry in dossier.entries if entry.entity is dossier.subject)
        deaths = [entry for entry in own if _DEATH.search(entry.fact.attribute)][:3]
        room = limit - self.size(Dossier(dossier.heading, deaths))
        rest = [entry for entry in dossier.entries if entry not in deaths]
        return [Dossier(dossier.heading, [*deaths, *part], dossier.subject) for part in self._parts(rest, room, 0)]

    def _parts(self, entries: list[Entry], room: int, depth: int) -> Iterator[list[Entry]]:
        """Divide by kind, then attribute, then entity, only as far as needed: facts that could clash stay together."""
        if depth == len(_DIVISIONS):
            yield from self._windows(entries, room)
            return
        groups = _divided(entries, _DIVISIONS[depth])
        for run in cut([self._total(group) for _, group in groups], [strength(0, key) for key, _ in groups], room):
            part = [entry for _, group in groups[run.start : run.stop] for entry in group]
            yield from [part] if self._total(part) <= room else self._parts(part, room, depth + 1)

    def _windows(self, entries: list[Entry], room: int) -> Iterator[list[Entry]]:
        """The last resort, for one attribute of one entity: overlapping stretches in story order."""
        sizes = [self._sizes[entry] for entry in entries]
        runs = cut(sizes, [strength(0, entry.fact.value) for entry in entries], room // 2)
        if len(runs) == 1:
            yield entries
            return
        self.crowded.add(f"{entries[0].entity.name} ({entries[0].fact.attribute})")
        yield from (entries[first.start : second.stop] for first, second in pairwise(runs))

    def _total(self, entries: Sequence[Entry]) -> int:
        return sum(self._sizes[entry] for entry in entries)


def _in_order(page: Page) -> list[Entry]:
    entries = dict.fromkeys(entry for dossier in page for entry in dossier.entries)
    return sorted(entries, key=lambda entry: entry.sentence)


def _request(page: Page) -> list[Message]:
    numbers = {entry: number for number, entry in enumerate(_in_order(page), start=1)}
    lines = []
    for dossier in page:
        lines.append(f"# {dossier.heading}")
        together = _DIVISIONS[0] if dossier.subject else _DIVISIONS[2]
        entries = sorted(dossier.entries, key=lambda entry: (together(entry), entry.sentence))
        lines += [_line(entry, numbers[entry], dossier.subject) for entry in entries]
    return conversation("compare", fenced("notes", "\n".join(lines)))


def _line(entry: Entry, number: int, subject: Entity | None) -> str:
    fact = entry.fact
    about = "" if entry.entity is subject else f"{entry.entity.name}, "
    source = "" if name_key(fact.asserted_by) == "narrator" else f" ({fact.asserted_by})"
    return f"[{number}] {about}{fact.attribute}: {fact.value}{source}"
