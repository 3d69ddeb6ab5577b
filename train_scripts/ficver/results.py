"""`results.json`: what a run measured, and what a model card needs to say about it."""

from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json
from ficclaim_core.storage.versions import require_known_format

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
    require_known_format(results["format_version"], FORMAT_VERSION, path)
    return results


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
        value = read_json(path)
    except FicClaimError:
        return {}
    return value if isinstance(value, dict) else {}
