"""Where notes meet, however far apart the book has them.

Notes that overflow one page are filed by subject, and again by attribute, which catches one thing under two unmatched
names. So the requests grow with the number of notes, and not with the number of pairs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ficclaim_core.llm import Message
from plotcheck.llm.cutting import cut, strength
from plotcheck.llm.job import SIZE_PROBLEMS, Job, Stage, Suspicion
from plotcheck.llm.notes import NameIndex, Note, filed_notes, name_key, spellings
from plotcheck.llm.prompting import conversation, fenced
from plotcheck.llm.reading import ChunkReading
from plotcheck.llm.replies import PageReply

COMPARE = Stage("compare", "Comparing notes", PageReply, reply_share=0.2, longest_reply=8000)
_DEATH = re.compile(r"\b(?:death|dead|died|killed|destroyed)\b")
_DIVISIONS: tuple[Callable[[Note], str], ...] = (lambda note: note.attribute, lambda note: note.subject)


@dataclass(frozen=True)
class NoteGroup:
    heading: str
    notes: list[Note]
    is_subject: bool = True
    """Otherwise the heading is a stretch of attributes."""


Page = list[NoteGroup]


def page_limit(job: Job) -> int:
    return min(job.budget(COMPARE).material, job.settings.longest_page)


def spellings_size(job: Job) -> int:
    """What the names take of a page, whatever the model notes."""
    notes = spellings(job.story, NameIndex(job.story, []))
    return sum(map(_Packer(job, notes).size, _by_subject(notes, lambda note: [])))


def compare(job: Job, readings: Sequence[ChunkReading]) -> list[Suspicion]:
    if len(readings) < 2:
        return []
    names = NameIndex(job.story, readings)
    notes = [*filed_notes(readings, names), *spellings(job.story, names)]
    packer, limit = _Packer(job, notes), page_limit(job)
    waiting = packer.pages(_by_subject(notes, lambda note: []), limit)
    if len(waiting) > 1:
        waiting = packer.pages(_by_subject(notes, lambda note: names.named_in(note.value)), limit)
        waiting += packer.pages([NoteGroup("By attribute", notes, is_subject=False)], limit)
    suspects, halvings = [], 0
    while waiting := [page for page in waiting if len({note.sentence for note in _in_order(page)}) > 1]:
        smaller = []
        for page, reply in zip(waiting, job.ask(COMPARE, [_request(page) for page in waiting]), strict=True):
            sentences = dict(enumerate((note.sentence for note in _in_order(page)), start=1))
            if reply.ok:
                for each in PageReply.parse(reply.text).suspects:
                    suspects += job.suspect([sentences.get(number) for number in each.notes], each.why, each.values)
            elif reply.problem in SIZE_PROBLEMS and halvings < job.settings.most_halvings:
                smaller += packer.pages(page, sum(map(packer.size, page)) * 2 // 3)
            else:
                job.skip(sentences.values(), f"its facts were not compared with the rest of the book: {reply.reason}")
        waiting, halvings = smaller, halvings + 1
    if packer.crowded:
        job.remarks.append(
            f"There was too much on {', '.join(sorted(packer.crowded)[:5])} to compare at once, so those facts met "
            "only their neighbours. A larger context window may help."
        )
    return suspects


def _by_subject(notes: Sequence[Note], also_under: Callable[[Note], list[str]]) -> list[NoteGroup]:
    """Sorted by last word, so that a family, or two names for one mill, meet."""
    filed = defaultdict(list)
    for note in notes:
        for subject in dict.fromkeys([note.subject, *also_under(note)]):
            filed[subject].append(note)
    return [NoteGroup(name, filed[name]) for name in sorted(filed, key=lambda name: name_key(name).split()[::-1])]


class _Packer:
    def __init__(self, job: Job, notes: Sequence[Note]) -> None:
        self._count = job.llm.count_tokens
        self._sizes = {note: self._count(_line(note, 999, "")) for note in notes}
        self.crowded: set[str] = set()

    def size(self, group: NoteGroup) -> int:
        return self._count(f"# {group.heading}\n") + self._total(group.notes)

    def pages(self, groups: Sequence[NoteGroup], limit: int) -> list[Page]:
        parts = [part for group in groups for part in self._fitted(group, limit)]
        runs = cut([self.size(part) for part in parts], [strength(0, part.heading) for part in parts], limit)
        return [parts[run.start : run.stop] for run in runs]

    def _fitted(self, group: NoteGroup, limit: int) -> list[NoteGroup]:
        """`group`, in parts if it is too long for a page. Its subject's death stands in every part."""
        if self.size(group) <= limit:
            return [group]
        deaths = [note for note in group.notes if note.subject == group.heading and _DEATH.search(note.attribute)][:3]
        room = limit - self.size(NoteGroup(group.heading, deaths))
        rest = [note for note in group.notes if note not in deaths]
        return [NoteGroup(group.heading, [*deaths, *part], group.is_subject) for part in self._parts(rest, room, 0)]

    def _parts(self, notes: list[Note], room: int, depth: int) -> Iterator[list[Note]]:
        """Divide by attribute, then subject, only as far as needed: notes that could clash stay together."""
        if depth == len(_DIVISIONS):
            yield from self._windows(notes, room)
            return
        divided = defaultdict(list)
        for note in notes:
            divided[_DIVISIONS[depth](note)].append(note)
        keys = sorted(divided)
        for run in cut([self._total(divided[key]) for key in keys], [strength(0, key) for key in keys], room):
            part = [note for key in keys[run.start : run.stop] for note in divided[key]]
            yield from [part] if self._total(part) <= room else self._parts(part, room, depth + 1)

    def _windows(self, notes: list[Note], room: int) -> Iterator[list[Note]]:
        """The last resort, for one attribute of one subject: overlapping stretches in story order."""
        runs = cut([self._sizes[note] for note in notes], [strength(0, note.value) for note in notes], room // 2)
        if len(runs) == 1:
            yield notes
            return
        self.crowded.add(f"{notes[0].subject} ({notes[0].attribute})")
        yield from (notes[first.start : second.stop] for first, second in pairwise(runs))

    def _total(self, notes: Sequence[Note]) -> int:
        return sum(self._sizes[note] for note in notes)


def _in_order(page: Page) -> list[Note]:
    return sorted(dict.fromkeys(note for group in page for note in group.notes), key=lambda note: note.sentence)


def _request(page: Page) -> list[Message]:
    numbers = {note: number for number, note in enumerate(_in_order(page), start=1)}
    lines = []
    for group in page:
        notes = sorted(group.notes, key=lambda note: ("" if group.is_subject else note.attribute, note.sentence))
        lines += [f"# {group.heading}\n", *(_line(note, numbers[note], group.heading) for note in notes)]
    return conversation(COMPARE.prompt, fenced("notes", "".join(lines).rstrip()))


def _line(note: Note, number: int, heading: str) -> str:
    about = "" if name_key(note.entity) == name_key(heading) else f"{note.entity}, "
    return f"[{number}] {about}{note.attribute}: {note.value}{f' ({note.speaker})' if note.speaker else ''}\n"
