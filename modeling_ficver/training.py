"""What the stock `Trainer` needs to train and evaluate on the dataset's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from ficclaim_core.errors import FicClaimError
from modeling_ficver.modeling_detector import IGNORED
from modeling_ficver.processing_ficver import FicVerProcessor
from modeling_ficver.windows import Window

LabelledWindow = tuple[Window, Sequence[int] | np.ndarray, Mapping[int, Sequence[int]]]
"""A window, its whole story's labels, and the evidence of that story's errors."""


@dataclass
class FicVerCollator:
    """`Trainer`'s `data_collator`, for rows with `sentences`, `labels` and perhaps `evidence_indices`.

    Args:
        processor: The model's processor.
    """

    processor: FicVerProcessor

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        if "labels" not in rows[0]:
            return dict(self.processor(rows))
        labelled = []
        for row, windows in zip(rows, self.processor.prepare([row["sentences"] for row in rows]), strict=True):
            if len(row["labels"]) != len(row["sentences"]):
                raise FicClaimError("A row does not have one label for each sentence. Use -100 for those to ignore.")
            errors = [index for index, label in enumerate(row["labels"]) if label == 1]
            evidence = dict(zip(errors, row["evidence_indices"], strict=True)) if row.get("evidence_indices") else {}
            labelled += [(window, row["labels"], evidence) for window in windows]
        return self.collate(labelled)

    def collate(self, labelled: Sequence[LabelledWindow]) -> dict[str, Any]:
        """A sentence that two windows share has its label in one of them."""
        batch = self.processor.collate([window for window, _, _ in labelled])
        rows, length = batch["sentence_mask"].shape
        labels, pointed = np.full((rows, length), IGNORED), np.zeros((rows, length, length), dtype=bool)
        for row, (window, story_labels, evidence) in enumerate(labelled):
            first, owned = window.first, window.owned
            labels[row, owned.start - first : owned.stop - first] = story_labels[owned.start : owned.stop]
            for error in filter(owned.__contains__, evidence):
                inside = [index - first for index in evidence[error] if 0 <= index - first < len(window.sentences)]
                pointed[row, error - first, inside] = True
        batch["labels"] = torch.from_numpy(labels)
        return batch | {"evidence_labels": torch.from_numpy(pointed)} if pointed.any() else batch


def compute_metrics(prediction: Any) -> dict[str, float]:
    """`Trainer`'s `compute_metrics`: `precision`, `recall` and `f1` at the model's threshold, and `roc_auc`.

    Args:
        prediction: The `EvalPrediction` that `Trainer` passes.
    """
    from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

    known = prediction.label_ids != IGNORED
    labels, probabilities, flags = (each[known] for each in (prediction.label_ids, *prediction.predictions))
    precision, recall, f1, _ = precision_recall_fscore_support(labels, flags, average="binary", zero_division=0)
    ranking = {"roc_auc": float(roc_auc_score(labels, probabilities))} if len(set(labels)) > 1 else {}
    return {"precision": float(precision), "recall": float(recall), "f1": float(f1), **ranking}
