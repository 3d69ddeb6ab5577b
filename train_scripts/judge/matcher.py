"""Trains the matcher to add what the ranker lacks, against every other sentence of each story."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model
from peft.helpers import disable_input_dtype_casting

from ficclaim_core.cache import cache_key
from ficclaim_core.embedding import DEFAULT_ENCODER
from ficclaim_core.files import write_json
from ficclaim_core.terminal import progress
from plotcheck.local.matcher import BLEND_FILE, Blend, Matcher, encode, load_encoder, load_tokens, matches
from train_scripts.judge.adapter import finish_adapter, in_precision_of
from train_scripts.judge.lessons import Ranked
from train_scripts.judge.ranker import ranking_loss
from train_scripts.loop import train
from train_scripts.settings import TrainingSettings

SETTINGS = TrainingSettings(epochs=5, batch_size=1, learning_rate=1e-3)
RANK = 32
ERRORS_PER_STEP = 40
# A book's last layer of edits costs as much to read as its first.
MOST_SENTENCES_PER_ERROR = 100
TRAINING_BLEND = Blend(ranker=0.6, matcher=20.0, bias=-11.0)


def train_matcher(
    accelerator: Accelerator, training: Sequence[Ranked], validation: Sequence[Ranked], output_dir: Path
) -> None:
    base = load_encoder()
    base.focus.float()
    targets = r".*layer\.\d+\..*(query|key|value|dense)"
    config = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=targets, modules_to_save=["focus"])
    model, steps, held_out = get_peft_model(base, config), _steps(training), _steps(validation)

    @torch.no_grad()
    def validate(loss: torch.nn.Module) -> float:
        return -fmean(loss([len(steps) + number])["loss"].item() for number in range(len(held_out)))

    with disable_input_dtype_casting(model):
        history = train(
            accelerator,
            _MatchingLoss(model, steps + held_out),
            range(len(steps)),
            lambda numbers: {"numbers": numbers},
            SETTINGS,
            output_dir,
            run_id=cache_key([version.slips for version in training]),
            validate=validate,
        )
    errors = sum(len(version.slips) for step in steps for version in step)
    results = {"base": DEFAULT_ENCODER, "rank": RANK, "contradictions": errors} | asdict(SETTINGS)
    finish_adapter(accelerator, model, results | {"losses": history.losses}, output_dir)


def fit_blend(versions: Sequence[Ranked], adapter: Path) -> None:
    matcher, cases = Matcher(adapter), []
    for version in progress(versions, "Blending, story"):
        facets = matcher.facets(version.readings)
        rows, scores, targets = _tensors(version, facets.device)
        cases.append((scores, matches(facets[rows], facets), rows, targets))
    weights = torch.tensor(TRAINING_BLEND, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        losses = [ranking_loss(Blend(*weights).of(scores, cosines), *rest) for scores, cosines, *rest in cases]
        (mean := torch.stack(losses).mean()).backward()
        return mean

    optimizer.step(loss)
    write_json(adapter / BLEND_FILE, Blend(*(round(weight, 3) for weight in weights.tolist()))._asdict())


def _steps(versions: Sequence[Ranked]) -> list[list[Ranked]]:
    """Short stories go together, so that every update has about as many errors."""
    steps: list[list[Ranked]] = []
    for version in versions:
        if len(version.readings) <= MOST_SENTENCES_PER_ERROR * len(version.slips):
            if not steps or sum(len(each.slips) for each in steps[-1]) >= ERRORS_PER_STEP:
                steps.append([])
            steps[-1].append(version)
    return steps


def _tensors(version: Ranked, device: torch.device) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    rows, scores, targets = (
        torch.as_tensor(part, device=device) for part in (version.rows, version.scores, version.targets)
    )
    return rows, scores.float(), targets


class _MatchingLoss(torch.nn.Module):
    """Takes the numbers of steps, since the loop would search a step itself, sentence by sentence, for tensors."""

    def __init__(self, encoder: PeftModel, steps: list[list[Ranked]]) -> None:
        super().__init__()
        self.encoder, self._steps, self._tokens = encoder, steps, load_tokens()

    def forward(self, numbers: list[int]) -> dict[str, torch.Tensor]:
        versions = [version for number in numbers for version in self._steps[number]]
        with in_precision_of(self.encoder):
            facets = encode(self.encoder, self._tokens, [text for version in versions for text in version.readings])
        losses = []
        for version, own in zip(versions, facets.split([len(each.readings) for each in versions]), strict=True):
            rows, scores, targets = _tensors(version, own.device)
            losses.append(ranking_loss(TRAINING_BLEND.of(scores, matches(own[rows], own)), rows, targets))
        return {"loss": torch.stack(losses).sum() / len(numbers)}
