"""The config `grounded`: errors that contradict the story, among as many harmless edits that look just like them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ficclaim_dataset.grounded.bundled import marked_pairs
from ficclaim_dataset.grounded.edits import Edit, deal, grounded_row
from ficclaim_dataset.grounded.llm import edits_by_llm
from ficclaim_dataset.grounded.rules import edits_by_rule
from ficclaim_dataset.negated import ACCEPTED
from ficclaim_dataset.recipe import Recipe
from ficclaim_dataset.tables import Row


def grounded_rows(stories: Sequence[Row], recipe: Recipe, tally: Counter[str]) -> Iterator[Row]:
    for story, planned in zip(stories, _planned_rows(stories, recipe, tally), strict=True):
        for number, (errors, harmless) in enumerate(planned):
            tally[ACCEPTED] += len(errors) + len(harmless)
            yield grounded_row(story, number, errors, harmless)


def _planned_rows(stories: Sequence[Row], recipe: Recipe, tally: Counter[str]) -> list[Iterable[Sequence[list[Edit]]]]:
    """For each story, the errors and the harmless edits of each of its rows."""
    if recipe.grounded == "published":
        return [[[[Edit(**edit) for edit in some] for some in row] for row in story["rows"]] for story in stories]
    randoms = [random.Random(f"{recipe.seed}/grounded/{story['id']}") for story in stories]
    if recipe.grounded == "bundled":
        return [marked_pairs(story["id"], rng)[: recipe.draws] for story, rng in zip(stories, randoms, strict=True)]
    texts = [story["sentences"] for story in stories]
    found = edits_by_llm(recipe.open_llm(), texts, tally) if recipe.grounded == "llm" else edits_by_rule(texts, randoms)
    return [islice(deal(edits, rng), recipe.draws) for edits, rng in zip(found, randoms, strict=True)]
