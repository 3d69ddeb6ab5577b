"""Score plotcheck, with any engine, on FlawedFictions or ContraDoc. The figures are printed as JSON.

python -m train_scripts.evaluate_plotcheck flawedfictions kahuja/flawed-fictions
python -m train_scripts.evaluate_plotcheck contradoc ContraDoc.json --llm MODEL --base-url URL
"""

import argparse
import json
import logging
import random
import sys
from dataclasses import asdict
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.processes import is_main_process
from ficclaim_core.sharding import share_out
from ficclaim_core.storage.files import json_text
from ficclaim_core.storage.outputs import Outputs, add_force_option
from ficclaim_core.terminal import EXIT_UNCHECKED, run_command
from plotcheck import check
from plotcheck.engine import Engine
from plotcheck.engine_choice import choose_engine
from train_scripts.common.settings import positive, probability
from train_scripts.public_benchmarks.cases import FLAWED_FICTIONS_SPLIT, Case, read_contradoc, read_flawed_fictions
from train_scripts.public_benchmarks.scoring import CaseResult, figures, judge_report

logger = logging.getLogger(__name__)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="evaluate_plotcheck", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("benchmark", type=str.lower, choices=("flawedfictions", "contradoc"))
    add("source", help="a Hub dataset's id, or a local file")
    add("--split", metavar="NAME", help=f"of FlawedFictions on the Hub (default: {FLAWED_FICTIONS_SPLIT})")
    add("--doc-type", type=str.lower, metavar="NAME", help="only ContraDoc's documents of this type, such as story")
    add("--limit", type=positive, metavar="N", help="a random sample of N stories, the same each time")
    add("--min-confidence", type=probability, metavar="P", help="count findings from here up (default: the engine's)")
    add("--model", metavar="DIR", help="a trained FicVer, in place of the default engine")
    add("--output", type=Path, metavar="FILE", help="also write the figures and each story's outcome to this file")
    add_force_option(parser)
    add_llm_arguments(parser)
    arguments = parser.parse_args(argv)
    return run_command(parser.prog, lambda: _evaluate(arguments))


def _evaluate(arguments: argparse.Namespace) -> int:
    outputs = Outputs([Path(arguments.source)], arguments.force)
    outputs.check(filter(None, [arguments.output]))
    if arguments.model and arguments.llm:
        raise FicClaimError("--model and --llm each choose an engine. Give only one of them.")
    cases = _chosen_cases(arguments)
    engine = choose_engine(arguments.model, llm_from_arguments(arguments))
    threshold = engine.default_min_confidence if arguments.min_confidence is None else arguments.min_confidence
    outcomes = list(share_out(lambda case: _outcome(case, engine, threshold), cases, "Stories checked"))
    if not is_main_process():
        return 0
    results = {"benchmark": arguments.benchmark, "min_confidence": threshold, **figures(outcomes)}
    if groups := sorted({outcome.group for outcome in outcomes if outcome.group}):
        results["by_doc_type"] = {group: figures([one for one in outcomes if one.group == group]) for group in groups}
    print(json.dumps(results, indent=2))
    if arguments.output:
        outputs.write(arguments.output, json_text(results | {"outcomes": list(map(asdict, outcomes))}))
    if unchecked := results["partly_unchecked"]:
        logger.warning(
            f"{unchecked} stories were not wholly checked, and count with what was found. Run again to retry them."
        )
    return EXIT_UNCHECKED if unchecked else 0


def _chosen_cases(arguments: argparse.Namespace) -> list[Case]:
    if arguments.benchmark == "flawedfictions":
        cases = read_flawed_fictions(arguments.source, arguments.split)
    elif arguments.split:
        raise FicClaimError("ContraDoc has no splits. Leave --split out, or use --doc-type.")
    else:
        cases = read_contradoc(arguments.source)
    cases = [case for case in cases if arguments.doc_type in (None, case.group)]
    if not cases:
        kind = f" of type {arguments.doc_type!r}" if arguments.doc_type else ""
        raise FicClaimError(f"{arguments.source}: holds no document{kind}. Check the file and the options.")
    # Both benchmarks may list their flawed stories first, so the first N would be a poor sample.
    return random.Random(0).sample(cases, arguments.limit) if 0 < (arguments.limit or 0) < len(cases) else cases


def _outcome(case: Case, engine: Engine, threshold: float) -> CaseResult:
    try:
        return judge_report(case, check(case.text, engine=engine, min_confidence=threshold))
    except FicClaimError as error:
        raise FicClaimError(f"story {case.id}: {error}") from None


if __name__ == "__main__":
    sys.exit(main())
