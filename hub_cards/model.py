"""A model's card and its plot."""

import io
import re
from typing import Any

from hub_cards.legend import MEANINGS
from hub_cards.rendering import render
from hub_cards.runs import Run, is_hub_id, public_name

PLOT = "results.png"

# For each kind of model: the task that `pipeline` loads it with, the library that loads it, and its tags.
_KINDS = {
    "ficver": ("plot-hole-detection", "transformers", ["fiction", "plot-hole-detection"]),
    "verifier": ("evigenerate-verify", "transformers", ["claim-verification"]),
    "corrector": ("evigenerate-correct", "peft", ["claim-correction", "lora"]),
    "whole-corrector": ("evigenerate-correct", "transformers", ["claim-correction"]),
    "judge": ("text-classification", "peft", ["fiction", "plot-hole-detection", "lora"]),
    "engine": ("plot-hole-detection", "transformers", ["fiction", "plot-hole-detection"]),
}


def model_card(kind: str, run: Run, name: str, *, on_hub: bool = False, plot: str | None = None) -> str:
    """`name` is what the card's example opens: a Hub id or a folder. `plot` links to `model_plot`'s picture."""
    task, library, tags = _KINDS[kind]
    metadata = {
        "language": ["en"],
        "license": run.license,
        "pipeline_tag": task,
        "library_name": library,
        "base_model": run.base if run.base and is_hub_id(run.base) else None,
        "datasets": [run.dataset] if run.dataset and _is_dataset_id(run.dataset) else None,
        "tags": ["ficclaim", *tags],
        "model-index": _model_index(run, task, name.rpartition("/")[2]) if run.scores else None,
    }
    base = run.base and public_name(run.base)
    return render(f"{kind}.md", metadata, run=run, name=name, base=base, on_hub=on_hub, plot=plot, meanings=MEANINGS)


def model_plot(run: Run) -> bytes | None:
    """The test figures beside the baseline's, and the loss by epoch. The same run gives the same bytes."""
    panels = [draw for draw, shown in ((_draw_scores, run.baseline_scores), (_draw_losses, run.losses[1:])) if shown]
    if not panels:
        return None
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5 * len(panels), 3.2), dpi=90, layout="constrained")
    for draw, axes in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        draw(axes, run)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def _draw_scores(axes: Any, run: Run) -> None:
    names = [name for name in run.scores if name in run.baseline_scores]
    for shift, label, scores in ((-0.2, "this model", run.scores), (0.2, run.baseline_name, run.baseline_scores)):
        axes.barh([place + shift for place in range(len(names))], [scores[name] for name in names], 0.4, label=label)
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)


def _draw_losses(axes: Any, run: Run) -> None:
    axes.plot(range(1, len(run.losses) + 1), run.losses, marker=".")
    axes.set(xlabel="epoch", ylabel="training loss")
    axes.xaxis.get_major_locator().set_params(integer=True)


def _is_dataset_id(name: str) -> bool:
    """A built folder is published under its own name, and a file is not."""
    return all(part.replace("-", "_").isidentifier() for part in name.split("/")) and name.isascii()


def _model_index(run: Run, task: str, name: str) -> list[dict[str, Any]]:
    identifier = re.sub(r"[^\w./]+", "-", run.dataset or "", flags=re.ASCII)
    dataset = {"name": run.dataset, "type": identifier, "config": run.config, "split": "test"}
    result = {
        "task": {"type": task},
        "dataset": {key: value for key, value in dataset.items() if value},
        "metrics": [{"type": metric, "value": value} for metric, value in run.scores.items()],
    }
    return [{"name": name, "results": [result]}]
