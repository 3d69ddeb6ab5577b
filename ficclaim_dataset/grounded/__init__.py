"""The config `grounded`: errors that contradict the story, among as many harmless edits that look just like them."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ficclaim_dataset.grounded.edits import Edit, deal, grounded_row
from ficclaim_dataset.grounded.llm import edits_by_llm
from ficclaim_dataset.grounded.rules import edits_by_rule
from ficclaim_dataset.negated import ACCEPTED
from ficclaim_dataset.recipe import Recipe
from ficclaim_dataset.tables import Row


def grounded_rows(stories: Sequence[Row], recipe: Recipe, tally: Counter[str]) -> Iterator[Row]:
    if recipe.grounded == "published":
        for story in stories:
            for number, versions in enumerate(story["rows"]):
                errors, harmless = ([Edit(**edit) for edit in edits] for edits in versions)
                tally[ACCEPTED] += len(errors) + len(harmless)
                yield grounded_row(story, number, errors, harmless)
        return
    randoms = [random.Random(f"{recipe.seed}/grounded/{story['id']}") for story in stories]
    texts = [story["sentences"] for story in stories]
    found = edits_by_llm(recipe.open_llm(), texts, tally) if recipe.grounded == "llm" else edits_by_rule(texts, randoms)
    for story, edits, rng in zip(stories, found, randoms, strict=True):
        tally[ACCEPTED] += len(edits)
        for number, (errors, harmless) in enumerate(islice(deal(edits, rng), recipe.draws)):
            yield grounded_row(story, number, errors, harmless)
