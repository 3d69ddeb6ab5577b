"""Stories with model-written edits applied, analysed as the engine would analyse them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ficclaim_dataset
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json_lines, read_text
from plotcheck.local.story import Story

OWN_DATA = Path(__file__).parent / "data"
DATASET_FOLDER = Path(ficclaim_dataset.__file__).parent
STORY_FILES = ("public_domain.jsonl.gz", "public_domain_long.jsonl.gz")

Edit = dict[str, Any]
Bounds = Sequence[int]


@dataclass
class Draft:
    """One story with several edits applied at once, none of which touches another or its evidence."""

    story_id: str
    edits: list[Edit]
    story: Story
    passages: list[int]
    """The sentence that holds each edit."""
    evidence: list[list[int]]

    def right_pairs(self) -> list[set[tuple[int, int]]]:
        """For each edit, the pairs `(earlier, later)` that would show it."""
        return [
            {(min(index, passage), max(index, passage)) for index in evidence}
            for passage, evidence in zip(self.passages, self.evidence, strict=True)
        ]


def load_texts(data: Path, split: str) -> dict[str, str]:
    """The public-domain stories of a split, by id. The project's own stories are all for training."""
    rows = [row for name in STORY_FILES for row in read_json_lines(data / "stories" / name)]
    rows += read_json_lines(OWN_DATA / "stories.jsonl")
    bundled = sorted((DATASET_FOLDER / "stories").glob("*.txt"))
    rows += [{"id": f"bundled/{path.stem}", "split": "train", "text": read_text(path)} for path in bundled]
    return {row["id"]: row["text"] for row in rows if row["split"] == split}


def load_edits(split: str) -> list[Edit]:
    files = (DATASET_FOLDER / "edits" / "public_domain.jsonl", OWN_DATA / "edits.jsonl")
    return [edit for path in files for edit in read_json_lines(path) if edit["split"] == split]


def load_book_edits(split: str) -> list[Edit]:
    """Edits of novellas, each hundreds of sentences from its evidence."""
    return [edit for edit in read_json_lines(OWN_DATA / "book_edits.jsonl") if edit["split"] == split]


def analyse(text: str) -> Story:
    return Story(document_from_text(text).sentences)


def read_parts(texts: dict[str, str], edits: Iterable[Edit]) -> dict[str, str]:
    """Each edited story, up to its last edit or evidence: the edits' writer may have read no further."""
    ends: dict[str, int] = defaultdict(int)
    for edit in edits:
        ends[edit["story_id"]] = max(ends[edit["story_id"]], *(end for _, end in (edit["passage"], *edit["evidence"])))
    return {story_id: texts[story_id][:end] for story_id, end in ends.items()}


def drafts(texts: dict[str, str], edits: Sequence[Edit], version: str) -> Iterator[Draft]:
    """Every edit, in its `broken` or `sound` version."""
    by_story = defaultdict(list)
    for edit in edits:
        by_story[edit["story_id"]].append(edit)
    for story_id, text in read_parts(texts, edits).items():
        for layer in _layers(by_story[story_id]):
            story = analyse(apply_edits(text, layer, version))
            passages = [_sentences_at(story, edit["edit"], layer, version)[-1:] for edit in layer]
            evidence = [
                [index for bounds in edit["evidence"] for index in _sentences_at(story, bounds, layer, version)[-1:]]
                for edit in layer
            ]
            kept = [number for number, passage in enumerate(passages) if passage]
            yield Draft(
                story_id,
                [layer[number] for number in kept],
                story,
                [passages[number][0] for number in kept],
                [[index for index in evidence[number] if index != passages[number][0]] for number in kept],
            )


def edited_drafts(data: Path, split: str) -> list[Draft]:
    """The stories and the books of a split, with their errors."""
    texts = load_texts(data, split)
    return [draft for edits in (load_edits(split), load_book_edits(split)) for draft in drafts(texts, edits, "broken")]


def _layers(edits: list[Edit]) -> list[list[Edit]]:
    def apart(one: Edit, other: Edit) -> bool:
        return one["passage"] not in (other["passage"], *other["evidence"]) and other["passage"] not in one["evidence"]

    layers: list[list[Edit]] = []
    for edit in edits:
        home = next((layer for layer in layers if all(apart(edit, other) for other in layer)), None)
        if home is None:
            layers.append(home := [])
        home.append(edit)
    return layers


def apply_edits(text: str, edits: list[Edit], version: str) -> str:
    for edit in sorted(edits, key=lambda edit: edit["edit"], reverse=True):
        text = text[: edit["edit"][0]] + edit[version] + text[edit["edit"][1] :]
    return text


def _sentences_at(story: Story, bounds: Bounds, edits: list[Edit], version: str) -> list[int]:
    """The sentences that now hold a stretch of the original text, the one that holds most of it last."""
    growth = [(edit["edit"][1], len(edit[version]) - (edit["edit"][1] - edit["edit"][0])) for edit in edits]
    start, end = (offset + sum(change for at, change in growth if at <= offset) for offset in bounds)
    shared = {i: min(end, s.span.end) - max(start, s.span.start) for i, s in enumerate(story.sentences)}
    return sorted((index for index, length in shared.items() if length > 0), key=shared.__getitem__)
