"""Runs what is not yet done of a table."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM
from ficclaim_core.storage.outputs import Outputs
from train_scripts.ficver.results import dataset_record, read_results
from train_scripts.ficver.table.presets import TableRun

if TYPE_CHECKING:
    from accelerate import Accelerator

logger = logging.getLogger(__name__)


def _is_done(run: TableRun, output_dir: Path, llm: LLM | None) -> bool:
    """Whether the run's results are there. Results of other data or settings are never mixed in, or replaced."""
    results = read_results(run.folder(output_dir))
    if results is None:
        return False
    experiment = run.experiment
    fingerprint = dataset_record(experiment.dataset, experiment.config)["fingerprint"]
    asked = results["llm"]
    other_llm = asked and llm and asked["model"] != llm.model
    other_settings = any(results["experiment"].get(name) != value for name, value in experiment.record().items())
    if other_settings or results["dataset"]["fingerprint"] != fingerprint or other_llm:
        raise FicClaimError(
            f"{run.folder(output_dir)}: holds a run with other data or settings. Delete it, or change --output_dir."
        )
    return not (asked and asked["unanswered"])


def run_all(
    accelerator: "Accelerator",
    runs: Sequence[TableRun],
    output_dir: Path,
    llm: LLM | None = None,
    outputs: Outputs | None = None,
) -> None:
    from train_scripts.ficver.experiment import run_experiment
    from train_scripts.ficver.features import FeatureStore

    store = FeatureStore()
    waiting = [run for run in runs if not _is_done(run, output_dir, llm)]
    for number, run in enumerate(waiting, start=len(runs) - len(waiting) + 1):
        logger.info(f"Run {number} of {len(runs)}: {run.folder(Path()).relative_to('runs').as_posix()}")
        run_experiment(accelerator, run.experiment, run.folder(output_dir), llm, store, outputs)
