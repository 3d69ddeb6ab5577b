"""The one training loop. Batches and dropout depend only on the seed and the step, so a killed run resumes exactly."""

import hashlib
import logging
import math
import pickle
import random
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object, send_to_device

from ficclaim_core.errors import FicClaimError
from ficclaim_core.progress import progress
from ficclaim_core.storage.files import replacing_file
from train_scripts.common.settings import TrainingSettings

logger = logging.getLogger(__name__)

Example = TypeVar("Example")
Result = TypeVar("Result")
Batch = Mapping[str, Any]

CHECKPOINT_NAME = "checkpoint.pt"
BATCHES_SORTED_TOGETHER = 32


@dataclass
class History:
    step: int = 0
    best_epoch: int | None = None
    """Counted from 1."""
    best_score: float = -math.inf
    losses: list[float] = field(default_factory=list)
    """The mean training loss of each epoch."""
    scores: list[float] = field(default_factory=list)
    """The validation score after each epoch."""


def train(
    accelerator: Accelerator,
    model: torch.nn.Module,
    examples: Sequence[Example],
    collate: Callable[[list[Example]], Batch],
    settings: TrainingSettings,
    output_dir: Path,
    *,
    run_id: str,
    validate: Callable[[torch.nn.Module], float] | None = None,
    lengths: Sequence[int] | None = None,
    weigh: Callable[[list[Example]], int] = len,
    patience: int | None = None,
    seconds_between_checkpoints: float = 60,
) -> History:
    """Train `model`, leaving in it the weights of the epoch that `validate` scores highest, or of the last one.

    `model(**collate(batch))["loss"]` must be the mean loss over the batch's examples. `run_id` identifies the data
    and the model, so that another run's checkpoint is never resumed. With `lengths`, batches hold examples of like
    length. For a loss that is a mean over tokens, `weigh` counts a batch's tokens. Training stops after `patience`
    epochs with no better score. Call `forget_checkpoint` once the results are saved.
    """
    if not len(examples):
        raise FicClaimError("There are no training examples. Give more data.")
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), lr=settings.learning_rate, weight_decay=settings.weight_decay)
    prepared, optimizer = accelerator.prepare(model, optimizer)
    identity = hashlib.sha256(repr((run_id, settings, len(examples), list(weights))).encode()).hexdigest()
    checkpoint = _Checkpoint(accelerator, output_dir / CHECKPOINT_NAME, identity, weights, optimizer)
    history, best = checkpoint.load()

    steps_per_epoch = math.ceil(len(examples) / settings.batch_size)
    for epoch in range(len(history.scores), settings.epochs):
        if patience and epoch - (history.best_epoch or 0) >= patience:
            break
        batches = _plan_epoch(len(examples), settings, epoch, lengths)[history.step - epoch * steps_per_epoch :]
        history.losses += [0.0] * (epoch + 1 - len(history.losses))
        prepared.train()
        label = f"Epoch {epoch + 1} of {settings.epochs}, step"
        for indices in progress(batches, label):
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate_at(history.step / (steps_per_epoch * settings.epochs))
            torch.manual_seed(hash((settings.seed, history.step, accelerator.process_index)) % 2**63)
            loss = _backward(accelerator, prepared, [examples[index] for index in indices], collate, settings, weigh)
            accelerator.clip_grad_norm_(weights.values(), settings.max_grad_norm)
            optimizer.step()
            optimizer.zero_grad()
            history.step += 1
            history.losses[epoch] += loss * len(indices) / len(examples)
            accelerator.log({"train/loss": loss, "train/learning_rate": group["lr"]}, history.step)
            if monotonic() - checkpoint.saved_at >= seconds_between_checkpoints:
                checkpoint.save(history, best)
        model.eval()
        history.scores.append(validate(model) if validate else -history.losses[epoch])
        if validate is None or history.best_epoch is None or history.scores[-1] > history.best_score:
            history.best_epoch, history.best_score = epoch + 1, history.scores[-1]
            best = {name: weight.detach().cpu().clone() for name, weight in weights.items()}
        checkpoint.save(history, best)
        accelerator.log({"epoch": epoch + 1, "validation/score": history.scores[-1]}, history.step)
        scored = f", validation {history.scores[-1]:.4f}" if validate else ""
        logger.info(f"Epoch {epoch + 1} of {settings.epochs}: loss {history.losses[epoch]:.4f}{scored}")
    _assign(weights, best)
    accelerator.unwrap_model(prepared, keep_fp32_wrapper=False).eval()
    return history


