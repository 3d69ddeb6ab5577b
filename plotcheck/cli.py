"""The `plotcheck` command: its options."""

import argparse
import traceback
from pathlib import Path

from ficclaim_core import __version__
from ficclaim_core.storage.outputs import add_force_option
from ficclaim_core.terminal import EXIT_ERROR, run_command
from plotcheck.choice.command import add_choice_arguments, given_price
from plotcheck.choice.dialogue import run_setup
from plotcheck.reports.destinations import FORMATS
from plotcheck.run import run

EPILOG = """\
examples:
  plotcheck --app
  plotcheck novel.docx
  plotcheck novel.docx --output report.html
  plotcheck novel.docx --output marked.docx --ignore dismissed.txt
  plotcheck --setup
  plotcheck book1/ book2/ --series --bible bible.md

exit codes: 0 no findings, 1 findings, 2 an error, 3 part of the text went unchecked"""


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.app:
        given = {name for name, value in vars(options).items() if value != parser.get_default(name) and value != []}
        if given - {"app", "port", "no_browser"}:
            parser.error("--app takes only --port and --no-browser. The rest is chosen in the app")
    elif options.port is not None or options.no_browser:
        parser.error("--port and --no-browser go with --app")
    elif bool(options.files) == options.setup:
        parser.error("--setup takes no FILE" if options.setup else "the following arguments are required: FILE")
    try:
        return run_command("plotcheck", lambda: (_app if options.app else _setup if options.setup else run)(options))
    except Exception:
        # Left alone, a crash would exit with 1, which means findings.
        traceback.print_exc()
        return EXIT_ERROR


def _app(options: argparse.Namespace) -> None:
    from plotcheck.app import serve

    serve(options.port, open_browser=not options.no_browser)


def _setup(options: argparse.Namespace) -> None:
    run_setup(options.base_url, options.llm, options.context_tokens, given_price(options), timeout=options.timeout)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="plotcheck",
        usage="%(prog)s FILE... [options]\n       %(prog)s --app [--port N] [--no-browser]",
        description="Find the places where a manuscript contradicts itself.\n"
        "Your text stays on this machine unless you give --base-url, or choose a server with --setup.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        type=Path,
        help="a .txt, .md, .docx, .epub, .odt, .rtf, .html, .pdf or .fountain file, "
        "a folder of chapters, a Scrivener or Longform project, or - for stdin",
    )
    add("--version", action="version", version=f"%(prog)s {__version__}")
    add("--series", action="store_true", help="check all the files as one world, in the order given")
    add("--min-confidence", metavar="P", type=float, help="show findings from this confidence up, from 0 to 1")
    add("--model", metavar="DIR", help="check with a trained FicVer model, in place of the default engine")

    add = parser.add_argument_group("in a browser").add_argument
    add("--app", action="store_true", help="open the app, a page that is served only to this machine")
    add("--port", metavar="N", type=int, help="the app's port; 0 takes any free one")
    add("--no-browser", action="store_true", help="only print the app's address")

    reports = parser.add_argument_group("reports")
    add = reports.add_argument
    add("--format", choices=FORMATS, help="text by default; extracted prints the text as it was read, unchecked")
    add("-o", "--output", metavar="PATH", type=Path, help="write the report here; its ending implies the format")
    bible = "also write the story bible, as .md, .json or .docx, or its timeline as .csv"
    add("--bible", metavar="PATH", type=Path, help=bible)
    add_force_option(reports)

    add = parser.add_argument_group("from draft to draft (each may be given several times)").add_argument
    for flag, metavar, text in (
        ("--ignore", "FILE", "ids that you dismissed, one a line"),
        ("--baseline", "OLD.jsonl", "an earlier draft's findings: show only what is new, and count what was fixed"),
        ("--canon", "FILE", "your notes, or an edited bible: facts that the manuscript must not contradict"),
    ):
        add(flag, metavar=metavar, type=Path, action="append", default=[], help=text)
    add_choice_arguments(parser)
    return parser
