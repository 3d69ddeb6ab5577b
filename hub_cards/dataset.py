"""The card of a built FicClaim folder. Its metadata is also what tells `load_dataset` the configs and files."""

from collections.abc import Mapping
from typing import Any

from hub_cards.rendering import render

_HUB_LICENSES = ("mit", "apache-2.0", "cc0-1.0", "cc-by-4.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-sa-3.0")


def dataset_card(manifest: Mapping[str, Any], name: str = "ficclaim") -> str:
    """`manifest` is the folder's `ficclaim.json`, and `name` is what `load_dataset` will be given."""
    configs = [
        {
            "config_name": config,
            "data_files": [{"split": split, "path": part["files"]} for split, part in entry["splits"].items()],
        }
        for config, entry in manifest["configs"].items()
    ]
    configs[0]["default"] = True
    metadata = {
        "pretty_name": "FicClaim",
        "language": ["en"],
        "license": _license(manifest),
        "task_categories": ["text-classification"],
        "annotations_creators": ["machine-generated"],
        "tags": ["fiction", "plot-holes", "claim-verification", "synthetic"],
        "configs": configs,
    }
    example = "five_errors" if "five_errors" in manifest["configs"] else configs[0]["config_name"]
    return render("dataset.md", metadata, name=name, example=example, **manifest)


def _license(manifest: Mapping[str, Any]) -> str:
    if not manifest["licensed"]:
        return "unknown"
    stated = {name.lower() for source in manifest["sources"] for name in source["licenses"]}
    return stated.pop() if len(stated) == 1 and stated <= set(_HUB_LICENSES) else "other"
