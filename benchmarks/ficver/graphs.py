"""The size of each extractor's graphs, beside the paper's: `python -m benchmarks.ficver.graphs`. It needs CoreNLP."""

import argparse
from contextlib import closing
from itertools import islice

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.text.document import Document
from ficclaim_dataset.tables import Row
from modeling_ficver.graphs import GraphReader
from modeling_ficver.graphs.graph import KnowledgeGraph, Triple, mean_statistics

AUTHORS_CAP = 100


def capped(graph: KnowledgeGraph) -> KnowledgeGraph:
    """As in the authors' code: past the cap, each sentence adds its first triple only."""
    kept: list[Triple] = []
    for triple in graph.triples():
        if len(kept) <= AUTHORS_CAP or triple.sentence != kept[-1].sentence:
            kept.append(triple)
    return KnowledgeGraph.from_triples(kept)


def sizes(name: str, graphs: list[KnowledgeGraph]) -> Row:
    return {"graphs": name, "stories": len(graphs)} | {
        key: round(mean) for key, mean in mean_statistics(graphs).items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--stories", type=int, default=1000, help="the first so many Reddit stories, for OpenIE alone")
    parser.add_argument("--compared", type=int, default=20, help="those of them that every extractor reads")
    options = parser.parse_args()
    posts = islice(read_json_lines(data_folder(options.data, "reddit") / "stories/reddit.jsonl.gz"), options.stories)
    stories = [[sentence.text for sentence in Document(post["text"]).sentences] for post in posts]
    rows: list[Row] = [{"graphs": "the paper's", "stories": 1000, "nodes": 99, "edges": 108, "components": 15}]
    with closing(GraphReader("openie")) as reader:
        graphs = reader.graphs(stories)
    rows += [sizes("`openie`, with the authors' cap", list(map(capped, graphs))), sizes("`openie`", graphs)]
    for extractor in ("openie", "corenlp", "rules"):
        with closing(GraphReader(extractor)) as reader:
            rows.append(sizes(f"`{extractor}`", reader.graphs(stories[: options.compared])))
    command = f"python -m benchmarks.ficver.graphs --stories {options.stories} --compared {options.compared}"
    record("ficver-graphs", command, {"sizes": rows})


if __name__ == "__main__":
    main()
