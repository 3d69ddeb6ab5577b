"""Books with known slips, and how findings on them are counted."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.engine.planted_cases import Bounds, load_planted, touches
from ficclaim_core.storage.files import read_json_lines, read_text
from plotcheck import Finding
from train_scripts.engine.novellas import NOVELLAS, Novella, load_novellas
from train_scripts.engine.slips import FaultyStory

SAMPLES = ("slips", "novel", "stories", "drafts", "crowded")
SHORT_DRAFT_WORDS, CROWDED_DRAFT_WORDS = 7000, 20_000


@dataclass(frozen=True)
class KnownSlip:
    sites: list[Bounds]
    evidence: list[Bounds]
    right_name: str | None = None
    """Any sentence that has it is evidence."""
    kind: str = ""

    def is_caught_by(self, finding: Finding) -> bool:
        """One finding must quote both the slip and its evidence."""
        spans = [finding.passage, *finding.evidence[:3]]
        others = [span for span in spans if not any(touches(span, site) for site in self.sites)]
        return len(others) < len(spans) and any(
            any(touches(span, bounds) for bounds in self.evidence)
            or (self.right_name and re.search(rf"(?<!\w){re.escape(self.right_name)}(?!\w)", span.quote))
            for span in others
        )


@dataclass(frozen=True)
class Book:
    name: str
    text: str
    slips: Sequence[KnownSlip]


def load_books(data: Path, sample: str) -> list[Book]:
    """`slips` has natural slips. `novel` and `stories` have planted errors. The last two samples are of the project's
    own novellas: `drafts` are the short validation ones, for development, and `crowded` is one with 83 slips.
    """
    if sample == "drafts":
        drafts = (next(novella.drafts(3, names=7)) for novella in load_novellas("validation"))
        return [_own(draft) for draft in drafts if len(draft.text.split()) < SHORT_DRAFT_WORDS]
    if sample == "crowded":
        novella = Novella.read(NOVELLAS / "train" / "the-winter-stoppage.txt")
        return [_own(next(novella.drafts(1, names=len(novella.renames))), CROWDED_DRAFT_WORDS)]
    if sample == "slips":
        return _natural(data)
    return [
        Book(
            story.cases[0]["story_id"].rpartition("/")[2],
            story.text("broken"),
            [
                KnownSlip(
                    [story.moved(case["passage"], "broken")], [story.moved(x, "broken") for x in case["evidence"]]
                )
                for case in story.cases
            ],
        )
        for story in load_planted(data, data / "planted" / f"{sample}.jsonl")
    ]


def _own(draft: FaultyStory, most_words: int = SHORT_DRAFT_WORDS) -> Book:
    """The draft, to the end of the paragraph that has its `most_words`th word."""
    opening = re.match(rf"(?:\s*\S+){{1,{most_words}}}.*", draft.text)
    text = opening[0] if opening else ""

    def kept(places: Iterable[Sequence[int]]) -> list[Bounds]:
        return [bounds for bounds in map(draft.moved, places) if bounds[1] <= len(text)]

    slips = (KnownSlip(kept(x[:2] for x in one.changes), kept(one.evidence), kind=one.kind) for one in draft.slips)
    return Book(draft.id, text, [slip for slip in slips if slip.sites and slip.evidence])


def _natural(data: Path) -> list[Book]:
    by_book = defaultdict(list)
    for case in (case for path in sorted(data.glob("slips/*.jsonl")) for case in read_json_lines(path)):
        by_book[case["book"]].append(case)
    texts = {row["id"]: row["text"] for path in data.glob("stories/*long.jsonl.gz") for row in read_json_lines(path)}
    return [
        _draft(name.rpartition("/")[2], texts.get(name) or read_text(data / "slips" / f"{name}.txt"), cases)
        for name, cases in by_book.items()
    ]


def _draft(name: str, text: str, cases: list[dict]) -> Book:
    edits = sorted((*slip["edit"], slip["new"]) for case in cases for slip in case["slips"] if "edit" in slip)

    def moved(bounds: Bounds) -> Bounds:
        start = bounds[0] + sum(len(new) - (last - first) for first, last, new in edits if first < bounds[0])
        return start, bounds[1] + sum(len(new) - (last - first) for first, last, new in edits if last <= bounds[1])

    for first, last, new in reversed(edits):
        text = text[:first] + new + text[last:]
    slips = [
        KnownSlip(
            [moved(x["sentence"]) for x in case["slips"]],
            list(map(moved, case["evidence"])),
            case.get("right"),
            case["kind"],
        )
        for case in cases
    ]
    return Book(name, text, slips)
