"""The command line of `evigenerate`."""

import argparse
from pathlib import Path

from evigenerate.data.ranking import CLAIMS_ON_A_SHEET
from evigenerate.generation.evidence import DEFAULT_TURNS
from evigenerate.generation.filters import DEFAULT_FILTER, FILTERS
from evigenerate.generation.prompts import DEFAULT_STRATEGY
from ficclaim_core import __version__
from ficclaim_core.llm import add_llm_arguments
from ficclaim_core.storage.outputs import add_force_option

_CLAIM_FILES = "JSON Lines, CSV or a claim a line, gzipped or not; or hf:OWNER/NAME[:SPLIT[:CONFIG]] on the Hub"
_EXIT_CODES = "Exit codes: 0 every claim was checked, 2 nothing could be done, 3 some rows were reported and skipped."


def build_parser() -> argparse.ArgumentParser:
    about = "Generate evidence for a claim, verify the claim, and correct it."
    parser = argparse.ArgumentParser(prog="evigenerate", description=about)
    parser.add_argument("--version", action="version", version=f"evigenerate {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.", epilog=epilog)

    _add_check(command("check", "check claims, and correct those that are refuted", epilog=_EXIT_CODES))

    prompts = command("prompts", "list the evidence prompts, or show one")
    prompts.add_argument("name", nargs="?", help="the prompt to show")
    _add_prompt_files(prompts)

    dataset = command("dataset", "generate evidence for a balanced set of claims, and save it split 80/20")
    dataset.add_argument("--input", type=Path, required=True, metavar="FILE", help=f"labelled: {_CLAIM_FILES}")
    dataset.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="a killed run resumes")
    dataset.add_argument("--claims", type=int, metavar="N", help="how many (default: all that can be balanced)")
    dataset.add_argument("--seed", type=int, default=0, help="for drawing the claims (default: 0)")
    add_force_option(dataset)
    _add_generation(dataset)

    sheet = command("sheet", "export evidence as a CSV sheet for people to rank")
    sheet.add_argument("datasets", type=Path, nargs="+", metavar="DATASET", help="two or more, of the same claims")
    sheet.add_argument("--output", type=Path, required=True, metavar="FILE", help="its key is saved beside it")
    sheet.add_argument("--claims", type=int, default=CLAIMS_ON_A_SHEET, metavar="N", help="default: %(default)s")
    sheet.add_argument("--seed", type=int, default=0, help="for drawing and shuffling (default: 0)")
    add_force_option(sheet)

    ranks = command("ranks", "report the ranks on filled-in sheets, and how far they agree")
    ranks.add_argument("sheets", type=Path, nargs="+", metavar="SHEET", help="one for each person")
    ranks.add_argument("--key", type=Path, required=True, metavar="FILE", help="the sheet's .key.json")
    return parser


def _add_check(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("claims", nargs="*", metavar="CLAIM", help="a statement, in quotes")
    add("--input", type=Path, metavar="FILE", help=f"{_CLAIM_FILES}; a killed run resumes")
    add("--evidence-field", metavar="NAME", help="use the evidence in this field of each row, and generate none")
    documents: dict = {"type": Path, "nargs": "+", "action": "extend", "default": [], "dest": "sources"}
    add("--source", metavar="FILE", help="check against your own documents", **documents)
    add("--binary", action="store_true", help="never answer UNCERTAIN")
    add("--format", choices=("text", "jsonl"), help="default: jsonl if --output ends in .jsonl or .ndjson, else text")
    add("--output", type=Path, metavar="FILE", help="write here, once all is done, in place of printing")
    add_force_option(parser)
    add("--transcripts", action="store_true", help="show all that the LLMs said")
    add("--samples", type=int, metavar="N", help="samples of evidence, which must all agree (default: 3)")
    add("--verifier", metavar="NAME", help="an NLI checkpoint, a folder from train_verifier, llm or llm-alone")
    add("--labels", metavar="MAP", help="what a verifier's labels mean: LABEL_0=contradiction,LABEL_1=entailment")
    add("--corrector", metavar="NAME", help="a folder from train_corrector, a Hub name, llm, llm-alone or none")
    _add_generation(parser)


def _add_generation(parser: argparse.ArgumentParser) -> None:
    llms = add_llm_arguments(parser)
    llms.add_argument("--secondary-llm", metavar="MODEL", help="the witness and second summariser (default: --llm)")
    llms.add_argument("--secondary-base-url", metavar="URL", help="its server (default: --base-url), or `local`")
    add = parser.add_argument_group("generated evidence").add_argument
    add("--strategy", metavar="NAME", help=f"see `evigenerate prompts` (default: {DEFAULT_STRATEGY})")
    add("--filter", choices=FILTERS, help=f"default: {DEFAULT_FILTER}")
    add("--turns", type=int, default=DEFAULT_TURNS, metavar="N", help="a dialogue's limit (default: %(default)s)")
    _add_prompt_files(parser)


def _add_prompt_files(parser: argparse.ArgumentParser) -> None:
    text = "a TOML file of your own prompts, or a folder of them"
    parser.add_argument("--prompts", type=Path, action="append", default=[], metavar="PATH", help=text)
