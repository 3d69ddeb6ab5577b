"""A story's knowledge graph: who or what stands in which relation to what, and which sentence says so."""

from modeling_ficver.graphs.cleaning import clean_triples
from modeling_ficver.graphs.drawing import draw_graph
from modeling_ficver.graphs.graph import KnowledgeGraph, Triple
from modeling_ficver.graphs.reader import GraphReader

__all__ = ["GraphReader", "KnowledgeGraph", "Triple", "clean_triples", "draw_graph"]
