"""Scores coreference and speakers on the LitBank books that training leaves out.

python -m benchmarks.engine.who_is_who [--litbank FOLDER] [--released CHECKOUT_OF_0.1.0]
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.record import record
from ficclaim_core.terminal import run_command
from ficclaim_core.text.cast import Cast
from ficclaim_core.text.document import Document
from ficclaim_core.text.story import Story
from train_scripts.cast.litbank import Labelled, LitBankBook, letters, read_litbank

SURE = 0.8
_THIRD_PERSON = ("he", "him", "his", "himself", "she", "her", "hers", "herself")
# Run inside a checkout of the release, which has other modules. It prints what `found_mentions` returns.
_RELEASED = """
import json, sys
from ficclaim_core.characters import find_cast
from ficclaim_core.document import Document
from ficclaim_core.tagging import tag_sentence
for text in json.load(sys.stdin):
    sentences = Document(text).sentences
    tokens = [tag_sentence(sentence.text) for sentence in sentences]
    cast = find_cast(tokens, [sentence.paragraph for sentence in sentences])
    print(json.dumps([
        [sum(map(str.isalnum, text[: one.span.start] + one.text[: words[m.last - 1].start])), m.entity,
         m.entity in cast.entities and not m.is_pronoun, 1]
        for one, words, mentions in zip(sentences, tokens, cast.mentions) for m in mentions
    ]))
