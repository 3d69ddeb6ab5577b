"""`results.json` of the verifier's and the corrector's trainers."""

import argparse
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ficclaim_core.storage.files import write_json
from hub_cards.runs import Run, public_name, rounded_scores, with_record
from train_scripts.common.settings import TrainingSettings

if TYPE_CHECKING:
    from train_scripts.claims.data import ClaimSplits
    from train_scripts.common.loop import History

RESULTS_FORMAT = 1


def write_results(
    folder: Path,
    arguments: argparse.Namespace,
    settings: TrainingSettings,
    splits: "ClaimSplits",
    history: "History",
    **details: Any,
) -> None:
    """`results.json`: what a model card needs. It is written last, so it marks a finished run."""
    data: dict[str, Any] = {
        "name": arguments.data.resolve().name,
        "test_name": arguments.test_data.name if arguments.test_data else None,
        "rows": {name: len(claims) for name, claims in vars(splits).items()},
    }
    if arguments.data.is_dir():
        from evigenerate.data.dataset import read_description

        data["generated_evidence"] = read_description(arguments.data)
    record = {"format": RESULTS_FORMAT, "base_model": arguments.base_model, "data": data, "settings": asdict(settings)}
    record |= details | {"history": asdict(history)}
    write_json(folder / "results.json", with_record(record, claims_run(record)))


def claims_run(results: Mapping[str, Any]) -> Run:
    data, baseline = results["data"], results["baseline"] or {}
    generated = data.get("generated_evidence")
    training = {
        "data": data["name"],
        "test data": data["test_name"],
        "evidence written by": generated and f"{public_name(generated['llm'])}, {generated['strategy']}",
        **{f"{split} claims": count for split, count in data["rows"].items()},
        **{name: value for name, value in results["method"].items() if name != "calibration"},
        **results["settings"],
        "chosen epoch": results["history"]["best_epoch"],
    }
    return Run(
        base=results["base_model"],
        dataset=data["test_name"] or data["name"],
        scores=rounded_scores(results["metrics"] or {}),
        baseline_name=baseline.get("name", ""),
        baseline_scores=rounded_scores(baseline),
        losses=results["history"]["losses"],
        training=training,
    )
