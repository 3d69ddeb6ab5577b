"""The cards of built datasets. Their metadata is also what tells `load_dataset` the configs and files."""

from collections.abc import Mapping, Sequence
from typing import Any

from hub_cards.rendering import hub_license, license_of_stories, render

_SHARED = {"language": ["en"], "task_categories": ["text-classification"]}


def dataset_card(
    manifest: Mapping[str, Any], name: str = "ficclaim", measured: Sequence[Mapping[str, Any]] = ()
) -> str:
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
        "license": license_of_stories(manifest),
        **_SHARED,
        "annotations_creators": ["machine-generated"],
        "tags": ["fiction", "plot-holes", "claim-verification", "synthetic"],
        "configs": configs,
    }
    example = "five_errors" if "five_errors" in manifest["configs"] else configs[0]["config_name"]
    return render("dataset.md", metadata, name=name, example=example, measured=measured, **manifest)


def evidence_card(description: Mapping[str, Any], name: str, license: str | None) -> str:
    """`description` is the folder's `evidence_dataset.json`, and `license` that of the claims."""
    files = [{"split": split, "path": path} for split, path in description["files"].items()]
    metadata = {
        "pretty_name": "Generated evidence",
        "license": hub_license([license] if license else []),
        **_SHARED,
        "tags": ["claim-verification", "synthetic"],
        "configs": [{"config_name": "default", "data_files": files}],
    }
    return render("evidence.md", metadata, name=name, license=license, **description)
