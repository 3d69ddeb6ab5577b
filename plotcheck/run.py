"""One run of the command: read everything, check each story, and write the reports."""

import json
import logging
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.processes import is_main_process, process_count
from ficclaim_core.sharding import share_out
from ficclaim_core.storage.files import read_text, same_file
from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.terminal import EXIT_ERROR, EXIT_UNCHECKED
from ficclaim_core.text.cast import Identities
from plotcheck.bible import writing as bible_writing
from plotcheck.bible.building import build_bible
from plotcheck.choice import destination as text_destination
from plotcheck.choice.command import Selection, read_chat_reply, select_llm
from plotcheck.engine import Engine, watching_findings
from plotcheck.engine_choice import choose_engine
from plotcheck.findings import Finding
from plotcheck.inputs.baseline import read_baseline
from plotcheck.inputs.canon import read_canon
from plotcheck.inputs.dismissals import read_dismissals
from plotcheck.inputs.loading import STDIN, read_inputs
from plotcheck.inputs.manuscript import Manuscript, as_series
from plotcheck.llm import CHAT_MESSAGE, Plan, chat_file, plan_check, usage_line
from plotcheck.reports.destinations import choose_format, refuse_reports_as_chapters, report_outputs
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.places import Locator
from plotcheck.reports.word.copies import copy_names
from plotcheck.reports.writing import Destination, keeps_earlier
from plotcheck.review import Criteria, review

logger = logging.getLogger(__name__)

EXIT_CLEAN, EXIT_FINDINGS = 0, 1


def run(options: Namespace) -> int:
    """Whatever can be refused is refused before the engine is loaded, since a check may take minutes."""
    output = None if options.output == STDIN else options.output
    form = choose_format(options.format, output)
    selection = select_llm(options, may_use_saved=form != "extracted")
    _refuse_conflicts(options, form)
    criteria = Criteria(
        options.min_confidence,
        [read_canon(path) for path in dict.fromkeys(options.canon)],
        {name for path in options.ignore for name in read_dismissals(path)},
        [old for path in options.baseline for old in read_baseline(path)] if options.baseline else None,
        [read_text(path) for path in options.ignore if path.is_file()],
    )
    helpers = [*options.canon, *options.ignore, *options.baseline, *options.chat_reply]
    inputs = read_inputs(options.files, helpers)
    for reason in inputs.unread.values():
        logger.warning(f"plotcheck: {reason}")
    if not inputs.stories:
        return EXIT_ERROR
    stories = [as_series(inputs.stories)] if options.series else inputs.stories
    identities = Identities.joined(canon.sentences.identities for canon in criteria.canon)
    stories = [replace(story, identities=identities) for story in stories]
    outputs = report_outputs([*inputs.paths, *helpers], STDIN in (*options.files, *options.chat_reply), options.force)
    destination = Destination(form, output, options.bible, outputs)
    _refuse_bad_outputs(destination, stories, options.files)
    if (options.chat or options.chat_reply) and len(stories) > 1:
        raise FicClaimError("A chat reads one story. Add --series, or give one story.")
    refuse_reports_as_chapters([options.chat] if options.chat else [], options.files)

    code = EXIT_CLEAN
    if form != "extracted" and not options.dry_run and not options.chat:
        replies = [read_chat_reply(path) for path in options.chat_reply] or None
        with _accounted(stories, selection, criteria), watching_findings(partial(_tell_early, stories, criteria)):
            engine = choose_engine(options.model, selection.llm, selection.task, replies)
            code = _check(stories, engine, Outcome(criteria, unread=inputs.unread), destination)
    elif is_main_process() and form == "extracted":
        destination.write_extracted(stories)
    elif is_main_process() and options.chat:
        _write_chat_file(stories[0], criteria, options.chat, outputs)
    elif is_main_process():
        plan = _plan(stories, selection, criteria)
        print(json.dumps(plan.as_json()) if form == "jsonl" else f"{plan}\nNone of the text was sent.")
    return EXIT_ERROR if inputs.unread else code


