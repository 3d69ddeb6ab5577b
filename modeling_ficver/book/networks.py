"""The small networks that choose which details and names are worth a judge's reading."""

from functools import partial

import torch
from torch import Tensor, nn
from torch_geometric.nn import GINEConv

from modeling_ficver.book.detail_graph import CONTEXT_FEATURES, NODE_FEATURES, VALUE_FEATURES, DetailGraph
from modeling_ficver.book.name_pairs import PAIR_FEATURES, NamePairs

WIDTH = 64
# Few candidates are slips.
PRIOR_LOG_ODDS = -5.0


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.GELU(), nn.Dropout(0.15), nn.Linear(WIDTH, outputs))


class DetailLinker(nn.Module):
    """For each edge, the log-odds that its two details state one fact, and that they clash.

    With `use_gnn`, each detail also hears from its other edges: a value that the book bears out elsewhere is no slip.
    """

    def __init__(self, use_gnn: bool = True) -> None:
        super().__init__()
        self.node = nn.Sequential(nn.Linear(NODE_FEATURES, WIDTH // 2), nn.GELU())
        self.edge = _perceptron(CONTEXT_FEATURES + WIDTH, WIDTH)
        self.same_fact = nn.Linear(WIDTH, 1)
        self.message = _perceptron(VALUE_FEATURES + 2, WIDTH // 2)
        self.gnn = GINEConv(_perceptron(WIDTH // 2, WIDTH // 2), aggr="max") if use_gnn else None
        self.clash = _perceptron(2 * WIDTH + VALUE_FEATURES + 1, 1)

    def forward(self, graph: DetailGraph) -> tuple[Tensor, Tensor]:
        tensor = partial(torch.as_tensor, device=self.same_fact.weight.device)
        edges, values, nodes = tensor(graph.edges), tensor(graph.values), self.node(tensor(graph.nodes))
        states = self.edge(torch.cat([tensor(graph.contexts), _ends(nodes, edges)], dim=1)).relu()
        same_fact = self.same_fact(states)
        if self.gnn is not None:
            link = same_fact.sigmoid()
            messages = self.message(torch.cat([link * values, link, same_fact / 4], dim=1))
            nodes = self.gnn(0.1 * nodes, torch.cat([edges, edges.flip(0)], dim=1), messages.repeat(2, 1))
        clash = self.clash(torch.cat([states, _ends(nodes, edges), values, same_fact / 4], dim=1))
        return same_fact[:, 0], (same_fact + clash)[:, 0] + PRIOR_LOG_ODDS / 2


def _ends(nodes: Tensor, edges: Tensor) -> Tensor:
    """Either end may be the slip, so their order must not matter."""
    earlier, later = nodes[edges[0]], nodes[edges[1]]
    return torch.cat([torch.minimum(earlier, later), torch.maximum(earlier, later)], dim=1)


class NameScorer(nn.Module):
    """For each pair of name words, the log-odds that they are two names for what should have one."""

    def __init__(self, members: int = 5) -> None:
        super().__init__()
        self.members = nn.ModuleList(_perceptron(PAIR_FEATURES, 1) for _ in range(members))

    def forward(self, names: NamePairs) -> Tensor:
        """(pairs, members). The members learn apart, and their mean is the score."""
        features = torch.as_tensor(names.features, device=next(self.parameters()).device)
        return torch.cat([member(features) for member in self.members], dim=1) + PRIOR_LOG_ODDS
