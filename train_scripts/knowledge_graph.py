"""Draw a story's knowledge graph, or install an extractor: `python -m train_scripts.knowledge_graph`."""

import argparse
import logging
import sys
from contextlib import closing
from pathlib import Path

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.storage.outputs import Outputs, add_force_option
from ficclaim_core.terminal import printable, run_command
from train_scripts.common.settings import positive
from train_scripts.ficver.catalogue import EXTRACTORS

logger = logging.getLogger(__name__)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="knowledge_graph", description=__doc__)
    commands = parser.add_subparsers(required=True)
    show = commands.add_parser("show", help="print a story's triples, or draw them")
    show.add_argument("story", type=Path, help="any file that plotcheck reads")
    show.add_argument("--output", type=Path, metavar="PICTURE", help="draw into this .png, .svg or .pdf")
    show.add_argument("--extractor", choices=EXTRACTORS, default="rules")
    show.add_argument("--clean_graph", action="store_true", help="merge aliases and drop overlapping triples")
    show.add_argument("--max_nodes", type=positive, default=150, metavar="N", help="to draw (default: %(default)s)")
    add_force_option(show)
    show.set_defaults(run=_show)
    install = commands.add_parser("install", help="download an extractor's models, about 500 MB")
    install.add_argument("extractor", choices=("stanza", "corenlp"))
    install.set_defaults(run=_install)
    arguments = parser.parse_args(argv)
    return run_command(parser.prog, lambda: arguments.run(arguments))


def _show(arguments: argparse.Namespace) -> None:
    from ficclaim_core.readers import read_document

    outputs = Outputs([arguments.story], arguments.force)
    outputs.check(filter(None, [arguments.output]))
    sentences = [sentence.text for sentence in read_document(arguments.story).sentences]
    from modeling_ficver.graphs import GraphReader, draw_graph

    with closing(GraphReader(arguments.extractor, arguments.clean_graph)) as reader:
        [graph] = reader.graphs([sentences])
    if not graph.nodes:
        raise FicClaimError(f"{arguments.story}: no triple was found. Give a story in English.")
    if arguments.output:
        with outputs.files_in(arguments.output.parent) as scratch:
            draw_graph(graph, scratch / arguments.output.name, arguments.max_nodes)
    else:
        for subject, relation, target, sentence in graph.triples():
            print(sentence, *map(printable, (subject, relation, target)), sep="\t")
    logger.info(f"{len(graph.nodes)} nodes, {len(graph.edges)} edges, {graph.count_components()} components.")


def _install(arguments: argparse.Namespace) -> None:
    import stanza

    from modeling_ficver.graphs import corenlp, dependencies

    try:
        if arguments.extractor == "stanza":
            stanza.download("en", processors=dependencies.PROCESSORS)
        else:
            corenlp.install()
    except (OSError, RuntimeError, ValueError) as error:
        raise FicClaimError(f"The download failed ({first_line(error)}). Try again while online.") from None


if __name__ == "__main__":
    sys.exit(main())
