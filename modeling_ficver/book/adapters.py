"""LoRA adapters in PEFT's layout, each over a model from the Hub."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from ficclaim_core.models.int8 import to_int8
from ficclaim_core.models.loading import best_device, inference_precision
from ficclaim_core.storage.files import read_bytes, read_json

CONFIG_FILE, WEIGHTS_FILE = "adapter_config.json", "adapter_model.safetensors"


def base_name(adapter: Path) -> str:
    return read_json(adapter / CONFIG_FILE)["base_model_name_or_path"]


def adapter_hash(adapter: Path) -> str:
    return hashlib.sha256(read_bytes(adapter / WEIGHTS_FILE)).hexdigest()


def merged(base: Any, adapter: Path) -> Any:
    from peft import PeftModel

    return PeftModel.from_pretrained(base, adapter).merge_and_unload().eval()


def load_adapted(load_base: Callable[[torch.dtype], Any], adapter: Path) -> Any:
    """The model that `load_base` gives, with the adapter merged in, on the best device and in its fastest precision."""
    if (precision := inference_precision()) == "int8":
        # Weights that are about to be rounded need not be held in float32 first.
        return to_int8(merged(load_base(torch.bfloat16), adapter))
    return merged(load_base(getattr(torch, precision)), adapter).to(best_device())


def fingerprint(adapter: Path) -> str:
    """What stands for the adapted model in a cache key."""
    return f"{base_name(adapter)} {adapter_hash(adapter)} {inference_precision()}"
