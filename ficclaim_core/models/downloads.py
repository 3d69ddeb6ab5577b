"""Saying how large a model is before it is downloaded."""

import logging
from contextlib import suppress
from pathlib import Path

logger = logging.getLogger(__name__)

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")


def announce_download(name: str | Path) -> None:
    """Log the size of a Hub model's weights, unless they are on this machine. Only then is the Hub asked."""
    from huggingface_hub import is_offline_mode, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    # Whatever goes wrong here goes wrong again in loading, which explains it.
    with suppress(Exception):
        is_here = Path(name).exists() or any(isinstance(try_to_load_from_cache(str(name), f), str) for f in _WEIGHTS)
        if not is_here and not is_offline_mode():
            with disable_progress_bars():
                files = snapshot_download(str(name), allow_patterns="model*.safetensors", dry_run=True)
            if size := sum(file.file_size for file in files):
                logger.warning(f"Downloading {name}, once: {size / 1e6:,.0f} MB.")
