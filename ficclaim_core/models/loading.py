"""Loading pretrained models: where they run, in which precision, and what to say when they are missing."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.processes import local_index

if TYPE_CHECKING:
    import torch

logger = logging.getLogger(__name__)

T = TypeVar("T")

# oneDNN keeps a kernel for each batch shape, up to 1,024 by default, and texts come in every shape.
# It reads these limits once, at the first layer that any model runs.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def best_device() -> "torch.device":
    """A launcher's processes take the machine's GPUs in turn."""
    import torch

    device, index = torch.accelerator.current_accelerator(check_available=True), local_index()
    if device is None:
        return torch.device("cpu")
    return device if index is None else torch.device(device.type, index % torch.accelerator.device_count())


def fast_dtype(device: "torch.device") -> "torch.dtype":
    """bfloat16 where the hardware computes it natively, else float32. `$FICCLAIM_DTYPE` overrides the choice."""
    import torch

    if name := os.environ.get("FICCLAIM_DTYPE"):
        if name not in ("float32", "bfloat16", "int8"):
            raise FicClaimError(f"FICCLAIM_DTYPE is {name!r}. Set it to float32, bfloat16 or int8, or unset it.")
        return torch.bfloat16 if name == "bfloat16" else torch.float32
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def inference_precision() -> str:
    """For a model that can run in `int8`: that, on an x86 CPU without bfloat16, and otherwise `fast_dtype`'s name."""
    import torch

    device = best_device()
    name = str(fast_dtype(device)).removeprefix("torch.")
    is_x86 = device.type == "cpu" and torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available()
    return "int8" if is_x86 and name == "float32" and os.environ.get("FICCLAIM_DTYPE") != name else name


def load_pretrained(load: Callable[..., T], name: str | Path, **options: Any) -> T:
    """`load(name, **options)`, from the local copy if there is one, so that a run asks the network for nothing.

    With `use_safetensors`, it is weights that load, and their size is logged before they are downloaded.
    """
    from transformers.utils.logging import disable_progress_bar, enable_progress_bar, is_progress_bar_enabled

    bars_were_on = is_progress_bar_enabled()
    disable_progress_bar()
    try:
        return _with_vocabulary(load(str(name), local_files_only=True, **options))
    except (OSError, ValueError) as error:
        if Path(name).exists():
            reason = first_line(error)
            raise FicClaimError(f"{name}: holds no usable model ({reason}). Give a saved model's folder.") from None
    finally:
        if bars_were_on:
            enable_progress_bar()
    if options.get("use_safetensors"):
        _announce_download(str(name))
    try:
        return _with_vocabulary(load(str(name), **options))
    except (OSError, ValueError) as error:
        raise FicClaimError(
            f"{name}: this model is not on the machine and could not be downloaded ({first_line(error)}). "
            f"Check the name, and run `hf download {name}` while online."
        ) from None


def _announce_download(name: str) -> None:
    from huggingface_hub import is_offline_mode, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    # Whatever goes wrong here goes wrong again in loading, which explains it.
    with suppress(Exception), disable_progress_bars():
        files = [] if is_offline_mode() else snapshot_download(name, allow_patterns="model*.safetensors", dry_run=True)
        if size := sum(file.file_size for file in files if file.will_download):
            logger.warning(f"Downloading {name}, once: {size / 1e6:,.0f} MB.")


def _with_vocabulary(loaded: T) -> T:
    """Given a model's config and no vocabulary, transformers makes a tokenizer that knows no words, in silence."""
    from transformers import PreTrainedTokenizerBase

    tokenizer = loaded if isinstance(loaded, PreTrainedTokenizerBase) else getattr(loaded, "tokenizer", None)
    if isinstance(tokenizer, PreTrainedTokenizerBase):
        words = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
        if len(words) <= 1:
            raise OSError("its tokenizer's files are missing")
    return loaded


def model_fingerprint(name: str | Path) -> str:
    """What stands for a model in a cache key: a Hub model's name, or the state of a folder's files."""
    folder = Path(name)
    if not folder.is_dir():
        return str(name)
    files = sorted(path for path in folder.iterdir() if path.is_file())
    state = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def batches_by_length(lengths: Sequence[int], tokens_per_batch: int) -> list[list[int]]:
    """Indices grouped so that each batch pads little and holds about `tokens_per_batch` tokens."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens_per_batch:
            batches.append([])
        batches[-1].append(index)
    return batches
