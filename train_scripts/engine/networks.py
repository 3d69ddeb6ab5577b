"""Trains the detail linker and the name scorer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.storage.files import replacing_file
from ficclaim_core.text.details import NAME
from modeling_ficver.book.detail_graph import DetailGraph, detail_graph
from modeling_ficver.book.name_pairs import NamePairs, name_pairs
from modeling_ficver.book.networks import DetailLinker, NameScorer
from train_scripts.common.loop import forget_checkpoint, train
from train_scripts.common.settings import TrainingSettings
from train_scripts.engine.slips import FaultyStory

UNKNOWN = -1


@dataclass
class LinkingExample:
    graph: DetailGraph
    same_fact: Tensor
    """For each edge: 1, 0 or `UNKNOWN`."""
    slips: Tensor
    """For each edge, the number of the slip that it shows, or `UNKNOWN`."""


@dataclass
class NamingExample:
    names: NamePairs
    slips: Tensor


def linking_example(faulty: FaultyStory, embedder: Embedder) -> LinkingExample | None:
    graph = detail_graph(faulty.story, [detail for detail in faulty.story.details if detail.slot != NAME], embedder)
    if graph is None:
        return None
    facts = {one: n for n, places in enumerate(faulty.facts) for bounds in places for one in faulty.details_at(bounds)}
    pairs = [(graph.details[earlier], graph.details[later]) for earlier, later in graph.edges.T.tolist()]
    slips = torch.tensor([faulty.detail_pairs.get(pair, UNKNOWN) for pair in pairs])
    is_marked = torch.tensor([one in facts and facts[one] == facts.get(other) for one, other in pairs])
    # Two equal values that nobody marked may be one fact, or chance.
    is_equal = torch.from_numpy(graph.values[:, 0] > 0)
    return LinkingExample(graph, torch.where(is_marked | (slips >= 0), 1, torch.where(is_equal, UNKNOWN, 0)), slips)


def naming_example(faulty: FaultyStory) -> NamingExample | None:
    names = name_pairs(faulty.story, [detail for detail in faulty.story.details if detail.slot == NAME])
    if names is None:
        return None
    slips = [faulty.name_pairs.get(frozenset(one.value for one in pair), UNKNOWN) for pair in names.pairs]
    return NamingExample(names, torch.tensor(slips))


def linking_loss(linker: DetailLinker, example: LinkingExample) -> Tensor:
    same_fact, clash = linker(example.graph)
    labels, slips = example.same_fact.to(clash.device), example.slips.to(clash.device)
    differs = torch.as_tensor(example.graph.values[:, 0] == 0, device=clash.device)
    return _summed(same_fact[labels >= 0], labels[labels >= 0]) / 2 + _summed(clash[differs], slips[differs] >= 0)


def naming_loss(scorer: NameScorer, example: NamingExample) -> Tensor:
    logits = scorer(example.names)
    return _summed(logits, (example.slips >= 0).to(logits.device)[:, None].expand_as(logits))


def _summed(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="sum") / 100


class _Loss(nn.Module):
    def __init__(self, network: nn.Module, loss: Callable[..., Tensor]) -> None:
        super().__init__()
        self.network, self._loss = network, loss

    def forward(self, examples: Sequence[object]) -> dict[str, Tensor]:
        return {"loss": torch.stack([self._loss(self.network, example) for example in examples]).mean()}


def train_network(
    accelerator: Accelerator,
    network: nn.Module,
    loss: Callable[..., Tensor],
    examples: Iterable[object],
    settings: TrainingSettings,
    path: Path,
) -> None:
    """Trains on the examples that are not None, to lower `loss(network, example)`, and saves the weights at `path`."""
    kept, model = [example for example in examples if example is not None], _Loss(network, loss)
    train(accelerator, model, kept, lambda batch: {"examples": batch}, settings, path.parent, run_id=path.stem)
    if accelerator.is_main_process:
        with replacing_file(path) as draft:
            save_file(network.state_dict(), draft)
        forget_checkpoint(path.parent)
    accelerator.wait_for_everyone()