"""


class Found(NamedTuple):
    position: int
    entity: str
    is_name: bool
    confidence: float


Pairs = list[tuple[Hashable, Hashable]]
"""For each item, its cluster by the labels and by the method."""


def found_mentions(book: LitBankBook, story: Story, cast: Cast) -> list[Found]:
    return [
        Found(
            letters(book.text[: one.span.start] + one.text[: tokens[m.last - 1].start]),
            m.entity,
            m.is_name,
            m.confidence,
        )
        for one, tokens, mentions in zip(story, story.tokens, cast.mentions, strict=True)
        for m in mentions
    ]


def found_speakers(book: LitBankBook, story: Story, cast: Cast) -> list[str | None]:
    starts = [letters(book.text[: sentence.span.start]) for sentence in story]
    return [cast.speakers[np.searchsorted(starts, one.start, "right") - 1] for one in book.quotations]


def nearest_names(book: LitBankBook, found: Sequence[Found]) -> list[str | None]:
    """The trivial speaker: whoever is named closest to the quotation, outside any quotation."""
    names = [one for one in found if one.is_name and not book.speaker_between(one.position, one.position + 1)]
    return [
        min(names, key=lambda name: max(one.start - name.position, name.position - one.end)).entity if names else None
        for one in book.quotations
    ]


def last_names(book: LitBankBook, found: Sequence[Found]) -> list[Found]:
    """The trivial coreference: every he or she is whoever was named last."""
    names = [one for one in found if one.is_name]
    return names + [
        Found(mention.start, earlier[-1].entity, False, 1)
        for mention in book.mentions
        if mention.text.lower() in _THIRD_PERSON and (earlier := [one for one in names if one.position < mention.start])
    ]


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def b_cubed(pairs: Pairs) -> float:
    both, sizes = Counter(pairs), [Counter(pair[side] for pair in pairs) for side in (0, 1)]
    return f1(*(sum(n * n / sizes[side][pair[side]] for pair, n in both.items()) / len(pairs) for side in (0, 1)))


def average_f1(books: Sequence[Pairs]) -> float:
    """The mean of MUC, B-cubed and CEAF-e, over all books together."""
    pairs: Pairs = [((n, gold), (n, found)) for n, book in enumerate(books) for gold, found in book]
    clusters = [len({pair[side] for pair in pairs}) for side in (0, 1)]
    links = len(pairs) - len(set(pairs))
    muc = f1(*(links / max(1, len(pairs) - count) for count in clusters))
    aligned = 0.0
    for book in books:
        sizes = [Counter(pair[side] for pair in book) for side in (0, 1)]
        rows, columns = ({key: n for n, key in enumerate(size)} for size in sizes)
        likeness = np.zeros((len(rows), len(columns)))
        for (gold, found), count in Counter(book).items():
            likeness[rows[gold], columns[found]] = 2 * count / (sizes[0][gold] + sizes[1][found])
        aligned += likeness[linear_sum_assignment(likeness, maximize=True)].sum()
    return (muc + b_cubed(pairs) + f1(*(aligned / count for count in clusters))) / 3


def score(
    books: Sequence[LitBankBook], mentions: Sequence[list[Found]], speakers: Sequence[list[str | None]] | None
) -> dict[str, Any]:
    clusters: list[Pairs] = []
    pronouns: list[tuple[bool, float]] = []
    speech: list[Pairs] = []
    for number, (book, found) in enumerate(zip(books, mentions, strict=True)):
        given: dict[Labelled | None, Found] = {book.mention_at(one.position): one for one in found}
        clusters.append([(one.entity, given[one].entity if one in given else one) for one in book.mentions])
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for mention, one in given.items():
            if mention and one.is_name:
                votes[one.entity][mention.entity] += 1
        meant = {name: counts.most_common(1)[0][0] for name, counts in votes.items()}
        named = {one.entity for one in book.mentions if one.form == "PROP"}
        for mention in book.mentions:
            if mention.text.lower() in _THIRD_PERSON:
                guess = given.get(mention)
                is_right = guess is not None and meant.get(guess.entity) == mention.entity
                pronouns += [(is_right, guess.confidence * (guess.entity in meant) if guess else 0)] * (
                    mention.entity in named or bool(guess and guess.entity in meant)
                )
        if speakers and book.quotations:
            speech.append(
                [(one.entity, who or one) for one, who in zip(book.quotations, speakers[number], strict=True)]
            )
    sure = [is_right for is_right, confidence in pronouns if confidence >= SURE]
    all_speech: Pairs = [((n, gold), (n, who)) for n, book in enumerate(speech) for gold, who in book]
    return {
        "coreference (average F1)": round(100 * average_f1(clusters), 1),
        "he and she given the right name (%)": round(100 * sum(right for right, _ in pronouns) / len(pronouns), 1),
        "of those given surely (%)": round(100 * sum(sure) / len(sure), 1),
        "speakers (B³)": round(100 * b_cubed(all_speech), 1) if speakers else "none",
    }


def measure(options: argparse.Namespace) -> None:
    books = [book for book in read_litbank(options.litbank) if book.is_held_out]
    stories = [Story(Document(book.text).sentences) for book in books]
    mentions = [found_mentions(book, story, story.cast) for book, story in zip(books, stories, strict=True)]
    speakers = [found_speakers(book, story, story.cast) for book, story in zip(books, stories, strict=True)]
    rows = [{"method": "this analysis", **score(books, mentions, speakers)}]
    if options.released:
        texts = json.dumps([book.text for book in books])
        printed = subprocess.check_output(
            [sys.executable, "-c", _RELEASED], input=texts, text=True, cwd=options.released
        )
        released = [[Found(*row) for row in json.loads(line)] for line in printed.splitlines()]
        rows.append({"method": "the rules of 0.1.0", **score(books, released, None)})
    trivial = score(books, list(map(last_names, books, mentions)), list(map(nearest_names, books, mentions)))
    rows.append({"method": "trivial: the nearest name", **trivial})
    rows.append(dict(zip(rows[0], ("BookNLP small, as published", 76.4, "", "", 86.4), strict=True)))
    counts = {"mentions": sum(len(book.mentions) for book in books), "quotations": sum(map(len, speakers))}
    command = "python -m benchmarks.engine.who_is_who --released CHECKOUT"
    record("who-is-who", command, {"scores": rows}, books=[book.name for book in books], **counts)
    print(*rows, len(books), counts, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--litbank", type=Path, help="a checkout of dbamman/litbank (default: download a pinned commit)"
    )
    parser.add_argument("--released", type=Path, help="a checkout of release 0.1.0, to score its rules too")
    raise SystemExit(run_command("who_is_who", lambda: measure(parser.parse_args())))
