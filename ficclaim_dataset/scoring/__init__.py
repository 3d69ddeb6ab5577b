"""Scores any system's predictions against a split."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_dataset.scoring.metrics import ratio, roc_auc, sentence_figures
from ficclaim_dataset.tables import Row

THRESHOLD = 0.5


@dataclass(frozen=True)
class _Prediction:
    flagged: list[int]
    scores: list[float]
    evidence: dict[int, list[int]] | None


def score(predictions: Iterable[Mapping[str, Any]], rows: Iterable[Row]) -> dict[str, float | int | None]:
    """Sentence-level figures, in which a row with no prediction counts as one where nothing was flagged.

    A figure that the data cannot give is None.

    Args:
        predictions: Each has the row's `id` and one of `error_indices`, `labels` or `scores`. It may add `scores` for
            ROC-AUC, and `evidence_indices`, one list for each error.
        rows: The split, as `load_dataset` gives it.
    """
    waiting = _by_id(predictions)
    counts: Counter[str] = Counter()
    edited: list[tuple[int, float]] = []
    for row in rows:
        given = waiting.pop(row["id"], None)
        prediction = _read(given or {"error_indices": []}, row)
        truth, flagged = set(row["error_indices"]), set(prediction.flagged)
        counts.update(rows=1, missing=given is None, sentences=len(row["sentences"]), exact=truth == flagged)
        counts.update(hits=len(truth & flagged), false_alarms=len(flagged - truth), misses=len(truth - flagged))
        counts.update(clean=not truth, clean_flagged=bool(flagged and not truth))
        edited += [(int(index in truth), prediction.scores[index]) for index in row.get("edited_indices", ())]
        if prediction.evidence is not None and "evidence_indices" in row:
            counts.update(with_evidence=1, right_evidence=_right_evidence(prediction.evidence, row))
    if waiting:
        raise FicClaimError(
            f"{len(waiting):,} predictions, such as {next(iter(waiting))!r}, are for no row of this split. "
            "Check --dataset, --config and --split."
        )
    return _figures(counts, edited)


def _by_id(predictions: Iterable[Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    found: dict[str, Mapping[str, Any]] = {}
    for number, prediction in enumerate(predictions, start=1):
        if not isinstance(prediction.get("id"), str):
            raise FicClaimError(f"Prediction {number} has no `id` string. Copy it from the dataset's row.")
        if found.setdefault(prediction["id"], prediction) is not prediction:
            raise FicClaimError(f"There are two predictions for {prediction['id']!r}. Keep one.")
    if not found:
        raise FicClaimError("There are no predictions. Give one JSON object a line, with `id` and `error_indices`.")
    return found


def _read(given: Mapping[str, Any], row: Row) -> _Prediction:
    count = len(row["sentences"])

    def refuse(field: str, wanted: str) -> FicClaimError:
        return FicClaimError(f"The prediction for {row['id']!r} has bad `{field}`. Give {wanted}.")

    def indices(field: str, values: Any) -> list[int]:
        if not isinstance(values, list) or not all(type(value) is int and 0 <= value < count for value in values):
            raise refuse(field, f"a list of sentence numbers from 0 to {count - 1}")
        return values

    def per_sentence(field: str) -> list[float] | None:
        values = given.get(field)
        numbers = isinstance(values, list) and all(isinstance(v, int | float) and math.isfinite(v) for v in values)
        if values is not None and not (numbers and len(values) == count):
            raise refuse(field, f"one number for each of its {count} sentences")
        return values

    labels, scores = per_sentence("labels"), per_sentence("scores")
    if given.get("error_indices") is not None:
        flagged = indices("error_indices", given["error_indices"])
    elif values := labels or scores:
        flagged = [index for index, value in enumerate(values) if value > THRESHOLD]
    else:
        raise refuse("error_indices", "that list, or `labels` or `scores`")
    evidence = given.get("evidence_indices")
    if evidence is not None:
        if not isinstance(evidence, list) or len(evidence) != len(flagged):
            raise refuse("evidence_indices", "one list for each error")
        evidence = {index: indices("evidence_indices", some) for index, some in zip(flagged, evidence, strict=True)}
    return _Prediction(flagged, scores or [float(index in flagged) for index in range(count)], evidence)


def _right_evidence(evidence: dict[int, list[int]], row: Row) -> int:
    """Only as many sentences are read as the error needs, so listing the whole story earns nothing."""
    wanted = zip(row["error_indices"], row["evidence_indices"], row["evidence_needed"], strict=True)
    return sum(len(set(evidence.get(index, [])[:needed]) & set(true)) == needed for index, true, needed in wanted)


def _figures(counts: Counter[str], edited: list[tuple[int, float]]) -> dict[str, float | int | None]:
    hits, false_alarms, misses = counts["hits"], counts["false_alarms"], counts["misses"]
    figures = sentence_figures(hits, false_alarms, misses, counts["sentences"])
    return {
        "rows": counts["rows"],
        "rows_without_prediction": counts["missing"],
        **{name: value for name, value in figures.items() if name not in ("micro_precision", "micro_recall")},
        "exact_rows": ratio(counts["exact"], counts["rows"]),
        "false_alarms_per_row": ratio(false_alarms, counts["rows"]),
        "clean_rows_flagged": counts["clean_flagged"] / counts["clean"] if counts["clean"] else None,
        "edit_roc_auc": roc_auc((label for label, _ in edited), (value for _, value in edited)),
        "evidence_accuracy": ratio(counts["right_evidence"], hits) if counts["with_evidence"] else None,
        "found_with_evidence": ratio(counts["right_evidence"], hits + misses) if counts["with_evidence"] else None,
    }
