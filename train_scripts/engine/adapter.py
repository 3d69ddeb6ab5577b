"""Trains a judge's LoRA adapter."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file
from torch.nn import functional

from ficclaim_core.models.classifier import load_tokenizer
from ficclaim_core.models.int8 import to_int8
from ficclaim_core.models.loading import inference_precision
from ficclaim_core.models.tokenizing import PairCollator
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.files import write_json
from ficclaim_core.storage.outputs import Outputs
from hub_cards.runs import Run, with_record
from modeling_ficver.book.adapters import WEIGHTS_FILE
from modeling_ficver.book.judge import JUDGED_KINDS, load_base
from train_scripts.common.loop import forget_checkpoint, train
from train_scripts.common.settings import TrainingSettings
from train_scripts.engine.pairs import Pair
from train_scripts.engine.recipe import AdapterShape

KIND_LOSS_WEIGHT = 0.15
NO_KIND = -100


def train_adapter(
    accelerator: Accelerator,
    shape: AdapterShape,
    pairs: Sequence[Pair],
    settings: TrainingSettings,
    output_dir: Path,
    outputs: Outputs,
    start_from: Path | None = None,
) -> None:
    """`settings.batch_size` counts couples of pairs."""
    tokens = PairCollator(load_tokenizer(shape.base))
    model = _with_adapter(shape, start_from)
    if inference_precision() == "int8":
        to_int8(model, training=True)
    length = dict(zip(pairs, tokens.lengths([pair[:2] for pair in pairs]), strict=True))
    couples = _couples(pairs, length)

    def collate(batch: list[list[Pair]]) -> dict[str, Any]:
        flat = [pair for couple in batch for pair in couple]
        kinds = [JUDGED_KINDS.index(pair.kind) if pair.kind else NO_KIND for pair in flat]
        inputs = tokens.batch([pair[:2] for pair in flat])
        return {**inputs, "kinds": torch.tensor(kinds), "couples": len(batch)}

    with disable_input_dtype_casting(model):
        history = train(
            accelerator,
            _JudgeLoss(model),
            couples,
            collate,
            settings,
            output_dir,
            run_id=cache_key(asdict(shape), pairs, str(start_from)),
            lengths=[max(length[pair] for pair in couple) for couple in couples],
        )
    counts = {"pairs": len(pairs), "contradictions": sum(pair.kind is not None for pair in pairs)}
    results = asdict(shape) | counts | asdict(settings) | {"continued": bool(start_from), "losses": history.losses}
    finish_adapter(accelerator, model, results, output_dir, outputs)


class _JudgeLoss(torch.nn.Module):
    def __init__(self, judge: PeftModel) -> None:
        super().__init__()
        self.judge = judge

    def train(self, mode: bool = True) -> "_JudgeLoss":
        """Dropout stays off: one pass over the data does not overfit, and a CPU draws the masks slowly."""
        return super().train(False)

    def forward(self, kinds: torch.Tensor, couples: int, **inputs: torch.Tensor) -> dict[str, torch.Tensor]:
        with in_precision_of(self.judge):
            logits = self.judge(**inputs).logits.float()
        verdict = functional.binary_cross_entropy_with_logits(logits[:, 0], (kinds != NO_KIND).float(), reduction="sum")
        kind = functional.cross_entropy(logits[:, 1:], kinds, ignore_index=NO_KIND, reduction="sum")
        return {"loss": (verdict + KIND_LOSS_WEIGHT * kind) / (2 * couples)}


def _with_adapter(shape: AdapterShape, start_from: Path | None) -> PeftModel:
    base = load_base(shape.base)
    base.classifier.float()
    if start_from is not None:
        return PeftModel.from_pretrained(base, start_from, is_trainable=True)
    depth = base.config.num_hidden_layers
    config = LoraConfig(
        r=shape.rank,
        lora_alpha=2 * shape.rank,
        target_modules=["query_proj", "key_proj", "value_proj", "dense"],
        layers_to_transform=list(range(max(0, depth - shape.layers), depth)),
        layers_pattern="layer",
        modules_to_save=["classifier"],
    )
    return get_peft_model(base, config)


def _couples(pairs: Sequence[Pair], length: dict[Pair, int]) -> list[list[Pair]]:
    """An error goes with its twin, so that all they share cancels in the gradient. The rest go by length."""
    by_item = defaultdict(list)
    for pair in pairs:
        by_item[pair.item].append(pair)
    singles = by_item.pop(None, [])
    singles += [group.pop() for group in by_item.values() if len(group) % 2]
    groups = [*by_item.values(), sorted(singles, key=length.__getitem__)]
    return [group[first : first + 2] for group in groups for first in range(0, len(group), 2)]


def in_precision_of(model: PeftModel) -> torch.autocast:
    """LoRA's weights are float32, and the base's may be bfloat16."""
    weight = model.get_input_embeddings().weight
    return torch.autocast(weight.device.type, torch.bfloat16, enabled=weight.dtype == torch.bfloat16)


def finish_adapter(
    accelerator: Accelerator, model: PeftModel, results: dict[str, Any], folder: Path, outputs: Outputs
) -> None:
    """PEFT's layout, in half precision to keep the package small. The weights come last, to mark a whole save."""
    if accelerator.is_main_process:
        training = {name: value for name, value in results.items() if name not in ("base", "losses")}
        config = model.peft_config["default"]
        config.base_model_name_or_path, config.inference_mode = results["base"], True
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        with outputs.files_in(folder, last=[WEIGHTS_FILE]) as draft:
            record = Run(base=results["base"], losses=results["losses"], training=training)
            write_json(draft / "results.json", with_record(results, record))
            config.save_pretrained(draft)
            save_file({name: one.half().cpu().contiguous() for name, one in weights.items()}, draft / WEIGHTS_FILE)
        forget_checkpoint(folder)
    accelerator.wait_for_everyone()
