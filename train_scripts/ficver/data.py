"""A FicClaim config as training examples, with a record of exactly which rows they are."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ficclaim_core.errors import FicClaimError
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.recipe import SPLITS
from modeling_ficver import FicVerProcessor
from modeling_ficver.windows import Window

_BUILD_IT = "Give the folder that `ficclaim build` wrote, or a Hub dataset of that form."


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
        splits[name] = _examples(rows, max_train_stories if name == "train" else max_eval_stories)
    trained_on = {example.story_id for example in splits["train"]}
    if any(example.story_id in trained_on for example in splits["validation"] + splits["test"]):
        raise FicClaimError(f"{dataset}: a training story of {config} is also in another split. Split by story.")
    return splits


def _examples(rows: Any, max_stories: int | None) -> list[Example]:
    story_ids = list(rows.select_columns("story_id").to_dict()["story_id"])
    kept = set(list(dict.fromkeys(story_ids))[:max_stories])
    rows = rows.select([place for place, story_id in enumerate(story_ids) if story_id in kept])
    texts: dict[str, str] = {}
    examples = []
    for row in rows.select_columns([name for name in rows.column_names if name != "original_sentences"]).to_list():
        if not row["sentences"] or len(row["sentences"]) != len(row["labels"]):
            raise FicClaimError(f"Row {row['id']} does not have one label for each sentence. Build the dataset again.")
        sentences = [texts.setdefault(sentence, sentence) for sentence in row["sentences"]]
        evidence = (
            dict(zip(row["error_indices"], row["evidence_indices"], strict=True)) if row.get("evidence_indices") else {}
        )
        labels = np.array(row["labels"], dtype=bool)
        examples.append(
            Example(row["id"], row["story_id"], sentences, labels, evidence, row.get("edited_indices") or [])
        )
    return examples


def add_features(processor: FicVerProcessor, examples: Sequence[Example]) -> None:
    try:
        prepared = processor.prepare([example.sentences for example in examples])
    finally:
        processor.reader.close()
    for example, windows in zip(examples, prepared, strict=True):
        example.windows = windows


def training_items(examples: Sequence[Example], by_story: bool) -> list[Item]:
    """With `by_story`, a story's versions go together, so that a trained encoder reads their shared sentences once."""
    items = defaultdict(list)
    for place, example in enumerate(examples):
        for window in example.windows:
            items[example.story_id if by_story else place, window.first].append((example, window))
    return list(items.values())


def training_batch(processor: FicVerProcessor, items: Sequence[Item]) -> dict[str, Any]:
    pairs = [pair for item in items for pair in item]
    batch = processor.collate([window for _, window in pairs])
    rows, length = batch["sentence_mask"].shape
    labels, evidence = np.zeros((rows, length), dtype=bool), np.zeros((rows, length, length), dtype=bool)
    for row, (example, window) in enumerate(pairs):
        inside = range(window.first, window.first + len(window.sentences))
        labels[row, : len(inside)] = example.labels[inside.start : inside.stop]
        for error, sentences in example.evidence.items():
            if error in inside:
                evidence[row, error - inside.start, [each - inside.start for each in sentences if each in inside]] = (
                    True
                )
    batch["labels"] = torch.from_numpy(labels)
    batch["story_weights"] = torch.tensor([1 / len(item) / len(items) for item in items for _ in item])
    if evidence.any():
        batch["evidence_labels"] = torch.from_numpy(evidence)
    return batch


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
