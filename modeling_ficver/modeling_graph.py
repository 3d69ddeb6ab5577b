"""FicVer's graph network: a knowledge graph in, one vector a sentence out."""

from typing import Any

import torch
from torch import Tensor, nn

from .configuration_ficver import FicVerConfig
from .modeling_detector import PADDING_WORD, masked_mean, word_vector_table


class GraphEncoder(nn.Module):
    def __init__(self, config: FicVerConfig) -> None:
        from torch_geometric.nn import GATv2Conv, GCNConv

        super().__init__()
        size, heads = config.gnn_size, config.gnn_heads
        self.pooled = config.readout == "pooled"
        self.sees_relations = config.gnn == "gatv2"
        node_size = config.one_hot_size if config.node_features == "one_hot" else config.embedding_size
        self.node_projection = nn.Sequential(nn.Linear(node_size, size), nn.LayerNorm(size))
        self.word_vectors = word_vector_table(config) if config.uses_word_vectors else None
        if self.sees_relations:
            edge_size = config.word_vector_size if config.uses_word_vectors else config.embedding_size
            self.edge_projection = nn.Sequential(nn.Linear(edge_size, size), nn.LayerNorm(size), nn.ReLU())
        self.layers = nn.ModuleList(
            GATv2Conv(size, size // heads, heads=heads, edge_dim=size + 1, fill_value=0.0)
            if self.sees_relations
            else GCNConv(size, size, normalize=False)
            for _ in range(config.gnn_layers)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(config.gnn_layers))

    def forward(
        self,
        sentence_mask: Tensor,
        node_features: Tensor,
        node_story: Tensor,
        edge_index: Tensor,
        edge_sentence: Tensor,
        edge_features: Tensor | None = None,
        edge_word_ids: Tensor | None = None,
        **_: Any,
    ) -> Tensor:
        """The batch is one graph. `edge_sentence` counts in the story of the edge's nodes, which `node_story` gives."""
        stories, length = sentence_mask.shape
        nodes = self.node_projection(node_features)
        relations = self._relations(edge_features, edge_word_ids) if self.sees_relations else None
        both_ways = torch.cat([edge_index, edge_index.flip(0)], dim=1)
        directed = () if relations is None else (_with_direction(relations),)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            nodes = norm(nodes + layer(nodes, both_ways, *directed).relu())
        if self.pooled:
            return _pool(nodes, node_story, stories, "mean").unsqueeze(1).expand(-1, length, -1)
        owner = node_story[edge_index[0]] * length + edge_sentence
        own = _pool(nodes[edge_index.flatten()], owner.repeat(2), stories * length, "mean")
        if relations is not None:
            # GATv2 uses a relation only to weigh neighbours, so what the sentence itself asserts is read out too.
            own = own + _pool(relations, owner, stories * length, "amax")
        return own.view(stories, length, -1)

    def _relations(self, edge_features: Tensor | None, edge_word_ids: Tensor | None) -> Tensor:
        if self.word_vectors is not None:
            edge_features = masked_mean(self.word_vectors(edge_word_ids), edge_word_ids != PADDING_WORD)
        return self.edge_projection(edge_features)


def _with_direction(relations: Tensor) -> Tensor:
    forward = relations.new_ones(len(relations), 1)
    return torch.cat([relations.repeat(2, 1), torch.cat([forward, -forward])], dim=1)


def _pool(vectors: Tensor, groups: Tensor, count: int, reduction: str) -> Tensor:
    """One vector for each of `count` groups, and zeros for an empty one."""
    pooled = vectors.new_zeros(count, vectors.shape[1])
    return pooled.scatter_reduce(0, groups.unsqueeze(1).expand_as(vectors), vectors, reduction, include_self=False)