def predict(
    accelerator: Accelerator,
    examples: Sequence[Example],
    collate: Callable[[list[Example]], Batch],
    run: Callable[[Batch], Sequence[Result]],
    batch_size: int,
    lengths: Sequence[int] | None = None,
) -> list[Result]:
    """`run`'s result for each example, in order. Processes share the batches, and no example counts twice."""
    order = sorted(range(len(examples)), key=lengths.__getitem__) if lengths else list(range(len(examples)))
    batches = [order[first : first + batch_size] for first in range(0, len(order), batch_size)]
    mine = batches[accelerator.process_index :: accelerator.num_processes]
    results: list[tuple[int, Result]] = []
    with torch.no_grad():
        for indices in progress(mine, "Evaluating, batch"):
            batch = send_to_device(collate([examples[index] for index in indices]), accelerator.device)
            results += zip(indices, run(batch), strict=True)
    return [result for _, result in sorted(gather_object(results), key=lambda pair: pair[0])]


def forget_checkpoint(output_dir: Path) -> None:
    (output_dir / CHECKPOINT_NAME).unlink(missing_ok=True)


def _plan_epoch(count: int, settings: TrainingSettings, epoch: int, lengths: Sequence[int] | None) -> list[list[int]]:
    shuffler = random.Random(f"{settings.seed}/{epoch}")
    order = shuffler.sample(range(count), count)
    if lengths is not None:
        pool = settings.batch_size * BATCHES_SORTED_TOGETHER
        pools = (sorted(order[first : first + pool], key=lengths.__getitem__) for first in range(0, count, pool))
        order = [index for indices in pools for index in indices]
    batches = [order[first : first + settings.batch_size] for first in range(0, count, settings.batch_size)]
    shuffler.shuffle(batches)
    return batches


def _backward(
    accelerator: Accelerator,
    model: torch.nn.Module,
    batch: list[Example],
    collate: Callable[[list[Example]], Batch],
    settings: TrainingSettings,
    weigh: Callable[[list[Example]], int],
) -> float:
    """Accumulate the gradient of the batch's mean loss, however it is shared among processes and passes."""
    mine = batch[accelerator.process_index :: accelerator.num_processes]
    size = max(1, math.ceil(len(mine) / settings.gradient_accumulation_steps))
    # A process with no example must still join the others' reduction, so it runs one with no weight.
    parts = [mine[first : first + size] for first in range(0, len(mine), size)] or [batch[:1]]
    total = torch.zeros((), device=accelerator.device)
    for part in parts:
        share = weigh(part) / weigh(batch) if mine else 0.0
        with nullcontext() if part is parts[-1] else accelerator.no_sync(model):
            loss = model(**send_to_device(collate(part), accelerator.device))["loss"] * share
            accelerator.backward(loss * accelerator.num_processes)
        total += loss.detach()
    return accelerator.reduce(total, "sum").item()


@torch.no_grad()
def _assign(weights: dict[str, torch.Tensor], values: dict[str, torch.Tensor]) -> None:
    for name, value in values.items():
        weights[name].copy_(value)


@dataclass
class _Checkpoint:
    """Only the trainable weights are kept, so a LoRA run on a large model saves in a moment."""

    accelerator: Accelerator
    path: Path
    identity: str
    weights: dict[str, torch.Tensor]
    optimizer: torch.optim.Optimizer
    saved_at: float = field(default_factory=monotonic)

    def load(self) -> tuple[History, dict[str, torch.Tensor]]:
        if not self.path.exists():
            return History(), {}
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise FicClaimError(f"{self.path}: the checkpoint is damaged. Delete it to start again.") from None
        if state["identity"] != self.identity:
            raise FicClaimError(
                f"{self.path} belongs to an unfinished run with other data or settings. "
                "Repeat that command, delete the file, or choose another --output_dir."
            )
        _assign(self.weights, state["weights"])
        self.optimizer.load_state_dict(state["optimizer"])
        if self.accelerator.scaler is not None and state["scaler"]:
            self.accelerator.scaler.load_state_dict(state["scaler"])
        logger.info(f"Resuming from step {state['history']['step']}.")
        return History(**state["history"]), state["best"]

    def save(self, history: History, best: dict[str, torch.Tensor]) -> None:
        self.saved_at = monotonic()
        if not self.accelerator.is_main_process:
            return
        state = {
            "identity": self.identity,
            "history": asdict(history),
            "weights": {name: weight.detach() for name, weight in self.weights.items()},
            "best": best,
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.accelerator.scaler.state_dict() if self.accelerator.scaler else None,
        }
        with replacing_file(self.path) as draft, draft.open("wb") as file:
            torch.save(state, file)
