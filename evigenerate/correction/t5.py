"""Loading a T5 corrector: the shipped adapter, one from `train_corrector`, or a whole model."""

import warnings
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.loading import best_device, fast_dtype, load_pretrained
from ficclaim_core.storage.files import read_json, write_json
from ficclaim_core.storage.versions import require_known_format

DEFAULT_BASE = "google/flan-t5-base"
DEFAULT_CORRECTOR = Path(__file__).parents[1] / "corrector_adapter"
SETTINGS_FILE, SETTINGS_FORMAT = "corrector.json", 1


def write_corrector_settings(folder: Path, masked: bool) -> None:
    write_json(folder / SETTINGS_FILE, {"format": SETTINGS_FORMAT, "masking": "heuristic" if masked else "none"})


def reads_masked_claims(name: str | Path) -> bool:
    """Whether a corrector wants heuristic masks. One that does not say is taken to be the paper's kind, which does."""
    settings = _json_file(name, SETTINGS_FILE) or {"format": SETTINGS_FORMAT, "masking": "heuristic"}
    require_known_format(settings.get("format"), SETTINGS_FORMAT, name)
    return settings.get("masking") == "heuristic"


def load_corrector(name: str | Path) -> tuple[Any, Any]:
    """The model, with its adapter merged in, and the tokenizer."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    adapter = _json_file(name, "adapter_config.json")
    base = adapter.get("base_model_name_or_path", name) if adapter else name
    device = best_device()
    options = {"dtype": fast_dtype(device), "use_safetensors": True}
    model = load_pretrained(AutoModelForSeq2SeqLM.from_pretrained, base, **options)
    if adapter:
        from peft import PeftModel

        if Path(name).is_dir() and not (Path(name) / "adapter_model.safetensors").is_file():
            raise FicClaimError(f"{name}: adapter_model.safetensors is missing. Give a folder from train_corrector.")
        model = load_pretrained(lambda path, **more: PeftModel.from_pretrained(model, path, **more), name)
        with warnings.catch_warnings():
            # Flan-T5's embeddings never were tied, whatever its config says.
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
            model = model.merge_and_unload()
    fuse_activations(model)
    return model.to(device).eval(), load_pretrained(AutoTokenizer.from_pretrained, base)


def fuse_activations(model: Any) -> None:
    """Flan-T5 spells out its GELU in eight operations. Torch has the same function in one."""
    from torch import nn
    from transformers.activations import NewGELUActivation

    for module in model.modules():
        if isinstance(getattr(module, "act", None), NewGELUActivation):
            module.act = nn.GELU(approximate="tanh")


def _hub_file(repo: str, file: str, local_files_only: bool = False) -> str | None:
    """The path of a Hub repository's file, or None if the repository is there and the file is not."""
    from transformers.utils import cached_file

    options = {"local_files_only": local_files_only, "_raise_exceptions_for_missing_entries": False}
    if not any(cached_file(repo, config, **options) for config in ("adapter_config.json", "config.json")):
        raise OSError("it has neither a model nor an adapter")
    return cached_file(repo, file, **options)


def _json_file(name: str | Path, file: str) -> dict[str, Any] | None:
    path = Path(name) / file if Path(name).is_dir() else load_pretrained(_hub_file, name, file=file)
    if path is None or not Path(path).is_file():
        return None
    try:
        return dict(read_json(Path(path)))
    except (ValueError, TypeError):
        raise FicClaimError(f"{path}: the file is damaged. Copy or train the corrector again.") from None
