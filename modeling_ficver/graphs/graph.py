"""Triples, and the graph that they form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str
    sentence: int


@dataclass(frozen=True)
class KnowledgeGraph:
    """Each triple is an edge, and nodes with the same text are one node."""

    nodes: list[str]
    relations: list[str]
    edges: np.ndarray
    """One row for each relation: its subject's node, its object's node and its sentence."""

    @classmethod
    def from_triples(cls, triples: Iterable[Triple]) -> "KnowledgeGraph":
        nodes: dict[str, int] = {}
        relations, edges = [], []
        for subject, relation, target, sentence in triples:
            relations.append(relation)
            edges.append((nodes.setdefault(subject, len(nodes)), nodes.setdefault(target, len(nodes)), sentence))
        return cls(list(nodes), relations, np.array(edges, dtype=np.int64).reshape(-1, 3))

    def triples(self) -> list[Triple]:
        return [
            Triple(self.nodes[subject], relation, self.nodes[target], sentence)
            for relation, (subject, target, sentence) in zip(self.relations, self.edges.tolist(), strict=True)
        ]

    def count_components(self) -> int:
        from scipy.cluster.hierarchy import DisjointSet

        components = DisjointSet(range(len(self.nodes)))
        for subject, target, _ in self.edges.tolist():
            components.merge(subject, target)
        return components.n_subsets


def mean_statistics(graphs: Sequence[KnowledgeGraph]) -> dict[str, float]:
    return {
        "nodes": fmean(len(graph.nodes) for graph in graphs),
        "edges": fmean(len(graph.edges) for graph in graphs),
        "components": fmean(graph.count_components() for graph in graphs),
    }
