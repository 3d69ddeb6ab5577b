"""A story's graph as a picture."""

import logging
import math
import textwrap
from collections import defaultdict
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import replacing_file
from ficclaim_core.terminal import printable
from modeling_ficver.graphs.graph import KnowledgeGraph

logger = logging.getLogger(__name__)

FORMATS = ("png", "svg", "pdf")
MOST_NODES = 150
LABEL_WIDTH = 16


def draw_graph(graph: KnowledgeGraph, path: str | Path, most_nodes: int = MOST_NODES) -> None:
    """Write a PNG, SVG or PDF of the graph's best-connected nodes. Denied relations are red."""
    import matplotlib
    import networkx
    from matplotlib.figure import Figure

    path = Path(path)
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise FicClaimError(f"{path}: cannot draw this format. End the name with .png, .svg or .pdf.")
    relations = defaultdict(list)
    for subject, relation, target, _ in graph.triples():
        relations[subject, target].append(relation)
    whole = networkx.DiGraph(list(relations))
    shown = whole.copy()
    shown.remove_nodes_from(sorted(whole, key=whole.degree, reverse=True)[most_nodes:])
    if len(shown) < len(whole):
        logger.info(f"Drawing the {len(shown)} best-connected of {len(whole)} nodes.")
    labels = {edge: "\n".join(map(printable, dict.fromkeys(relations[edge]))) for edge in shown.edges}
    side = 4 + 1.3 * math.sqrt(len(shown))
    # A dollar sign in a story is not the start of a formula.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(side, side * 0.75), layout="constrained")
        axes = figure.add_subplot()
        axes.set_axis_off()
        places = _layout(shown)
        networkx.draw_networkx(
            shown,
            places,
            ax=axes,
            labels={node: textwrap.fill(printable(node), LABEL_WIDTH) for node in shown},
            node_size=[300 + 60 * min(shown.degree(node), 20) for node in shown],
            node_color="#cfe3f5",
            edge_color=["#c0392b" if "not" in labels[edge].split() else "#8a8a8a" for edge in shown.edges],
            font_size=9,
        )
        networkx.draw_networkx_edge_labels(shown, places, labels, ax=axes, font_size=7, font_color="#555555")
        with replacing_file(path) as draft:
            figure.savefig(draft, format=kind, dpi=110)


def _layout(graph: object) -> dict[str, object]:
    """Distances follow the graph's, and separate components lie just beyond the longest path."""
    import networkx

    steps = dict(networkx.all_pairs_shortest_path_length(networkx.Graph(graph)))
    apart = 1 + 0.6 * max((max(row.values()) for row in steps.values()), default=0)
    distances = {node: {other: row.get(other, apart) for other in steps} for node, row in steps.items()}
    return networkx.kamada_kawai_layout(graph, dist=distances)
