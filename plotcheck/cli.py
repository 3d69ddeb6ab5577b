"""The `plotcheck` command."""

import argparse
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import read_document
from ficclaim_core.terminal import printable, run_command, say
from plotcheck.engine_choice import EngineChoice
from plotcheck.reports.jsonl import json_line
from plotcheck.review import review
from plotcheck.stories import Story


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="plotcheck", description="Find where a manuscript contradicts itself.")
    parser.add_argument("files", nargs="+", metavar="FILE", type=Path)
    parser.add_argument("--format", choices=("text", "jsonl"), default="text")
    parser.add_argument("--min-confidence", type=float)
    parser.add_argument("--model", metavar="DIR")
    parser.add_argument("--llm", metavar="MODEL")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--context-tokens", type=int)
    parser.add_argument("--concurrency", type=int)
    parser.add_argument("--timeout", type=float)
    parser.add_argument("--dry-run", action="store_true")
    options = parser.parse_args(argv)
    return run_command("plotcheck", lambda: _run(options))


def _run(options: argparse.Namespace) -> int:
    choice = EngineChoice(
        options.model, options.llm, options.base_url, options.context_tokens, options.concurrency, options.timeout
    )
    stories = [Story(str(path), (read_document(path),)) for path in options.files]
    if options.dry_run and not options.llm:
        raise FicClaimError("--dry-run counts what would be sent to an LLM. Add --llm MODEL.")
    engine = choice.build()
    code = 0
    for story in stories:
        if options.dry_run:
            print(f"{printable(story.name)}: {engine.plan(story.sentences)}")  # type: ignore[attr-defined]
            continue
        report = review(story, engine, options.min_confidence)
        for finding in report.findings:
            if options.format == "jsonl":
                print(json_line(finding), flush=True)
                continue
            print(printable(f"{finding.kind} ({finding.confidence:.0%}): {finding.explanation}"))
            for span in (finding.passage, *finding.evidence):
                print("  " + printable(f"{span.file}:{span.line}: {span.quote}"))
        for skipped in report.skipped:
            say(f"{skipped.span.file}:{skipped.span.line}: not checked: {skipped.reason}")
        for note in report.notes:
            say(note)
        code = max(code, 3 if report.skipped else 1 if report.findings else 0)
    return code
