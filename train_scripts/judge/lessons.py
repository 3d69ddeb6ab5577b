"""Edited stories, read and ranked once, in the form that the matcher and the judges learn from."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from ficclaim_core.embedding import Embedder
from ficclaim_core.terminal import progress
from plotcheck.local.candidates import Ranker
from plotcheck.local.features import Features
from plotcheck.local.story import Story
from train_scripts.judge.drafts import Draft, Edit, analyse, drafts, read_parts
from train_scripts.judge.ranker import chosen_rows

# A worker takes some seconds to start, and a few hundred megabytes.
STORIES_PER_WORKER = 8
MOST_WORKERS = 16


class Slip(NamedTuple):
    name: str
    kind: str
    passage: int
    evidence: list[int]
    twin: tuple[str, str]
    """The first evidence and the harmless edit, as the judges read them."""


class Ranked(NamedTuple):
    """One version of a story, with the ranker's scores for some of its sentences against all."""

    readings: list[str]
    rows: np.ndarray
    scores: np.ndarray
    targets: np.ndarray
    slips: list[Slip]


class Lesson(NamedTuple):
    clean: Ranked
    edited: list[Ranked]


def read_lessons(texts: dict[str, str], edits: Sequence[Edit], ranker_file: Path) -> list[Lesson]:
    by_story = defaultdict(list)
    for edit in edits:
        by_story[edit["story_id"]].append(edit)
    # The longest go first, so that the workers end together.
    ids = sorted(by_story, key=lambda story_id: -len(texts[story_id]))
    jobs = ([texts[each] for each in ids], [by_story[each] for each in ids], [ranker_file] * len(ids))
    workers = min(os.cpu_count() or 1, MOST_WORKERS, len(ids) // STORIES_PER_WORKER)
    if workers < 2:
        return list(progress(map(_lesson, *jobs), "Reading stories", len(ids)))
    with ProcessPoolExecutor(workers, get_context("spawn"), torch.set_num_threads, (1,)) as pool:
        return list(progress(pool.map(_lesson, *jobs), "Reading stories", len(ids)))


def _lesson(text: str, edits: list[Edit], ranker_file: Path) -> Lesson:
    texts, ranker = {edits[0]["story_id"]: text}, Ranker.load(ranker_file)
    [part] = read_parts(texts, edits).values()
    story = analyse(part)
    clean = _ranked(ranker, story, torch.arange(len(story)), torch.zeros(0), [])
    edited = [
        _ranked(ranker, broken.story, *chosen_rows(broken), slips)
        for broken, sound in zip(drafts(texts, edits, "broken"), drafts(texts, edits, "sound"), strict=True)
        if (slips := _slips(broken, sound))
    ]
    return Lesson(clean, edited)


@torch.inference_mode()
def _ranked(ranker: Ranker, story: Story, rows: torch.Tensor, targets: torch.Tensor, slips: list[Slip]) -> Ranked:
    features = Features(story, _embedder())
    scores = ranker.scores(ranker.describe(features), torch.from_numpy(features.of_pairs(0, len(story)))[rows], rows)
    return Ranked(story.readings, rows.numpy(), scores.half().numpy(), targets.numpy(), slips)


def _slips(broken: Draft, sound: Draft) -> list[Slip]:
    slips = []
    for edit, passage, evidence in zip(broken.edits, broken.passages, broken.evidence, strict=True):
        if evidence and edit in sound.edits and sound.evidence[number := sound.edits.index(edit)]:
            twin = sound.story.pair_reading(*sorted((sound.evidence[number][0], sound.passages[number])))
            name = f"{broken.story_id}/{edit['edit'][0]}/{edit['kind']}"
            slips.append(Slip(name, edit["kind"], passage, evidence, twin))
    return slips


@cache
def _embedder() -> Embedder:
    return Embedder()