def _check(stories: list[Manuscript], engine: Engine, outcome: Outcome, destination: Destination) -> int:
    reviews = share_out(lambda story: review(story, engine, outcome.criteria), stories, "Stories checked")
    if not is_main_process():
        return EXIT_CLEAN
    for checked in reviews:
        destination.print_at_once(checked.report.findings, len(outcome.findings) + 1)
        outcome.reviews.append(checked)
    destination.write_report(outcome)
    if destination.bible and not keeps_earlier(outcome, destination.bible):
        _write_bible(outcome, engine, destination.bible, destination.outputs)
    if outcome.skipped:
        return EXIT_UNCHECKED
    # A launcher takes any code above 0 for a crash, and findings are none.
    return EXIT_FINDINGS if outcome.findings and process_count() == 1 else EXIT_CLEAN


def _tell_early(stories: list[Manuscript], criteria: Criteria, findings: list[Finding]) -> None:
    """Only those that the report will show."""
    seen = {*criteria.dismissed, *(name for old in criteria.baseline or () for name in old.ids)}
    seen.update(*(story.resolved_ids for story in stories))
    for finding in findings:
        if seen.isdisjoint(finding.ids) and finding.confidence >= (criteria.min_confidence or 0):
            logger.info(f"Found already: {finding.explanation}")


def _refuse_conflicts(options: Namespace, form: str) -> None:
    if STDIN in options.files and process_count() > 1:
        raise FicClaimError("Several processes cannot share standard input. Give the story as a file.")
    if [*options.files, *options.chat_reply].count(STDIN) > 1 and STDIN in options.chat_reply:
        raise FicClaimError("Only one thing can be read from standard input. Save the chat's reply in a file.")
    if options.chat and (options.output or options.bible or options.format):
        raise FicClaimError("--chat only writes the file to attach. Ask for reports later, with --chat-reply.")
    if options.bible and options.bible.suffix.lower() not in bible_writing.SUFFIXES:
        raise FicClaimError(f"{options.bible}: end a bible's name in .md, .json or .docx, or in .csv for its timeline.")
    if options.bible and form == "extracted":
        raise FicClaimError("--format extracted checks nothing, so it has no bible to write. Give only one of them.")
    for canon in options.canon:
        if any(same_file(canon, path) for path in options.files):
            raise FicClaimError(f"{canon}: given both as a manuscript and as --canon. Give it only once.")


def _refuse_bad_outputs(destination: Destination, stories: list[Manuscript], sources: list[Path]) -> None:
    form, output = destination.form, destination.output
    if destination.bible and len(stories) > 1:
        raise FicClaimError("A bible describes one world. Add --series, or give one story.")
    reports = [] if output is None else copy_names(stories, output) if form == "docx" else [output]
    destination.outputs.check([*reports, *filter(None, [destination.bible])])
    if destination.bible and destination.bible.suffix.lower() == ".docx":
        refuse_reports_as_chapters([destination.bible], sources)
    if form != "html":
        refuse_reports_as_chapters(reports, sources)


def _plan(stories: list[Manuscript], selection: Selection, criteria: Criteria) -> Plan:
    assert selection.llm is not None
    return plan_check(selection.llm, map(criteria.with_canon, stories), selection.task, selection.pace)


@contextmanager
def _accounted(stories: list[Manuscript], selection: Selection, criteria: Criteria) -> Iterator[None]:
    """Says where the text goes and what that should cost, and afterwards what it did cost, even if the run failed."""
    if (llm := selection.llm) is None or llm.server is None:
        yield
        return
    logger.warning(text_destination(llm) + (" That is your saved choice: --local overrides it." * selection.is_saved))
    if is_main_process():
        logger.info(_plan(stories, selection, criteria))
    try:
        yield
    finally:
        if llm.meter.usage.requests:
            logger.info(usage_line(llm) + (" That is one process's share." * (process_count() > 1)))


def _write_chat_file(story: Manuscript, criteria: Criteria, path: Path, outputs: Outputs) -> None:
    outputs.write(path, chat_file(criteria.with_canon(story)))
    logger.info(f'Wrote {path}. Attach it to a new chat with a large model, and send: "{CHAT_MESSAGE}"')
    logger.info("Copy the whole reply into a file. Then run this again with --chat-reply THAT_FILE in place of --chat.")


def _write_bible(outcome: Outcome, engine: Engine, path: Path, outputs: Outputs) -> None:
    [checked] = outcome.reviews
    facts, findings = engine.facts(checked.story.sentences), [*checked.report.findings, *checked.known]
    bible = build_bible(checked.story, facts, findings)
    outputs.write(path, bible_writing.bible_bytes(bible, path.suffix, Locator(checked.story.documents)))
    logger.info(f"Wrote the story bible to {path}.")
