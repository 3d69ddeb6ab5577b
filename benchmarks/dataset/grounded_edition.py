"""Selects the published edition of `grounded` from the committed edits.

    python -m benchmarks.dataset.grounded_edition DATA

The result is committed, so this runs only to make a new edition. Nothing that a model scored enters the choice.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ficclaim_core.storage.files import read_json_lines, write_text
from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import Bounds, split_sentences
from ficclaim_dataset.grounded.edits import deal, grounded_row
from ficclaim_dataset.grounded.published import EDITION, checksum, edit_of, sentence_bounds
from ficclaim_dataset.tables import Row

ITEM_FILES = ("public_domain.jsonl", "two_step_and_negated.jsonl")
# The edits were written against this much of a story. What follows might contradict a harmless one, so it is cut.
WORDS_SEEN = {"train": 1000, "validation": 1700, "test": 1200}
TRAIN_ERRORS_PER_STORY = 3


def sentence_ends(text: str, split: str, items: list[Row]) -> list[int]:
    last_used = max(end for item in items for _, end in [item["passage"], *item["evidence"]])
    cuts: list[int] = []
    for start, end in split_sentences(text):
        if start >= last_used and len(text[:start].split()) > WORDS_SEEN[split]:
            break
        cuts.append(end)
    return cuts


def located(text: str, bounds: list[Bounds], item: Row) -> Row | None:
    """The item by sentence numbers, unless it crosses a sentence's end or its evidence is not other sentences."""

    def touched(span: list[int]) -> list[int]:
        overlaps = (text[max(start, span[0]) : min(end, span[1])] for start, end in bounds)
        return [index for index, overlap in enumerate(overlaps) if any(map(str.isalnum, overlap))]

    first, last = item["edit"]
    holders = [index for index, (start, end) in enumerate(bounds) if start <= first and last <= end]
    evidence = list(dict.fromkeys(index for span in item["evidence"] for index in touched(span)))
    versions = {plain(text[first:last]), plain(item["broken"]), plain(item["sound"])}
    if not holders or holders[0] in evidence or len(versions) < 3:
        return None
    kept = {key: item[key] for key in ("kind", "edit", "broken", "sound")}
    return kept | {"index": holders[0], "evidence": evidence, "needed": item.get("needed", 1)}


def entry_for(story: Row, items: list[Row]) -> Row:
    text, split = story["text"], story["split"]
    cuts = sentence_ends(text, split, items)
    bounds = sentence_bounds(cuts)
    usable = [found for item in items if (found := located(text, bounds, item))]
    edits = [edit_of(text, bounds, item) for item in usable]
    room = TRAIN_ERRORS_PER_STORY if split == "train" else len(edits)
    rows = []
    for errors, harmless in deal(edits, random.Random(story["id"])):
        if room > 0:
            versions = {"errors": errors[:room], "harmless": harmless[:room]}
            rows.append({label: [usable[edits.index(edit)] for edit in some] for label, some in versions.items()})
        room -= len(errors)
    identity = {"story_id": story["id"], "split": split, "source": story["source"]}
    return identity | {"checksum": checksum(text[: cuts[-1]]), "cuts": cuts, "rows": rows}


def committed_items() -> dict[str, list[Row]]:
    items = defaultdict(list)
    for item in (item for name in ITEM_FILES for item in read_json_lines(EDITION.with_name(name))):
        items[item["story_id"]].append(item)
    return items


def twin_rows(stories: Path) -> Iterator[Row]:
    """Every committed edit of the edition's training stories, once as an error and once as its harmless twin."""
    cuts = {entry["story_id"]: entry["cuts"] for entry in read_json_lines(EDITION) if entry["split"] == "train"}
    items = committed_items()
    for story in (story for story in read_json_lines(stories) if story["id"] in cuts):
        text, bounds = story["text"], sentence_bounds(cuts[story["id"]])
        edits = [edit_of(text, bounds, found) for item in items[story["id"]] if (found := located(text, bounds, item))]
        told = {"id": story["id"], "sentences": [plain(text[start:end]) for start, end in bounds]}
        dealt = deal(edits, random.Random(story["id"]))
        for number, (errors, harmless) in enumerate(side for halves in dealt for side in (halves, halves[::-1])):
            row = grounded_row(told, number, errors, harmless)
            yield row | {"harmless_evidence": [(edit.index, list(edit.evidence)) for edit in harmless]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds stories/public_domain.jsonl.gz")
    stories = read_json_lines(parser.parse_args().data / "stories" / "public_domain.jsonl.gz")
    items = committed_items()
    entries = [entry_for(story, items[story["id"]]) for story in stories if story["id"] in items]
    lines = [json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in entries if entry["rows"]]
    write_text(EDITION, "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
