"""The tables and plots of every run that a table's folder holds."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_json, write_json, write_text
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.storage.tables import markdown_table
from ficclaim_dataset.recipe import DEFAULT_CONFIGS, MIXED
from train_scripts.ficver.catalogue import MODELS
from train_scripts.ficver.results import FORMAT_VERSION, RESULTS, Cells, read_results
from train_scripts.ficver.table.plots import draw_plots
from train_scripts.ficver.table.presets import BATCH_SUFFIX, PAPER_CONFIGS, PAPER_F1
from train_scripts.ficver.table.significance import half_interval, welch

Rows = list[dict[str, Any]]

_AVERAGED = {
    f"{average} {heading}".strip(): f"{average}_{name}".strip("_")
    for average in ("", "macro", "micro")
    for heading, name in (("P", "precision"), ("R", "recall"), ("F1", "f1"))
}
_WHERE_KNOWN = {
    "errors vs harmless edits, ROC-AUC": "edit_roc_auc",
    "evidence accuracy": "evidence_accuracy",
    "clean stories flagged": "clean_stories_flagged",
}


def gather(output_dir: Path) -> Cells:
    cells = defaultdict(list)
    for path in sorted(output_dir.glob(f"runs/*/*/seed-*/{RESULTS}")):
        cells[path.parents[2].name, path.parents[1].name].append(read_results(path.parent) or {})
    if not cells:
        raise FicClaimError(f"{output_dir}: holds no finished run. Run the table command without --report_only.")
    order = {name: place for place, name in enumerate((*DEFAULT_CONFIGS, *MODELS))}
    return dict(sorted(cells.items(), key=lambda cell: [(order.get(name, len(order)), name) for name in cell[0]]))


def best_model(output_dir: Path) -> Path:
    """The trained run with the best validation F1. Configs are not comparable, so one is taken: `mixed` if it is
    there, since it has clean stories, and else the one with the most runs.
    """
    trained = defaultdict(list)
    for path in sorted(output_dir.glob(f"runs/*/*/seed-*/{RESULTS}")):
        if (results := read_results(path.parent)) and results["history"]:
            trained[path.parents[2].name].append((results["validation"]["f1"], path.parent))
    if not trained:
        raise FicClaimError(f"{output_dir}: holds no trained model to push. Add one to --models.")
    return max(trained.get(MIXED) or max(trained.values(), key=len))[1]


def f1_rows(cells: Cells) -> Rows:
    """The main table. Welch's test compares each model with the best that has its test rows and several seeds."""
    f1 = {key: [run["f1"] for run in runs] for key, runs in _without_sweeps(cells).items()}
    rows = []
    for (config, name), values in f1.items():
        runs = cells[config, name]
        rivals = [key for key in f1 if _tested_alike(cells, key, (config, name)) and len(f1[key]) > 1]
        leader = max(rivals, key=lambda key: fmean(f1[key]), default=(config, name))
        p_value = None if leader[1] == name else welch(values, f1[leader])
        low, high = (fmean(run["f1_interval"][side] for run in runs) for side in (0, 1))
        chosen = [value for run in runs if (value := run.get("f1_at_chosen_threshold")) is not None]
        is_fixed = runs[0]["experiment"]["recipe"]["threshold"] is not None and len(chosen) == len(runs)
        paper = dict(zip(PAPER_CONFIGS, PAPER_F1.get(name, ()), strict=False)).get(config)
        rows.append(
            {
                "config": config,
                "model": name,
                "best F1": f"{max(values):.3f}",
                "mean F1, 95% over seeds": mean_text(values),
                "95% over stories": f"{low:.2f} to {high:.2f}",
                "Welch's p": None if p_value is None else f"{p_value:.2g} against {leader[1]}",
                "F1 if validation chose the threshold": mean_text(chosen) if is_fixed else None,
                "regex, same stories": f"{runs[0]['baseline']['f1']:.3f}",
                "paper's best": None if paper is None else f"{paper:.3f}",
                "seeds": len(runs),
                "training": _training(runs[0]),
                "test stories": runs[0]["dataset"]["splits"]["test"]["stories"],
            }
        )
    return rows


def figure_rows(cells: Cells, columns: dict[str, str]) -> Rows:
    """The mean of each figure, for the cells that have any of them."""
    rows = []
    for (config, name), runs in _without_sweeps(cells).items():
        known = {heading: [run[key] for run in runs if run.get(key) is not None] for heading, key in columns.items()}
        if figures := {heading: mean_text(values) for heading, values in known.items() if values}:
            rows.append({"config": config, "model": name} | figures)
    return rows


def tables(cells: Cells) -> dict[str, Rows]:
    return {"f1": f1_rows(cells), "averages": figure_rows(cells, _AVERAGED), "other": figure_rows(cells, _WHERE_KNOWN)}


def story_lists(output_dir: Path) -> dict[str, Any]:
    """For each config and split, the id and hash of every story that some run used."""
    lists: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for path in sorted(output_dir.glob("runs/*/*/seed-*/stories.json")):
        for split, stories in read_json(path).items():
            lists[path.parents[2].name][split] |= stories
    return lists


def check_report(output_dir: Path, outputs: Outputs) -> None:
    patterns = ("table.json", "table.md", "stories.json", "f1-by-*.png")
    outputs.check(path for pattern in patterns for path in output_dir.glob(pattern))


def write_report(output_dir: Path, outputs: Outputs) -> None:
    cells = gather(output_dir)
    found = tables(cells)
    f1 = {key: [run["f1"] for run in runs] for key, runs in _without_sweeps(cells).items()}
    tests = [
        {"config": first[0], "models": [first[1], second[1]], "p": p_value}
        for first, second in combinations(f1, 2)
        if _tested_alike(cells, first, second) and (p_value := welch(f1[first], f1[second])) is not None
    ]
    runs = [{"name": name} | run for (_, name), each in cells.items() for run in each]
    headings = {"f1": "F1", "averages": "Binary, macro and micro figures", "other": "Other figures"}
    sections = [f"## {headings[name]}\n\n{markdown_table(rows)}" for name, rows in found.items() if rows]
    with outputs.files_in(output_dir) as draft:
        write_json(draft / "table.json", {"format_version": FORMAT_VERSION, **found, "welch": tests, "runs": runs})
        write_json(draft / "stories.json", story_lists(output_dir))
        pictures = [f"![{path.stem}]({path.name})\n" for path in draw_plots(cells, draft)]
        write_text(draft / "table.md", "\n".join(sections + pictures))


def _tested_alike(cells: Cells, first: tuple[str, str], second: tuple[str, str]) -> bool:
    tests = {run["dataset"]["splits"]["test"]["sha256"] for run in cells[first] + cells[second]}
    return first[0] == second[0] and len(tests) == 1


def _without_sweeps(cells: Cells) -> Cells:
    return {key: runs for key, runs in cells.items() if BATCH_SUFFIX not in key[1]}


def mean_text(values: list[float]) -> str:
    spread = half_interval(values)
    return f"{fmean(values):.3f}" + ("" if spread is None else f" ± {spread:.3f}")


def _training(run: dict[str, Any]) -> str:
    if run["history"] is None:
        return "none"
    epochs, stories = len(run["history"]["losses"]), run["dataset"]["splits"]["train"]["stories"]
    earlier = (run["started_from"] or {}).get("dataset")
    text = f"{stories} stories, {epochs} epoch{'s' * (epochs > 1)}"
    if run["experiment"].get("encoder_from"):
        return f"{text}, tuned encoder"
    return text + (f", after {earlier['config']}" if earlier else "")
