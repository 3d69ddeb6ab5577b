"""The options that every trainer shares. Light to import, so that `--help` is instant."""

import argparse
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from ficclaim_core.errors import FicClaimError

if TYPE_CHECKING:
    from accelerate import Accelerator

WARMUP_SHARE = 0.05


@dataclass(frozen=True)
class TrainingSettings:
    epochs: int = 1
    batch_size: int = 16
    """Examples in one update, over all processes and passes, so results do not depend on the hardware."""
    learning_rate: float = 1e-4
    weight_decay: float = 0.01
    schedule: str = "linear"
    gradient_accumulation_steps: int = 1
    max_grad_norm: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "learning_rate", "gradient_accumulation_steps", "max_grad_norm"):
            if not getattr(self, name) > 0:
                raise FicClaimError(f"--{name} is {getattr(self, name)}. Give a number above 0.")

    def learning_rate_at(self, share_done: float) -> float:
        if self.schedule == "constant":
            return self.learning_rate
        return self.learning_rate * min(0.1 + share_done / WARMUP_SHARE, 1 - share_done)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def whole_number(text: str) -> int:
    return 0 if text == "0" else positive(text)


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0 to 1")
    return float(text)


def add_training_options(parser: argparse.ArgumentParser, defaults: TrainingSettings) -> None:
    group = parser.add_argument_group("training")
    group.add_argument("--output_dir", type=Path, required=True, help="where the model goes; a killed run resumes")
    helps = {
        "epochs": "passes over the data",
        "batch_size": "examples in one update, over all processes",
        "learning_rate": "AdamW's peak rate",
        "weight_decay": "AdamW's weight decay",
        "schedule": "linear (with warm-up) or constant",
        "gradient_accumulation_steps": "passes that one update is split into, to save memory",
        "max_grad_norm": "gradients are clipped to this norm",
        "seed": "for weights, order and dropout",
    }
    for name, text in helps.items():
        default = getattr(defaults, name)
        choices = ("linear", "constant") if name == "schedule" else None
        group.add_argument(
            f"--{name}", type=type(default), default=default, choices=choices, help=f"{text} (default: {default})"
        )


def settings_from(arguments: argparse.Namespace) -> TrainingSettings:
    return TrainingSettings(**{option.name: getattr(arguments, option.name) for option in fields(TrainingSettings)})


def add_tracker_option(parser: argparse.ArgumentParser) -> None:
    text = "log to these of Accelerate's trackers, such as tensorboard or wandb"
    parser.add_argument("--report_to", nargs="+", default=[], metavar="TRACKER", help=text)


def start_accelerator(seed: int, arguments: argparse.Namespace | None = None) -> "Accelerator":
    """The accelerator that `accelerate launch` configured, with every process seeded alike.

    Args:
        seed: For every library's random numbers.
        arguments: A command's `report_to`, and the `output_dir` in which trackers keep their files.
    """
    from accelerate import Accelerator, DistributedDataParallelKwargs
    from accelerate.tracking import get_available_trackers
    from accelerate.utils import set_seed

    set_seed(seed)
    handlers = [DistributedDataParallelKwargs(find_unused_parameters=True)]
    if not (arguments and arguments.report_to):
        return Accelerator(kwargs_handlers=handlers)
    # Accelerate would leave out a missing tracker in silence.
    if missing := set(arguments.report_to) - set(map(str, get_available_trackers())):
        raise FicClaimError(f"--report_to {min(missing)}: no such tracker is installed. Install it with pip.")
    logs = str(arguments.output_dir / "logs")
    accelerator = Accelerator(kwargs_handlers=handlers, log_with=arguments.report_to, project_dir=logs)
    options = {name: value for name, value in vars(arguments).items() if isinstance(value, int | float)}
    accelerator.init_trackers("ficclaim", options)
    return accelerator
