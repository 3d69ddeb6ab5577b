"""The default engine's findings beside a model's, so that choosing a model never loses one in silence."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.document import Sentence
from plotcheck.engine import Engine
from plotcheck.findings import Report
from plotcheck.llm.reporting import same_slip
from plotcheck.llm.settings import CheckSettings
from plotcheck.reports.wording import counted


def with_default_findings(
    report: Report, engine: Engine | None, story: Sequence[Sentence], settings: CheckSettings
) -> Report:
    """`report`, with what `engine` would have shown and the model did not find.

    The sure findings always stand. The others become doubtful only if the model read all the text, and proved its
    worth by making most of the engine's findings and more.
    """
    if engine is None:
        return report
    try:
        default = [each for each in engine.check(story).findings if each.confidence >= engine.default_min_confidence]
    except FicClaimError as error:
        note = f"The default engine could not run, so these are the model's findings alone: {error}"
        return replace(report, notes=[*report.notes, note])
    shown = [each for each in report.findings if each.confidence >= settings.min_confidence]
    missed = [each for each in default if not any(same_slip(each, other) for other in shown)]
    is_trusted = not report.skipped and len(missed) <= len(default) / 2 and len(shown) > len(default)
    least = settings.sure_confidence if is_trusted else 0
    kept = [replace(x, confidence=max(x.confidence, settings.min_confidence)) for x in missed if x.confidence >= least]
    doubted = [
        replace(x, confidence=min(x.confidence, settings.most_if_doubtful)) for x in missed if x.confidence < least
    ]
    own = [each for each in report.findings if each in shown or not any(same_slip(each, other) for other in missed)]
    notes = list(report.notes)
    if kept:
        notes.append(f"The default engine added {counted(len(kept), 'finding')} that the model did not make.")
    if doubted:
        lowest = math.floor(min(each.confidence for each in doubted) * 100) / 100
        notes.append(
            f"The model did not bear out {counted(len(doubted), 'less certain finding')} of the default engine: "
            f"see --min-confidence {lowest}."
        )
    files = {file: place for place, file in enumerate(dict.fromkeys(sentence.span.file for sentence in story))}
    findings = sorted([*own, *kept, *doubted], key=lambda each: (files[each.passage.file], each.passage.start))
    return Report(findings, report.skipped, notes)
