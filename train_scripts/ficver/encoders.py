"""A model's own encoder, and the earlier trainings that it can be taken from."""

from pathlib import Path

import torch
from transformers import AutoTokenizer

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.loading import load_pretrained
from modeling_ficver.book.adapters import CONFIG_FILE, WEIGHTS_FILE, base_name, merged
from modeling_ficver.book.judge import load_base
from modeling_ficver.inference import load_detector
from modeling_ficver.modeling_detector import Detector, HeldEncoder, SentenceEncoder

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


def judges_in(folder: str) -> list[Path]:
    """The adapter that `folder` is, or the two that it holds as an engine's weights, the smaller first."""
    places = (Path(folder), Path(folder, "screen"), Path(folder, "judge"))
    return [place for place in places if all((place / name).is_file() for name in (CONFIG_FILE, WEIGHTS_FILE))][:2]


def trained_readers(folder: str) -> tuple[list[torch.nn.Module], str]:
    """plotcheck's judges as cross-encoders with two labels, and the name of their tokenizer."""
    if not (adapters := judges_in(folder)):
        raise FicClaimError(f"{folder}: holds no judge. Give --encoder_from what train_judge or train_engine wrote.")
    names = list(map(base_name, adapters))
    vocabularies = [load_pretrained(AutoTokenizer.from_pretrained, name).get_vocab() for name in names]
    if vocabularies[0] != vocabularies[-1]:
        raise FicClaimError(f"{folder}: its two judges have different tokenizers. Give the folder of one of them.")
    return list(map(_as_cross_encoder, adapters)), names[0]


def _as_cross_encoder(adapter: Path) -> torch.nn.Module:
    model = merged(load_base(base_name(adapter)), adapter).float()
    # The judge's first output is already log-odds, so the other label stays at zero.
    verdicts, model.classifier = model.classifier, torch.nn.Linear(model.classifier.in_features, 2)
    model.classifier.load_state_dict(
        {part: torch.stack([JUDGE_GAIN * rows[0], 0 * rows[0]]) for part, rows in verdicts.state_dict().items()}
    )
    model.config.id2label = {0: "contradiction", 1: "sound"}
    model.config.label2id = {label: number for number, label in model.config.id2label.items()}
    model.config.dtype = torch.float32
    return model
