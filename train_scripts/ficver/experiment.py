"""One run: features, training, a threshold from the validation split, figures from the test split."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import Accelerator
from accelerate.utils import gather_object, set_seed
from transformers.utils.logging import disable_progress_bar

from ficclaim_core import __version__
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM
from ficclaim_core.models.loading import model_fingerprint
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.files import read_json, write_json, write_text
from ficclaim_core.storage.outputs import Outputs
from hub_cards.artifacts import model_files
from hub_cards.runs import with_record
from modeling_ficver import FicVerProcessor, llm_baseline
from modeling_ficver.graphs.graph import mean_statistics
from modeling_ficver.inference import find_evidence, load_detector, score_batch, use_fast_dtype
from modeling_ficver.modeling_detector import Detector
from modeling_ficver.windows import Scores, join_scores
from train_scripts.common import loop
from train_scripts.ficver import data, metrics
from train_scripts.ficver.building import new_model, trainable
from train_scripts.ficver.catalogue import Experiment, TrainingRecipe
from train_scripts.ficver.data import Example
from train_scripts.ficver.features import FeatureStore
from train_scripts.ficver.references import regex_figures
from train_scripts.ficver.results import FORMAT_VERSION, RESULTS, dataset_record, ficver_run, read_results

EVALUATION_BATCH = 20


def run_experiment(
    accelerator: Accelerator,
    experiment: Experiment,
    output_dir: Path,
    llm: LLM | None = None,
    store: FeatureStore | None = None,
    outputs: Outputs | None = None,
) -> dict[str, Any]:
    """Train and test, leave the model and `results.json` in `output_dir`, and return the results."""
    source = experiment.init_from or experiment.encoder_from
    outputs = outputs or Outputs()
    outputs.check(model_files(output_dir).values())
    recipe, patience, started = experiment.recipe, experiment.patience, time.process_time()
    store = store or FeatureStore()
    with accelerator.main_process_first():
        splits = store.examples(experiment)
        set_seed(recipe.settings.seed)
        if experiment.init_from:
            model = load_detector(experiment.init_from)
            model.config.update(recipe.options)
        else:
            model = new_model(recipe, splits["train"], experiment.encoder_from)
        _refuse_seen_stories(experiment.encoder_from, splits["validation"] + splits["test"])
        use_fast_dtype(model.to(accelerator.device).eval())
        judge = llm_baseline.connect(model, llm) if recipe.options.get("baseline") == "llm" else None
        processor = FicVerProcessor(model.config)
        store.add_features(experiment, model, processor)
    described = {name: data.describe_split(examples) for name, examples in splits.items()}
    started_from = _earlier_training(source)
    run_id = cache_key(asdict(experiment), described, model_fingerprint(source or ""))
    run = _Session(accelerator, model, processor, recipe, splits["validation"])
    history = None if "text" in model.config.inputs else run.train(splits["train"], output_dir, run_id, patience)
    # A fixed threshold with nothing to train needs no validation, which would double an LLM's bill.
    validation = None if history is None and recipe.threshold is not None else run.validation_scores(history)
    model.config.threshold = threshold = run.threshold(validation or [])

    test, scores = splits["test"], run.score(splits["test"])
    unanswered = sum(gather_object([judge.unanswered])) if judge else 0
    if unanswered == sum(len(example.windows) for example in test):
        raise FicClaimError(
            "The LLM gave no usable reply, so there is nothing to score. Check the model and the server."
        )
    scores = [
        _with_evidence(processor, example, scored, threshold) for example, scored in zip(test, scores, strict=True)
    ]
    graphs = [window.graph for example in test for window in example.windows if window.graph is not None]
    results = {
        "format_version": FORMAT_VERSION,
        **metrics.all_figures(test, scores, threshold),
        "f1_interval": metrics.f1_interval(test, scores, threshold),
        "threshold": threshold,
        "f1_at_chosen_threshold": validation
        and metrics.f1_score(test, scores, metrics.best_threshold(splits["validation"], validation)),
        "validation": validation and metrics.all_figures(splits["validation"], validation, threshold),
        "baseline": regex_figures(test),
        "tfidf": store.tfidf_figures(),
        "by_length": metrics.f1_by_length(test, scores, threshold),
        "graph": mean_statistics(graphs) if graphs else None,
        "dataset": dataset_record(experiment.dataset, experiment.config) | {"splits": described},
        "model": _model_record(model),
        "experiment": experiment.record(),
        "started_from": started_from,
        "history": history and {"best_epoch": history.best_epoch, "losses": history.losses, "f1": history.scores},
        "llm": {"model": llm.model, "unanswered": unanswered} if judge and llm else None,
        "cpu_seconds": round(time.process_time() - started),
        "ficclaim_version": __version__,
    }
    accelerator.log({f"test/{name}": results[name] for name in ("precision", "recall", "f1")})
    if accelerator.is_main_process:
        disable_progress_bar()
        with outputs.files_in(output_dir, last=["config.json", RESULTS]) as draft:
            model.save_pretrained(draft)
            processor.save_pretrained(draft)
            lines = map(partial(_prediction_line, threshold=threshold), test, scores)
            write_text(draft / "predictions.jsonl", "".join(lines))
            write_json(draft / "stories.json", {name: data.story_hashes(rows) for name, rows in splits.items()})
            write_json(draft / RESULTS, with_record(results, ficver_run(results)))
        loop.forget_checkpoint(output_dir)
    accelerator.wait_for_everyone()
    accelerator.free_memory()
    return results


class _Session:
    """A model with what it takes to train and to score it."""

    def __init__(
        self,
        accelerator: Accelerator,
        model: Detector,
        processor: FicVerProcessor,
        recipe: TrainingRecipe,
        validation: list[Example],
    ) -> None:
        self.accelerator, self.model, self.processor = accelerator, model, processor
        self.recipe, self.validation = recipe, validation
        self._best: tuple[float, list[Scores]] | None = None

    def train(self, examples: list[Example], output_dir: Path, run_id: str, patience: int | None) -> loop.History:
        items = data.training_items(examples, by_story=self.recipe.lora_rank > 0 and not self.recipe.hard_sentences)
        windows = [item[0][1] for item in items]
        lengths = [
            len(each.token_ids[each.sentences[0]] if self.recipe.hard_sentences else each.sentences) for each in windows
        ]
        with trainable(self.model, self.recipe):
            return loop.train(
                self.accelerator,
                self.model,
                items,
                partial(data.training_batch, self.processor),
                self.recipe.settings,
                output_dir,
                run_id=run_id,
                validate=self._validate,
                lengths=lengths,
                patience=patience,
            )

    def score(self, examples: Sequence[Example]) -> list[Scores]:
        windows = [window for example in examples for window in example.windows]
        lengths = [len(window.sentences) for window in windows]
        run = partial(score_batch, self.model)
        scores = iter(loop.predict(self.accelerator, windows, self.processor.collate, run, EVALUATION_BATCH, lengths))
        return [join_scores(example.windows, list(islice(scores, len(example.windows)))) for example in examples]

    def threshold(self, scores: list[Scores]) -> float:
        fixed = self.recipe.threshold
        return metrics.best_threshold(self.validation, scores) if fixed is None else fixed

    def validation_scores(self, history: loop.History | None) -> list[Scores]:
        """Those of the chosen epoch, which are at hand unless the run was resumed after it."""
        if history is not None and self._best is not None and self._best[0] == history.best_score:
            return self._best[1]
        return self.score(self.validation)

    def _validate(self, _: object) -> float:
        scores = self.score(self.validation)
        f1 = metrics.f1_score(self.validation, scores, self.threshold(scores))
        if self._best is None or f1 > self._best[0]:
            self._best = (f1, scores)
        return f1


def _with_evidence(processor: FicVerProcessor, example: Example, scores: Scores, threshold: float) -> Scores:
    """A model with no evidence head is scored on the search that the pipeline makes for it."""
    if scores.evidence is not None or not example.evidence or "text" in processor.config.inputs:
        return scores
    wanted = {*example.evidence, *np.flatnonzero(scores.probabilities > threshold).tolist()}
    found = find_evidence(processor, example.sentences, scores, sorted(wanted))
    return replace(scores, evidence=np.array([found.get(index, -1) for index in range(len(example.sentences))]))


def _refuse_seen_stories(encoder_from: str | None, held_out: Sequence[Example]) -> None:
    if encoder_from and (path := Path(encoder_from, "stories.json")).is_file():
        trained_on = read_json(path)["train"]
        if seen := next((example.story_id for example in held_out if example.story_id in trained_on), None):
            raise FicClaimError(f"{encoder_from}: was trained on {seen}, which is held out here. Use the same splits.")


def _earlier_training(init_from: str | None) -> dict[str, Any] | None:
    """What the first weights had learned from, since that data's terms still bind them."""
    if init_from is None:
        return None
    earlier = read_results(Path(init_from)) or {}
    return {key: earlier.get(key) for key in ("dataset", "experiment", "started_from")}


def _model_record(model: Detector) -> dict[str, Any]:
    settings = model.config.to_diff_dict()
    left_out = ("vocabulary", "encoder_config", "rereader_config", "auto_map", "architectures")
    record = {name: value for name, value in settings.items() if name not in left_out}
    return record | {"holds_encoder": "tokens" in model.config.inputs, "parameters": model.num_parameters()}


def _prediction_line(example: Example, scores: Scores, threshold: float) -> str:
    flagged = np.flatnonzero(scores.probabilities > threshold).tolist()
    # Significant digits, since rounding to places would tie the low scores that ROC-AUC still ranks.
    rounded = [float(f"{probability:.6g}") for probability in scores.probabilities.tolist()]
    row = {"id": example.id, "error_indices": flagged, "scores": rounded}
    if scores.evidence is not None:
        row["evidence_indices"] = [[place] * (place >= 0) for place in scores.evidence[flagged].tolist()]
    return json.dumps(row) + "\n"
