"""A FicClaim config as training examples, with a record of exactly which rows they are."""

import hashlib
import json
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ficclaim_core.errors import FicClaimError
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.recipe import SPLITS
from modeling_ficver import FicVerCollator, FicVerProcessor
from modeling_ficver.windows import Window

_BUILD_IT = "Give the folder that `ficclaim build` wrote, or a Hub dataset of that form."
_DENIAL = re.compile(r"(?i)\b(?:not|no|never|nothing|nobody|cannot)\b|n['’]t\b")
# For each sound sentence of a story that looks like an error, the errors and other sentences that are trained on.
ERRORS_PER_LOOKALIKE, OTHERS_PER_LOOKALIKE = 1.0, 0.3


@dataclass
class Example:
    id: str
    story_id: str
    sentences: list[str]
    labels: np.ndarray
    evidence: dict[int, list[int]] = field(default_factory=dict)
    """For each error, the sentences that it contradicts, where the config records them."""
    edited: list[int] = field(default_factory=list)
    """The errors and the harmless edits, where the config has both."""
    windows: list[Window] = field(default_factory=list)


Item = list[tuple[Example, Window]]
"""What the training loop counts as one example: a window, or the same window of several versions of a story."""


def load_splits(
    dataset: str, config: str, max_train_stories: int | None = None, max_eval_stories: int | None = None
) -> dict[str, list[Example]]:
    """The three splits. A limit keeps the first stories of a split, each with all its versions."""
    import datasets

    if not Path(dataset).exists() and Path(dataset).parent.exists():
        raise FicClaimError(f"{dataset}: no such folder. {_BUILD_IT}")
    datasets.disable_progress_bars()
    splits = {}
    for name in SPLITS:
        rows = open_split(dataset, config, name)
        if missing := {"id", "story_id", "sentences", "labels"} - set(rows.column_names):
            raise FicClaimError(f"{dataset}: {config} lacks the columns {', '.join(sorted(missing))}. {_BUILD_IT}")
        splits[name] = examples_of(_first_stories(rows, max_train_stories if name == "train" else max_eval_stories))
    trained_on = {example.story_id for example in splits["train"]}
    if any(example.story_id in trained_on for example in splits["validation"] + splits["test"]):
        raise FicClaimError(f"{dataset}: a training story of {config} is also in another split. Split by story.")
    return splits


def _first_stories(rows: Any, max_stories: int | None) -> list[dict[str, Any]]:
    story_ids = list(rows.select_columns("story_id").to_dict()["story_id"])
    kept = set(list(dict.fromkeys(story_ids))[:max_stories])
    rows = rows.select([place for place, story_id in enumerate(story_ids) if story_id in kept])
    return rows.select_columns([name for name in rows.column_names if name != "original_sentences"]).to_list()


def examples_of(rows: Iterable[dict[str, Any]]) -> list[Example]:
    texts: dict[str, str] = {}
    examples = []
    for row in rows:
        if not row["sentences"] or len(row["sentences"]) != len(row["labels"]):
            raise FicClaimError(f"Row {row['id']} does not have one label for each sentence. Build the dataset again.")
        sentences = [texts.setdefault(sentence, sentence) for sentence in row["sentences"]]
        cited, edited = row.get("evidence_indices"), row.get("edited_indices") or []
        evidence = dict(zip(row["error_indices"], cited, strict=True)) if cited else {}
        labels = np.array(row["labels"], dtype=bool)
        examples.append(Example(row["id"], row["story_id"], sentences, labels, evidence, edited))
    return examples


def hard_sentences(examples: Sequence[Example]) -> list[Example]:
    """One-sentence examples. Most of a story is plainly sound, so steps go to errors and to what looks like them:
    the harmless edits where there are any, and else the author's own denials.
    """
    stories: dict[str, dict[str, bool]] = defaultdict(dict)
    edits = {example.sentences[index] for example in examples for index in example.edited}
    for example in examples:
        stories[example.story_id] |= zip(example.sentences, example.labels.tolist(), strict=True)
    chosen = []
    for story_id, labels in stories.items():
        errors = [text for text, is_error in labels.items() if is_error]
        sound = [text for text, is_error in labels.items() if not is_error]
        alike = [text for text in sound if (text in edits if edits else _DENIAL.search(text))]
        others = [text for text in sound if text not in alike]
        texts, generator = list(alike), random.Random(story_id)
        for group, share in ((errors, ERRORS_PER_LOOKALIKE), (others, OTHERS_PER_LOOKALIKE)):
            texts += generator.sample(group, min(len(group), math.ceil(share * max(1, len(alike)))))
        chosen += [Example(story_id, story_id, [text], np.array([labels[text]])) for text in texts]
    return chosen


def add_features(processor: FicVerProcessor, examples: Sequence[Example]) -> None:
    with closing(processor.reader):
        prepared = processor.prepare([example.sentences for example in examples])
    for example, windows in zip(examples, prepared, strict=True):
        example.windows = windows


def training_items(examples: Sequence[Example], by_story: bool) -> list[Item]:
    """With `by_story`, a story's versions go together, so that a trained encoder reads their shared sentences once."""
    items = defaultdict(list)
    for place, example in enumerate(examples):
        group = example.story_id if by_story else place
        for window in example.windows:
            items[group, window.first].append((example, window))
    return list(items.values())


def training_batch(processor: FicVerProcessor, items: Sequence[Item]) -> dict[str, Any]:
    labelled = [(window, example.labels, example.evidence) for item in items for example, window in item]
    weights = torch.tensor([1 / len(item) / len(items) for item in items for _ in item])
    return FicVerCollator(processor).collate(labelled) | {"story_weights": weights}


def describe_split(examples: Sequence[Example]) -> dict[str, Any]:
    return {
        "stories": len({example.story_id for example in examples}),
        "rows": len(examples),
        "errors": sum(int(example.labels.sum()) for example in examples),
        "sha256": _digest(examples),
    }


def story_hashes(examples: Sequence[Example]) -> dict[str, str]:
    """Each story's id, with a hash of its rows."""
    stories = defaultdict(list)
    for example in examples:
        stories[example.story_id].append(example)
    return {story_id: _digest(rows)[:12] for story_id, rows in stories.items()}


def _digest(examples: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        fields = [example.id, example.sentences, np.flatnonzero(example.labels).tolist(), example.evidence]
        digest.update(json.dumps(fields).encode())
    return digest.hexdigest()
