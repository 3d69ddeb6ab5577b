"""`results.json`: what a run measured, and what a model card needs to say about it."""

import json
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError

RESULTS = "results.json"
FORMAT_VERSION = 1

Cells = dict[tuple[str, str], list[dict[str, Any]]]
"""For each config and model, the results of its seeds."""


def read_results(folder: Path) -> dict[str, Any] | None:
    """The results of the finished run in `folder`, if there is one."""
    path = folder / RESULTS
    if not path.exists():
        return None
    results = _read_object(path)
    if "experiment" not in results or not isinstance(results.get("format_version"), int):
        raise FicClaimError(f"{path}: is not the result of a FicVer run. Delete it, or choose another --output_dir.")
    if results["format_version"] > FORMAT_VERSION:
        raise FicClaimError(f"{path}: was written by a newer release. Upgrade ficclaim.")
    return results


def refuse_foreign_folder(folder: Path, init_from: str | None) -> None:
    """A run may replace an earlier run's files, and nobody else's."""
    if folder.is_file():
        raise FicClaimError(f"{folder}: is a file. Give --output_dir a folder.")
    if init_from and Path(init_from).resolve() == folder.resolve():
        raise FicClaimError(
            f"{folder}: is the model to start from, and would be replaced. Choose another --output_dir."
        )
    read_results(folder)
    config = folder / "config.json"
    if config.exists() and not str(_read_object(config).get("model_type")).startswith("ficver"):
        raise FicClaimError(f"{folder}: holds a config.json that is not FicVer's. Choose another --output_dir.")


def dataset_record(dataset: str, config: str) -> dict[str, Any]:
    """The dataset as `ficclaim build` recorded it. For one from elsewhere, `licensed` is None: unknown."""
    manifest = _read_object(Path(dataset) / "ficclaim.json")
    return {
        "name": Path(dataset).resolve().name if Path(dataset).is_dir() else dataset,
        "config": config,
        **{key: manifest.get(key) for key in ("licensed", "sources", "recipe")},
        "fingerprint": manifest.get("configs", {}).get(config, {}).get("fingerprint"),
    }


def _read_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_text("utf-8"))
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}
