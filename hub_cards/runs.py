"""What a card says about a model, taken from each trainer's `results.json`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from re import fullmatch
from typing import Any

from hub_cards.rendering import license_of_stories

Record = Mapping[str, Any]

_FICVER_FIGURES = ("f1", "precision", "recall", "roc_auc", "edit_roc_auc", "evidence_accuracy", "clean_stories_flagged")
_FICVER_SHAPE = ("gnn", "extractor", "readout", "entity_attention", "evidence_head", "activation", "parameters")
_BASELINES_WITH_ENCODER = ("lstm", "blind")


@dataclass
class Run:
    """Every field has a default, since a model may come without its results."""

    license: str = "unknown"
    base: str | None = None
    dataset: str | None = None
    config: str | None = None
    scores: dict[str, float] = field(default_factory=dict)
    """On the test split."""
    baseline_name: str = ""
    baseline_scores: dict[str, float] = field(default_factory=dict)
    losses: list[float] = field(default_factory=list)
    training: dict[str, Any] = field(default_factory=dict)
    """The rows of the card's provenance table."""
    provenance: str = ""
    variant: str | None = None
    """Which baseline, if the model is one."""
    unlicensed: bool = False
    """It learned from stories that state no licence."""
    measured: list[dict[str, Any]] = field(default_factory=list)
    """Benchmarks' tables: each has a `title`, a `command` and a `table`, and may have a `plot`."""


def is_hub_id(name: str) -> bool:
    return bool(fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name)) and not Path(name).is_dir()


def public_name(name: str) -> str:
    """A Hub id as it is, and a folder without the path to it."""
    return name if is_hub_id(name) else PureWindowsPath(name).name


def _ficver_run(results: Record) -> Run:
    model, dataset, recipe = results["model"], results["dataset"], results["experiment"]["recipe"]
    variant, history = model.get("baseline"), results["history"] or {}
    learned_from, earlier = [dataset], results["started_from"]
    while earlier:
        name = "the pairs of plotcheck's judges" if earlier.get("judges") else "a model with no record"
        learned_from.append(earlier["dataset"] or {"name": name, "licensed": None, "sources": []})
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
        scores=_figures({name: results.get(name) for name in _FICVER_FIGURES}),
        baseline_name='the "not" regex',
        baseline_scores=_figures(results["baseline"]),
        losses=history.get("losses", []),
        training=training,
        variant=variant,
        unlicensed=False in licensed,
    )


def _claims_run(results: Record) -> Run:
    data, baseline = results["data"], results["baseline"] or {}
    generated = data.get("generated_evidence")
    training = {
        "data": data["name"],
        "test data": data["test_name"],
        "evidence written by": generated and f"{public_name(generated['llm'])}, {generated['strategy']}",
        **{f"{split} claims": count for split, count in data["rows"].items()},
        **{name: value for name, value in results["method"].items() if name != "calibration"},
        **results["settings"],
        "chosen epoch": results["history"]["best_epoch"],
    }
    return Run(
        base=results["base_model"],
        dataset=data["test_name"] or data["name"],
        scores=_figures(results["metrics"] or {}),
        baseline_name=baseline.get("name", ""),
        baseline_scores=_figures(baseline),
        losses=results["history"]["losses"],
        training=training,
    )


def _judge_run(results: Record) -> Run:
    training = {name: value for name, value in results.items() if name not in ("base", "losses")}
    return Run(base=results["base"], losses=results["losses"], training=training)


def _figures(record: Record) -> dict[str, float]:
    return {name: round(value, 3) for name, value in record.items() if isinstance(value, float)}


READERS: dict[str, Callable[[Record], Run]] = {
    "ficver": _ficver_run,
    "verifier": _claims_run,
    "corrector": _claims_run,
    "judge": _judge_run,
}
