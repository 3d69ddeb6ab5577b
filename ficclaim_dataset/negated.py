"""The paper's recipe: draw sentences uniformly, replace each with its negation, and label it 1."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ficclaim_core.errors import FicClaimError
from ficclaim_dataset.negators import Negator, Rejection
from ficclaim_dataset.recipe import Recipe, error_count
from ficclaim_dataset.tables import Row

MOST_MIXED_ERRORS = 5
ACCEPTED = "accepted"
# A draw that repeats an earlier row of its story is tried again this often.
REDRAWS = 50

Negations = dict[str, str | Rejection]


@dataclass
class _Draw:
    """The first `count` negatable sentences in a random `order` are a uniform sample of the negatable ones."""

    sentences: list[str]
    order: list[int]
    count: int

    def chosen(self, known: Negations) -> list[int]:
        """The indices of the sample, counting on the sentences that have not been tried."""
        hopeful = (index for index in self.order if not isinstance(known.get(self.sentences[index]), Rejection))
        return sorted(islice(hopeful, self.count))


def config_of_id(row_id: str) -> str:
    """An id is `STORY#CONFIG-NUMBER`, so predictions cannot be scored against another config by mistake."""
    if match := re.search(r"#(\w+)-\d+$", row_id):
        return match[1]
    raise FicClaimError(f"{row_id[:80]!r} is not a row's id. Copy `id` from the dataset's row, or give --config.")


def make_row(story: Row, config: str, number: int, edited: Mapping[int, str], errors: Sequence[int]) -> Row:
    original = story["sentences"]
    return {
        "id": f"{story['id']}#{config}-{number}",
        "story_id": story["id"],
        "sentences": [edited.get(index, sentence) for index, sentence in enumerate(original)],
        "labels": [int(index in errors) for index in range(len(original))],
        "error_indices": list(errors),
        "original_sentences": original,
    }


def negated_rows(
    stories: Sequence[Row], config: str, recipe: Recipe, negator: Negator, tally: Counter
) -> Iterator[Row]:
    """Up to `recipe.draws` rows a story. They depend on the story, config and seed alone, and none is a repeat."""
    known: Negations = {}
    randoms = [random.Random(f"{recipe.seed}/{config}/{story['id']}") for story in stories]
    samples: list[dict[tuple[int, ...], None]] = [{} for _ in stories]
    for _ in range(1 + REDRAWS):
        draws = [
            (found, _draw(story["sentences"], config, rng))
            for story, rng, found in zip(stories, randoms, samples, strict=True)
            for _ in range(recipe.draws - len(found))
        ]
        _negate_chosen([draw for _, draw in draws], negator, known)
        for found, draw in draws:
            if len(chosen := draw.chosen(known)) == draw.count:
                found[tuple(chosen)] = None
    tally.update(str(result) if isinstance(result, Rejection) else ACCEPTED for result in known.values())
    for story, found in zip(stories, samples, strict=True):
        for number, errors in enumerate(found):
            yield make_row(story, config, number, {index: known[story["sentences"][index]] for index in errors}, errors)


def _draw(sentences: list[str], config: str, rng: random.Random) -> _Draw:
    count = error_count(config) or rng.randint(0, MOST_MIXED_ERRORS)
    return _Draw(sentences, rng.sample(range(len(sentences)), len(sentences)), count)


def _negate_chosen(draws: list[_Draw], negator: Negator, known: Negations) -> None:
    """Work in rounds over all draws, so that an LLM gets many sentences at once and none that is not needed."""
    while draws:
        untried = [[draw.sentences[i] for i in draw.chosen(known) if draw.sentences[i] not in known] for draw in draws]
        draws = [draw for draw, sentences in zip(draws, untried, strict=True) if sentences]
        if wanted := list(dict.fromkeys(sentence for sentences in untried for sentence in sentences)):
            known.update(zip(wanted, negator(wanted), strict=True))
