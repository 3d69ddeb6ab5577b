"""The `evigenerate` command."""

import logging
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import asdict, fields, replace
from pathlib import Path

from evigenerate.config import DEFAULT_LLM, CheckerConfig
from evigenerate.data.claims import BadRow, Claim, as_claim, balanced_sample, read_claims, read_labelled_claims
from evigenerate.data.dataset import check_room_for_dataset, describe, save_evidence_dataset
from evigenerate.data.ranking import CRITERIA, export_sheet, key_path, report_ranks
from evigenerate.generation.prompts import find_prompt, load_prompts
from evigenerate.options import build_parser
from evigenerate.output import as_json_line, as_tables, as_text
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, llm_from_arguments, open_llm, secondary_llm_from_arguments
from ficclaim_core.processes import is_main_process
from ficclaim_core.sharding import in_batches, share_out
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.terminal import EXIT_ERROR, EXIT_UNCHECKED, run_command

logger = logging.getLogger(__name__)

CLAIMS_PER_BATCH = 256
SHARDED_COMMANDS = ("check", "dataset")
ON_THIS_MACHINE = "local"


def check(arguments: Namespace) -> int:
    rows = _rows_to_check(arguments)
    outputs = Outputs([arguments.input, *arguments.sources, *arguments.prompts], arguments.force)
    outputs.check(filter(None, [arguments.output]))
    llm, secondary_llm = _llms(arguments)
    given = CheckerConfig(**{field.name: getattr(arguments, field.name) for field in fields(CheckerConfig)})
    checker = replace(given, llm=llm, secondary_llm=secondary_llm, labels=_labels(arguments.labels)).build()
    for row in rows:
        if isinstance(row, BadRow):
            logger.warning(f"{arguments.input}, line {row.line}: {row.reason}")
    claims = [row for row in rows if isinstance(row, Claim)]
    batches = in_batches(claims, CLAIMS_PER_BATCH)
    results = share_out(checker.check, batches, "Batches of claims checked")
    if not is_main_process():
        return 0
    implies_json = arguments.output and arguments.output.suffix.lower() in (".jsonl", ".ndjson")
    show = as_json_line if arguments.format == "jsonl" or (implies_json and not arguments.format) else as_text
    checked, out = 0, sys.stdout
    with ExitStack() as stack:
        for batch, of_batch in zip(batches, results, strict=True):
            for claim, result in zip(batch, of_batch, strict=True):
                if result.error:
                    logger.warning(f"{_place(arguments.input, claim)}: not checked: {result.error}.")
                    continue
                # Opened at the first result, so that a run with none leaves the earlier file.
                if arguments.output and not checked:
                    draft = stack.enter_context(outputs.file(arguments.output))
                    out = stack.enter_context(draft.open("w", encoding="utf-8", newline="\n"))
                out.write(show(result, arguments.transcripts))
                checked += 1
            out.flush()
    if checked < len(rows):
        logger.warning(
            f"{len(rows) - checked} of {len(rows)} rows were not checked. A second run repeats no finished work."
        )
    return 0 if checked == len(rows) else EXIT_UNCHECKED if checked else EXIT_ERROR


def dataset(arguments: Namespace) -> int:
    claims = balanced_sample(read_labelled_claims(arguments.input), arguments.claims, arguments.seed)
    outputs = Outputs([arguments.input, *arguments.prompts], arguments.force)
    check_room_for_dataset(arguments.output, len(claims), outputs)
    llm, secondary_llm = _llms(arguments)
    named = {name: getattr(arguments, name) for name in ("strategy", "filter", "prompts", "turns")}
    writer = CheckerConfig(secondary_llm=secondary_llm, **named).writer(llm or open_llm(DEFAULT_LLM))
    shares = in_batches([claim.text for claim in claims], len(claims))
    written = [evidence for share in share_out(writer.write, shares, "Shares of claims") for evidence in share]
    if not is_main_process():
        return 0
    failed = [(claim, evidence) for claim, evidence in zip(claims, written, strict=True) if evidence.error]
    for claim, evidence in failed:
        logger.warning(f"{_place(arguments.input, claim)}: left out: {evidence.error}.")
    sizes = save_evidence_dataset(arguments.output, claims, written, describe(writer, arguments.input), outputs)
    logger.info(f"Saved {sizes['train']} training and {sizes['test']} test claims in {arguments.output}.")
    return EXIT_UNCHECKED if failed else 0


