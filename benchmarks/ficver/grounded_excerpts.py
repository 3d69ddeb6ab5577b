"""More rows for FicVer's pair ranking: the default engine's training errors, in excerpts the size of a short story."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.dataset.grounded_edition import located
from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import split_sentences
from ficclaim_dataset.grounded.edits import Edit, grounded_row
from ficclaim_dataset.grounded.published import edit_of
from ficclaim_dataset.tables import Row
from train_scripts.engine.edits import load_book_edits, load_edits, load_texts, read_parts

ERRORS_PER_EXCERPT = 5
# On each side of an error and of its evidence.
CONTEXT_SENTENCES = 3


def excerpt_rows(data: Path) -> Iterator[Row]:
    items = [*load_edits("train"), *load_book_edits("train")]
    by_story = defaultdict(list)
    for item in items:
        by_story[item["story_id"]].append(item)
    for story_id, text in read_parts(load_texts(data, "train"), items).items():
        bounds = split_sentences(text)
        sentences = [plain(text[start:end]) for start, end in bounds]
        edits = [edit_of(text, bounds, found) for item in by_story[story_id] if (found := located(text, bounds, item))]
        random.Random(story_id).shuffle(edits)
        for number, errors in enumerate(_groups(edits)):
            yield _excerpt(story_id, sentences, number, errors)


def _groups(edits: Sequence[Edit]) -> list[list[Edit]]:
    groups: list[list[Edit]] = []
    for edit in edits:
        with_room = (group for group in groups if len(group) < ERRORS_PER_EXCERPT)
        if (home := next((group for group in with_room if not any(map(edit.clashes, group))), None)) is None:
            groups.append(home := [])
        home.append(edit)
    return groups


def _excerpt(story_id: str, sentences: Sequence[str], number: int, errors: Sequence[Edit]) -> Row:
    reach = range(-CONTEXT_SENTENCES, CONTEXT_SENTENCES + 1)
    near = {index + step for edit in errors for index in (edit.index, *edit.evidence) for step in reach}
    places = {index: place for place, index in enumerate(sorted(near.intersection(range(len(sentences)))))}
    moved = [
        replace(edit, index=places[edit.index], evidence=[places[each] for each in edit.evidence]) for edit in errors
    ]
    return grounded_row({"id": story_id, "sentences": [sentences[index] for index in places]}, number, moved, [])
