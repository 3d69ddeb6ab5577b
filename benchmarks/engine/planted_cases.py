"""Stories with planted errors, and how findings on them are counted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ficclaim_core.storage.files import read_json_lines, read_text
from ficclaim_core.text.document import Span
from plotcheck import Finding
from train_scripts.engine.edits import change_of
from train_scripts.engine.slips import changed

Bounds = tuple[int, int]

# Quoting half the story does not locate an error.
LONGEST_QUOTE = 600
COUNTED_EVIDENCE = 3


@dataclass
class PlantedStory:
    """A story in two versions: `broken`, with its errors, and `sound`, with their harmless twins."""

    original: str
    cases: list[dict[str, Any]]

    def text(self, version: str) -> str:
        return changed(self.original, (change_of(case, version) for case in self.cases))

    def moved(self, bounds: Sequence[int], version: str) -> Bounds:
        """Where a stretch of the original lies in a version."""
        start, end = bounds
        for case in self.cases:
            first, last = case["edit"]
            growth = len(case[version]) - (last - first)
            start += growth if last <= bounds[0] and first < bounds[0] else 0
            end += growth if last <= bounds[1] else 0
        return start, end

    def tally(self, broken: list[Finding], sound: list[Finding]) -> Counter[str]:
        """An error is caught when one finding quotes both its sentence and its evidence."""
        twins = [self.moved(case["passage"], "sound") for case in self.cases]
        counts = Counter(
            cases=len(self.cases),
            words=len(self.text("sound").split()),
            twins=sum(any(_quotes(finding, twin) for finding in sound) for twin in twins),
            false_alarms=sum(not any(_quotes(finding, twin) for twin in twins) for finding in sound),
        )
        for case in self.cases:
            passage = self.moved(case["passage"], "broken")
            others = [
                span
                for finding in broken
                if _quotes(finding, passage)
                for span in _spans(finding)
                if not touches(span, passage)
            ]
            caught = any(touches(span, self.moved(bounds, "broken")) for span in others for bounds in case["evidence"])
            counts.update({"caught": caught, f"caught {case['kind']}": caught, f"cases {case['kind']}": 1})
        return counts


def load_planted(data: Path, cases: Path) -> list[PlantedStory]:
    by_story = defaultdict(list)
    for case in read_json_lines(cases):
        by_story[case["story_id"]].append(case)
    texts = {row["id"]: row["text"] for path in data.glob("stories/*.jsonl.gz") for row in read_json_lines(path)}
    return [PlantedStory(texts.get(key) or read_text(data / f"{key}.txt"), own) for key, own in by_story.items()]


def touches(span: Span, bounds: Bounds) -> bool:
    return span.end - span.start <= LONGEST_QUOTE and span.start < bounds[1] and bounds[0] < span.end


def _spans(finding: Finding) -> list[Span]:
    return [finding.passage, *finding.evidence[:COUNTED_EVIDENCE]]


def _quotes(finding: Finding, bounds: Bounds) -> bool:
    return any(touches(span, bounds) for span in _spans(finding))
