"""F1 against the number of errors, the story's length and the batch size."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from ficclaim_dataset.recipe import config_name
from train_scripts.ficver.results import Cells
from train_scripts.ficver.table.presets import BATCH_SUFFIX, BATCH_SWEEP_CONFIG
from train_scripts.ficver.table.significance import half_interval

MOST_ERRORS = 100
# The colours repeat after ten lines.
STYLES = ("o-", "s--", "D:", "^-.")

Curves = dict[str, dict[float, list[float]]]
"""For each model and place on the axis, the F1 of each seed."""


def draw_plots(cells: Cells, folder: Path) -> list[Path]:
    """Write the plots for which some model has two points or more, and return their paths."""
    by_errors: Curves = defaultdict(lambda: defaultdict(list))
    by_length: Curves = defaultdict(lambda: defaultdict(list))
    by_batch: Curves = defaultdict(lambda: defaultdict(list))
    counts = {config_name(count): count for count in range(1, MOST_ERRORS + 1)}
    for (config, name), runs in cells.items():
        model, _, batch_size = name.partition(BATCH_SUFFIX)
        for run in runs:
            if batch_size:
                by_batch[model][run["experiment"]["recipe"]["settings"]["batch_size"]].append(run["f1"])
            elif config in counts:
                by_errors[model][counts[config]].append(run["f1"])
            for group in run["by_length"] if config == BATCH_SWEEP_CONFIG and not batch_size else ():
                by_length[model][group["sentences"]].append(group["f1"])
    plots = {
        "f1-by-errors.png": (by_errors, "errors in a story", "log"),
        "f1-by-length.png": (by_length, f"sentences in a story ({BATCH_SWEEP_CONFIG})", "linear"),
        "f1-by-batch-size.png": (by_batch, f"batch size ({BATCH_SWEEP_CONFIG})", "log"),
    }
    drawn = []
    for file, (curves, label, scale) in plots.items():
        if lines := {name: points for name, points in curves.items() if len(points) > 1}:
            _draw(lines, label, scale, folder / file)
            drawn.append(folder / file)
    return drawn


def _draw(curves: Curves, label: str, scale: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel=label, ylabel="F1 on unseen stories", ylim=(0, 1), xscale=scale)
    for place, (name, points) in enumerate(curves.items()):
        xs = sorted(points)
        spreads = [half_interval(points[x]) or 0 for x in xs]
        axes.errorbar(xs, [fmean(points[x]) for x in xs], spreads, fmt=STYLES[place // 10 % len(STYLES)], label=name)
    if scale == "log":
        ticks = sorted({x for points in curves.values() for x in points})
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    figure.savefig(path, format="png", dpi=100)
