"""The paper's own examples, with GPT-3.5's negations, from a copy of `Derposoft/plot_hole_detection_next`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import mode

from ficclaim_core.errors import FicClaimError
from ficclaim_core.progress import progress
from ficclaim_core.storage.files import read_text
from ficclaim_dataset.negated import make_row
from ficclaim_dataset.recipe import Recipe, error_count
from ficclaim_dataset.sources import SourceStory
from ficclaim_dataset.sources.corpus import StoryShards
from ficclaim_dataset.sources.downloads import split_by_id
from ficclaim_dataset.sources.splits import Splitter
from ficclaim_dataset.tables import Row

SOURCE = "the FicClaim authors' examples"
_NAME = re.compile(r"synthetic_(.+)_\d+-err_continuity(\d+)\.txt")


def gather_authors(recipe: Recipe, folder: Path) -> StoryShards:
    """Fill `folder` with their stories, each with the `versions` that they made of it."""
    by_story = defaultdict(list)
    for path in (path for source in recipe.stories for path in Path(source).rglob("synthetic_*.txt")):
        if name := _NAME.fullmatch(path.name):
            by_story[name[1]].append((int(name[2]), path))
    if not by_story:
        raise FicClaimError(
            "--negator authors found no example. Give --stories a copy of github.com/Derposoft/"
            "plot_hole_detection_next, or of its FicClaim/documents."
        )
    corpus = StoryShards(folder)
    with closing(Splitter()) as splitter:
        for story_id in progress(sorted(by_story)[: recipe.max_stories], "Reading the authors' examples"):
            record = _story(story_id, [path for _, path in sorted(by_story[story_id])], corpus.skipped)
            text = " ".join(record["sentences"])
            if admitted := splitter.admit(text, story_id, split_by_id(story_id)):
                corpus.add(SourceStory(text, SOURCE), admitted[1], record)
            else:
                corpus.skipped["a copy, or a near copy of a story in another split"] += 1
    return corpus


def authors_rows(story: Row, config: str, draws: int) -> Iterator[Row]:
    versions = [version for version in story["versions"] if len(version) == error_count(config)]
    for number, version in enumerate(versions[:draws]):
        yield make_row(story, config, number, dict(version), [index for index, _ in version])


def _story(story_id: str, paths: list[Path], skipped: Counter[str]) -> Row:
    """No file holds the story as written, so each sentence comes from the versions that leave it alone."""
    examples = list(map(_example, paths))
    length = mode(len(lines) for _, lines in examples)
    # A negation of several lines has moved the sentences after it away from their labels.
    aligned = [(errors, lines) for errors, lines in examples if len(lines) == length > max(errors, default=0)]
    if lost := len(examples) - len(aligned):
        skipped["examples whose lines do not match their labels"] += lost
    sentences = [
        mode([lines[index] for errors, lines in aligned if index not in errors] or [""]) for index in range(length)
    ]
    versions = [[(index, lines[index]) for index in errors] for errors, lines in aligned]
    return {"id": story_id, "sentences": sentences, "versions": versions}


def _example(path: Path) -> tuple[list[int], list[str]]:
    header, *lines = read_text(path).replace("\r\n", "\n").removesuffix("\n").split("\n")
    if not re.fullmatch(r"continuity \[[\d, ]*\]\s*", header):
        raise FicClaimError(f"{path}: its first line does not list the errors. Copy the repository again.")
    return sorted({int(number) for number in re.findall(r"\d+", header)}), lines
