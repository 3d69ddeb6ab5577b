from dataclasses import replace

import pytest
import torch
from accelerate import Accelerator

from ficclaim_core.errors import FicClaimError
from train_scripts.common import loop
from train_scripts.common.settings import TrainingSettings

SETTINGS = TrainingSettings(epochs=3, batch_size=4, learning_rate=0.05)
EXAMPLES = [(number / 10, number % 3) for number in range(11)]


class Line(torch.nn.Module):
    def __init__(self, dropout, dies_at=None):
        super().__init__()
        torch.manual_seed(0)
        self.layers = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(dropout), torch.nn.Linear(8, 1))
        self.calls, self.dies_at = 0, dies_at

    def forward(self, rows):
        self.calls += 1
        if self.calls == self.dies_at:
            raise KeyboardInterrupt
        return {"loss": ((self.layers(rows[:, :1]) - rows[:, 1:]) ** 2).mean()}


def collate(batch):
    return {"rows": torch.tensor(batch)}


def trained(model, folder, settings=SETTINGS, **options):
    history = loop.train(Accelerator(cpu=True), model, EXAMPLES, collate, settings, folder, run_id="line", **options)
    return torch.cat([weight.flatten() for weight in model.parameters()]), history


@pytest.mark.parametrize("dies_at", [1, 3, 4, 9])
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, dies_at):
    whole, history = trained(Line(0.3), tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        trained(Line(0.3, dies_at), tmp_path / "killed", seconds_between_checkpoints=0)
    resumed, resumed_history = trained(model := Line(0.3), tmp_path / "killed")
    assert torch.equal(resumed, whole)
    assert resumed_history == history
    assert model.calls == history.step - dies_at + 1


def test_accumulation_changes_nothing(tmp_path):
    split = replace(SETTINGS, gradient_accumulation_steps=3)
    torch.testing.assert_close(trained(Line(0), tmp_path / "a", split)[0], trained(Line(0), tmp_path / "b")[0])


def test_the_best_epoch_is_kept(tmp_path):
    scores, biases = iter([0.1, 0.9, 0.5]), []

    def validate(model):
        biases.append(model.layers[2].bias.item())
        return next(scores)

    _, history = trained(model := Line(0), tmp_path, validate=validate)
    assert (history.best_epoch, model.layers[2].bias.item()) == (2, biases[1])


def test_training_stops_when_validation_stops_improving(tmp_path):
    scores, settings = iter([0.1, 0.0, 0.9, 0.5, 0.9, 1.0]), replace(SETTINGS, epochs=6)
    for _ in ("run", "resumed"):
        _, history = trained(Line(0), tmp_path, settings, validate=lambda _: next(scores), patience=2)
        assert (history.best_epoch, len(history.scores)) == (3, 5)


def test_another_runs_checkpoint_is_refused(tmp_path):
    trained(Line(0), tmp_path)
    with pytest.raises(FicClaimError, match="other data or settings"):
        trained(Line(0), tmp_path, replace(SETTINGS, seed=1))


def test_predictions_come_back_in_order():
    lengths = [number * 7 % 5 for number in range(len(EXAMPLES))]
    found = loop.predict(Accelerator(cpu=True), EXAMPLES, collate, lambda b: b["rows"][:, 1].tolist(), 4, lengths)
    assert found == [label for _, label in EXAMPLES]