def prompts(arguments: Namespace) -> None:
    if arguments.name:
        for name, text in asdict(find_prompt(arguments.name, arguments.prompts)).items():
            if text:
                print(f"{name}:\n{text}\n" if "\n" in str(text) else f"{name}: {text}\n")
        return
    known = load_prompts(arguments.prompts).values()
    varied = {prompt.strategy for prompt in known if prompt.name != prompt.strategy}
    for prompt in known:
        if prompt.name not in varied:
            print(f"{prompt.name:30} {prompt.about}")
    logger.info(f"A strategy's own name uses built-in hints, which need no download: {', '.join(sorted(varied))}.")


def sheet(arguments: Namespace) -> None:
    count = export_sheet(arguments.datasets, arguments.output, arguments.claims, arguments.seed, arguments.force)
    logger.info(
        f"Saved {count} claims in {arguments.output}. Give each person a copy, to rank each claim's rows from 1 (best) "
        f"for {', '.join(CRITERIA)}. Keep {key_path(arguments.output)} from them: `evigenerate ranks` needs it."
    )


def ranks(arguments: Namespace) -> None:
    print(as_tables(report_ranks(arguments.sheets, arguments.key)), end="")


def _rows_to_check(arguments: Namespace) -> list[Claim | BadRow]:
    if bool(arguments.claims) == bool(arguments.input):
        hint = " Put the claim before --source." if arguments.sources and not arguments.claims else ""
        raise FicClaimError(f'Give either a claim, as in `evigenerate check "CLAIM"`, or --input FILE.{hint}')
    if arguments.input:
        return read_claims(arguments.input, arguments.evidence_field)
    if arguments.evidence_field is not None:
        raise FicClaimError("--evidence-field names a field of each row, so it needs --input FILE.")
    if len(arguments.claims) > 1 and any(" " not in text.strip() for text in arguments.claims):
        raise FicClaimError("The claim came as separate words. Put it in quotes.")
    return [replace(as_claim(text), id=number) for number, text in enumerate(arguments.claims, start=1)]


def _llms(arguments: Namespace) -> tuple[LLM | None, LLM | None]:
    llm = llm_from_arguments(arguments)
    if arguments.secondary_llm is None:
        if arguments.secondary_base_url is not None:
            raise FicClaimError("--secondary-base-url needs --secondary-llm MODEL, the name of the model there.")
        return llm, None
    url = arguments.secondary_base_url or arguments.base_url
    return llm, secondary_llm_from_arguments(
        arguments, arguments.secondary_llm, None if url == ON_THIS_MACHINE else url
    )


def _labels(text: str | None) -> dict[str, str]:
    pairs = [pair.split("=") for pair in text.split(",")] if text else []
    if any(len(pair) != 2 for pair in pairs):
        raise FicClaimError(f"--labels is {text!r}. Write it like LABEL_0=contradiction,LABEL_1=entailment.")
    return {label.strip(): meaning.strip() for label, meaning in pairs}


def _place(path: Path | None, claim: Claim) -> str:
    return f"{path}, line {claim.line}" if path else f"Claim {claim.id}"


def main(argv: list[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    commands = {"check": check, "dataset": dataset, "prompts": prompts, "sheet": sheet, "ranks": ranks}
    if arguments.command not in SHARDED_COMMANDS and not is_main_process():
        return 0
    return run_command("evigenerate", lambda: commands[arguments.command](arguments))
