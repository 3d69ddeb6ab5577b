"""The size of each extractor's graphs, beside the paper's: `python -m benchmarks.ficver.graphs`. It needs CoreNLP."""

import argparse
from contextlib import closing
from itertools import islice

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.text.document import Document
from modeling_ficver.graphs import GraphReader
from modeling_ficver.graphs.graph import mean_statistics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--stories", type=int, default=100, help="the first so many Reddit stories")
    options = parser.parse_args()
    posts = islice(read_json_lines(data_folder(options.data, "reddit") / "stories/reddit.jsonl.gz"), options.stories)
    stories = [[sentence.text for sentence in Document(post["text"]).sentences] for post in posts]
    rows = [{"graphs": "the paper's, by CoreNLP", "stories": 1000, "nodes": 99, "edges": 108, "components": 15}]
    for extractor in ("corenlp", "rules"):
        with closing(GraphReader(extractor)) as reader:
            means = {name: round(mean) for name, mean in mean_statistics(reader.graphs(stories)).items()}
        rows.append({"graphs": f"`--extractor {extractor}`", "stories": len(stories), **means})
    record("ficver-graphs", f"python -m benchmarks.ficver.graphs --stories {options.stories}", {"sizes": rows})


if __name__ == "__main__":
    main()
