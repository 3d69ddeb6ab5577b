"""What the GNN adds: the detail linker alone, trained with and without it, on the validation novellas.

python -m benchmarks.engine.graph
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

import torch

from benchmarks.record import record
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.progress import progress
from ficclaim_core.terminal import run_command
from modeling_ficver.book.networks import DetailLinker
from train_scripts.common.settings import start_accelerator
from train_scripts.engine.corpus import Corpus
from train_scripts.engine.networks import LinkingExample, linking_example, linking_loss, train_network
from train_scripts.engine.recipe import SHIPPED_RECIPE, EngineRecipe

SEEDS = (0, 1)
FALSE_ALARMS = (1, 50)


def slips_found(scores: Sequence[torch.Tensor], examples: Sequence[LinkingExample], allowed: int) -> int:
    """Among the pairs of differing values that outscore all but `allowed` sound ones."""
    differ = [torch.from_numpy(example.graph.values[:, 0] == 0) for example in examples]
    rows = [(s[kept], example.slips[kept]) for s, example, kept in zip(scores, examples, differ, strict=True)]
    least = torch.cat([values[slips < 0] for values, slips in rows]).topk(allowed + 1).values[-1]
    return sum(len(slips[(slips >= 0) & (values > least)].unique()) for values, slips in rows)


def measure() -> None:
    recipe, embedder = EngineRecipe.read(SHIPPED_RECIPE), Embedder()
    drafts = {split: Corpus(None, split, recipe.data).novella_drafts() for split in ("train", "validation")}
    training, held_out = (
        [example for draft in progress(some, "Graphs") if (example := linking_example(draft, embedder))]
        for some in drafts.values()
    )
    words = sum(len(draft.text.split()) for draft in drafts["validation"])
    slips = sum(slip.kind != "name" for draft in drafts["validation"] for slip in draft.slips)

    def row(name: str, runs: list[list[torch.Tensor]]) -> dict[str, str]:
        cells = {"linker": name}
        for rate in FALSE_ALARMS:
            shares = [100 * slips_found(scores, held_out, round(rate * words / 1e4)) / slips for scores in runs]
            spread = f" ± {stdev(shares):.1f}" if len(shares) > 1 else ""
            cells[f"slips found (%), at {rate} wrong per 10,000 words"] = f"{mean(shares):.1f}{spread}"
        return cells

    def scores(use_gnn: bool, seed: int) -> list[torch.Tensor]:
        accelerator, linker = start_accelerator(seed), DetailLinker(use_gnn)
        with tempfile.TemporaryDirectory() as folder:
            train_network(accelerator, linker, linking_loss, training, recipe.linker, Path(folder, "linker"))
        with torch.no_grad():
            return [linker(example.graph)[1].cpu() for example in held_out]

    rows = [
        row(name, [scores(use, seed) for seed in SEEDS]) for name, use in (("with the GNN", True), ("without", False))
    ]
    overlap = [torch.from_numpy(example.graph.contexts[:, 0]) for example in held_out]
    rows.append(row("trivial: rare words that stand near both", [overlap]))
    record("engine-graph", "python -m benchmarks.engine.graph", {"gnn": rows}, slips=slips, words=words, seeds=SEEDS)
    print(*rows, sep="\n")


if __name__ == "__main__":
    raise SystemExit(run_command("graph", measure))
