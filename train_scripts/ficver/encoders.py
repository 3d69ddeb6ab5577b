"""A model's own encoder, and the earlier trainings that it can be taken from."""

from pathlib import Path

import torch

from ficclaim_core.errors import FicClaimError
from modeling_ficver.inference import load_detector
from modeling_ficver.modeling_detector import Detector, HeldEncoder, SentenceEncoder
from plotcheck.local.judge import CONFIG_FILE, WEIGHTS_FILE, base_name, load_base, with_adapter

# A judge's log-odds are timid beside the ranking's. Chosen on the validation split of `grounded`.
JUDGE_GAIN = 2.0


def own_encoder(model: Detector) -> HeldEncoder | None:
    return next((module for module in model.modules() if isinstance(module, HeldEncoder)), None)


def trained_encoder(folder: str) -> tuple[torch.nn.Module, str]:
    """The sentence encoder of a saved model, and the name of its tokenizer."""
    source = load_detector(folder)
    if not isinstance(encoder := own_encoder(source), SentenceEncoder):
        raise FicClaimError(f"{folder}: holds no sentence encoder. Give --encoder_from a model trained with LoRA.")
    return encoder.transformer, source.config.own_encoder_name or source.config.encoder_name


def is_judge(folder: str) -> bool:
    return all(Path(folder, name).is_file() for name in (CONFIG_FILE, WEIGHTS_FILE))


def trained_judge(folder: str) -> tuple[torch.nn.Module, str]:
    """One of plotcheck's judges as a cross-encoder with two labels, and the name of its tokenizer."""
    if not is_judge(folder):
        raise FicClaimError(f"{folder}: holds no judge. Give the reader's --encoder_from what train_judge wrote.")
    name = base_name(Path(folder))
    model = with_adapter(load_base(name), Path(folder)).float()
    # The judge's first output is already log-odds, so the other label stays at zero.
    verdicts, model.classifier = model.classifier, torch.nn.Linear(model.classifier.in_features, 2)
    model.classifier.load_state_dict(
        {part: torch.stack([JUDGE_GAIN * rows[0], 0 * rows[0]]) for part, rows in verdicts.state_dict().items()}
    )
    model.config.id2label = {0: "contradiction", 1: "sound"}
    model.config.label2id = {label: number for number, label in model.config.id2label.items()}
    model.config.dtype = torch.float32
    return model, name
