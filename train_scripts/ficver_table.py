"""Train every model on every config, and write the table and its plots. Run it again to go on where it stopped."""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.processes import is_main_process
from ficclaim_core.storage.outputs import Outputs, add_force_option
from ficclaim_core.terminal import printable, run_command
from ficclaim_dataset.recipe import error_count
from hub_cards.options import add_push_options, check_push, push_if_asked
from hub_cards.upload import default_name
from train_scripts.common.hub import summarise, write_card
from train_scripts.common.settings import add_tracker_option, positive, start_accelerator
from train_scripts.ficver.catalogue import EXTRACTORS, MODELS
from train_scripts.ficver.options import add_subsample_options
from train_scripts.ficver.results import read_results
from train_scripts.ficver.table.datasets import TableDatasets
from train_scripts.ficver.table.presets import PRESETS, Preset
from train_scripts.ficver.table.running import run_all

logger = logging.getLogger(__name__)

_OVERRIDES = ("models", "configs", "seeds", "epochs", "extractor", "word2vec", "max_train_stories", "max_eval_stories")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ficver_table", description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="full", help="default: %(default)s")
    parser.add_argument("--output_dir", type=Path, required=True, help="for the runs, table.md, table.json and plots")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--stories", nargs="+", default=(), metavar="PATH", help="to build from (default: bundled)")
    source.add_argument("--dataset", metavar="DIR", help="one that is already built")
    parser.add_argument("--dry_run", action="store_true", help="list the runs, and start none")
    parser.add_argument("--report_only", action="store_true", help="write the table from the finished runs")
    add_force_option(parser)
    add_tracker_option(parser)
    group = parser.add_argument_group("changes to the preset")
    group.add_argument("--models", nargs="+", choices=MODELS, metavar="MODEL", help=", ".join(MODELS))
    group.add_argument("--configs", nargs="+", metavar="CONFIG")
    group.add_argument("--seeds", type=positive, metavar="N")
    group.add_argument("--epochs", type=positive, metavar="N")
    group.add_argument("--extractor", choices=EXTRACTORS)
    group.add_argument("--word2vec", metavar="FILE", help="word vectors (default: trained on the training stories)")
    group.add_argument("--no_sweeps", action="store_true", help="leave out the runs that only the plots need")
    add_subsample_options(group)
    add_llm_arguments(parser)
    add_push_options(parser)
    arguments = parser.parse_args(argv)
    return run_command(parser.prog, lambda: _run(arguments))


def _run(arguments: argparse.Namespace) -> None:
    from train_scripts.ficver.table import report

    output_dir = arguments.output_dir
    check_push(arguments, output_dir)
    outputs = Outputs(map(Path, arguments.stories), arguments.force)
    if not arguments.dry_run:
        report.check_report(output_dir, outputs)
    if not arguments.report_only:
        preset, llm = _preset(arguments), llm_from_arguments(arguments)
        if arguments.dry_run:
            for run in preset.runs(arguments.dataset or ""):
                print(run.folder(Path()).as_posix(), "done" if read_results(run.folder(output_dir)) else "to do")
            return
        from train_scripts.ficver.building import require_tools

        datasets = TableDatasets(arguments, preset)
        require_tools(run.experiment.recipe for run in preset.runs("") if not read_results(run.folder(output_dir)))
        accelerator = start_accelerator(0, arguments)
        with accelerator.main_process_first():
            runs = datasets.runs()
        run_all(accelerator, runs, output_dir, llm, outputs)
        accelerator.end_training()
        if not accelerator.is_main_process:
            return
    report.write_report(output_dir, outputs)
    print(printable(f"The table is {output_dir / 'table.md'}."))
    if arguments.push_to_hub and is_main_process():
        best = report.best_model(output_dir)
        logger.info(f"Pushing {best}, which did best on validation.")
        write_card(best)
        arguments.hub_model_id = arguments.hub_model_id or default_name(output_dir)
        push_if_asked(arguments, best, summarise=summarise)


def _preset(arguments: argparse.Namespace) -> Preset:
    given = {name: getattr(arguments, name) for name in _OVERRIDES if getattr(arguments, name)}
    preset = replace(PRESETS[arguments.preset], **given)
    for config in () if arguments.dataset else preset.configs:
        error_count(config)
    if "llm" in preset.models and not arguments.llm:
        if arguments.models:
            raise FicClaimError("The llm baseline has no LLM. Add --llm MODEL, and --base-url URL if a server runs it.")
        logger.warning("Leaving out the llm baseline, since no --llm is named.")
        preset = replace(preset, models=tuple(name for name in preset.models if name != "llm"))
    return replace(preset, swept_models=()) if arguments.no_sweeps else preset


if __name__ == "__main__":
    sys.exit(main())
