"""Runs every trainer on tiny inputs, on however many ranks it was launched: `-m tests.support.every_trainer IN OUT`."""

import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

import ficclaim_dataset
from tests.support.claim_models import save_encoder, save_t5, ship_rows, write_rows
from tests.support.fake_engine import FakeEngine
from tests.support.ficver import save_tiny_encoder, write_stories
from tests.support.judges import write_pairs
from train_scripts import evaluate_plotcheck, train_corrector, train_ficver, train_judge, train_verifier
from train_scripts.common import loop

ROWS = 7


def write_inputs(folder):
    # Corrections of unlike lengths, since a mean over tokens is not a mean over examples.
    rows = [
        row | {key: row[key] + " Rain fell." * (row["id"] % 5) for key in ("claim", "reference")} for row in ship_rows()
    ]
    write_rows(folder / "claims.jsonl", rows)
    write_pairs(folder / "pairs.jsonl")
    story = "Mara's eyes were green. Mara's eyes were brown."
    write_rows(folder / "stories.jsonl", [{"story": story, "cont_error": number % 2} for number in range(ROWS)])
    recipe = ficclaim_dataset.Recipe(stories=write_stories(folder / "source.jsonl", 5), draws=3)
    ficclaim_dataset.build(recipe, folder / "ficclaim", ["five_errors"])
    save_encoder(folder / "nli", "deberta-v2"), save_t5(folder / "t5"), save_tiny_encoder(folder / "encoder")


def run_all(inputs, out, passes):
    """Each rank draws its own dropout, so it is turned off. Batches of 3 fall unevenly on two ranks."""

    def train(trainer, name, *options):
        shared = ["--output_dir", out / name, "--batch_size", 3, "--epochs", 1, "--learning_rate", 0.003]
        assert trainer.main(list(map(str, [*options, *shared, "--gradient_accumulation_steps", passes]))) == 0

    claims = ["--data", inputs / "claims.jsonl", "--test_data", inputs / "claims.jsonl", "--max_train", 10]
    with patch("torch.nn.functional.dropout", lambda values, *_, **__: values):
        train(train_verifier, "verifier", *claims, "--base_model", inputs / "nli")
        train(
            train_corrector,
            "corrector",
            *claims,
            "--base_model",
            inputs / "t5",
            "--objective",
            "pairs",
            "--max_eval",
            3,
        )
        train(train_judge, "judge", "--pairs", inputs / "pairs.jsonl", "--base", inputs / "nli")


def main(inputs, out):
    run_all(inputs, out, passes=2)
    accelerator, seen = Accelerator(), []

    def note(batch):
        seen.extend(batch["rows"].tolist())
        return batch["rows"].tolist()

    gathered = loop.predict(accelerator, range(ROWS), lambda rows: {"rows": torch.tensor(rows)}, note, 2)
    (out / f"rank-{accelerator.process_index}.json").write_text(json.dumps([seen, gathered]), "utf-8")
    with patch.object(evaluate_plotcheck, "choose_engine", lambda *_: FakeEngine()):
        options = ["flawedfictions", str(inputs / "stories.jsonl"), "--output", str(out / "scored.json")]
        assert evaluate_plotcheck.main(options) == 0

    AcceleratorState._reset_state()
    os.environ["ACCELERATE_MIXED_PRECISION"] = "bf16"
    run_all(inputs, out / "bf16", passes=2)
    data = ["--dataset", str(inputs / "ficclaim"), "--encoder", str(inputs / "encoder"), "--epochs", "1"]
    assert train_ficver.main([*data, "--gradient_accumulation_steps", "2", "--output_dir", str(out / "ficver")]) == 0


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
