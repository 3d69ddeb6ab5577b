"""`results.json`: what a run measured, and what a model card needs to say about it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json
from ficclaim_core.storage.versions import require_known_format
from hub_cards.rendering import license_of_stories
from hub_cards.runs import Run, rounded_scores

RESULTS = "results.json"
FORMAT_VERSION = 1
_FICVER_FIGURES = ("f1", "precision", "recall", "roc_auc", "edit_roc_auc", "evidence_accuracy", "clean_stories_flagged")
_FICVER_SHAPE = ("gnn", "extractor", "readout", "ngram_buckets", "rivals", "evidence_head", "activation", "parameters")
_BASELINES_WITH_ENCODER = ("lstm", "blind")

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


def ficver_run(results: Mapping[str, Any]) -> Run:
    model, dataset, recipe = results["model"], results["dataset"], results["experiment"]["recipe"]
    variant, history = model.get("baseline"), results["history"] or {}
    learned_from, earlier = [dataset], results["started_from"]
    while earlier:
        learned_from.append(earlier["dataset"] or {"name": "data with no record", "licensed": None, "sources": []})
        earlier = earlier["started_from"]
    sources = [source for each in learned_from for source in each["sources"] or []]
    licensed = [each["licensed"] for each in learned_from]
    training = {
        "dataset": f"{dataset['name']}, {dataset['config']}",
        "stories from": ", ".join(dict.fromkeys(source["name"] for source in sources)),
        "negator": (dataset["recipe"] or {}).get("negator"),
        "trained before on": ", ".join(f"{each['name']} {each.get('config', '')}" for each in learned_from[1:]),
        **{f"{split} stories": part["stories"] for split, part in dataset["splits"].items()},
        **{name: model.get(name) for name in _FICVER_SHAPE},
        **(recipe["settings"] | {"lora_rank": recipe["lora_rank"]} if history else {}),
        "chosen epoch": history.get("best_epoch"),
        "threshold": round(results["threshold"], 4),
        "F1, 95% over stories": "{:.3f} to {:.3f}".format(*results["f1_interval"]),
        "written by": f"ficclaim {results['ficclaim_version']}",
    }
    encoder = model.get("own_encoder_name") or model["encoder_name"]
    return Run(
        license=license_of_stories({"licensed": all(licensed), "sources": sources}),
        base=encoder if variant in (None, *_BASELINES_WITH_ENCODER) else None,
        dataset=dataset["name"],
        config=dataset["config"],
        scores=rounded_scores({name: results.get(name) for name in _FICVER_FIGURES}),
        baseline_name='the "not" regex',
        baseline_scores=rounded_scores(results["baseline"]),
        story_blind_scores=rounded_scores(results.get("tfidf") or {}),
        losses=history.get("losses", []),
        training=training,
        variant=variant,
        unlicensed=False in licensed,
    )


def _read_object(path: Path) -> dict[str, Any]:
    try:
        value = read_json(path)
    except FicClaimError:
        return {}
    return value if isinstance(value, dict) else {}
