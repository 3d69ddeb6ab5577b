"""The marked copy: the author's own document where there is one, and otherwise a fresh one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ficclaim_core.readers.formats.docx import word_text
from ficclaim_core.text.document import Span
from plotcheck.findings import Finding
from plotcheck.inputs.manuscript import Manuscript, ManuscriptFile, distinct_sources
from plotcheck.reports.clash import find_clash, marked_pieces
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.places import Locator
from plotcheck.reports.word.anchors import Anchors, remove_anchors
from plotcheck.reports.word.comments import Comments, Line, own_comments
from plotcheck.reports.word.fresh import fresh_document
from plotcheck.reports.word.package import Package
from plotcheck.reports.wording import counted, heading


def copy_names(stories: Sequence[Manuscript], output: Path) -> list[Path]:
    """`output` itself, or, if it is a folder or has no ending, a file in it for each input."""
    if output.suffix and not output.is_dir():
        return [output]
    files = [Path(str(source.document.file).strip("<>")) for source in distinct_sources(stories)]
    if len({file.stem.casefold() for file in files}) == len(files):
        return [output / f"{file.stem}.docx" for file in files]
    return [output / f"{number}-{file.stem}.docx" for number, file in enumerate(files, start=1)]


def word_copies(outcome: Outcome, output: Path) -> Iterator[tuple[Path, bytes]]:
    stories = [review.story for review in outcome.reviews]
    sources = distinct_sources(stories)
    names = copy_names(stories, output)
    locator = Locator(outcome.documents, outcome.criteria.canon_documents)
    for name, group in zip(names, [sources] if len(names) == 1 else [[one] for one in sources], strict=True):
        yield name, marked_copy(group, outcome.findings, locator)


def marked_copy(sources: Sequence[ManuscriptFile], findings: Sequence[Finding], locator: Locator) -> bytes:
    """One document, with a comment on each finding's passage and on each of its further places."""
    if len(sources) == 1 and sources[0].word_file is not None:
        file = sources[0].document.file
        package, text = Package(sources[0].word_file, str(file)), word_text(sources[0].word_file, str(file))
        package.put(text.part, text.root)
        anchors = {file: Anchors(text.nodes)}
    else:
        package, anchors = fresh_document([source.document for source in sources])
    comments = Comments(package)
    # A resolved comment stays, so that it dismisses its finding in the next draft too.
    stale = [old for old in own_comments(package) if not old.is_resolved]
    remove_anchors(package.xml(package.main), {old.number for old in stale})
    for finding in findings:
        for span in (span for span in (finding.passage, *finding.places) if span.file in anchors):
            old = next((old for old in stale if old.finding_id in finding.ids), None)
            stale = [other for other in stale if other is not old]
            number = comments.write(finding.id, _comment_lines(finding, span, locator), old)
            anchors[span.file].surround(span.start, span.end, number)
    for old in stale:
        comments.remove(old)
    comments.drop_if_empty()
    return package.to_bytes()


def _comment_lines(finding: Finding, here: Span, locator: Locator) -> list[Line]:
    def where(span: Span) -> str:
        return locator.place(span, with_file=span.file != here.file)

    lines: list[Line] = [[(f"{heading(finding)}. ", True), (finding.explanation, False)]]
    if here is not finding.passage:
        return [*lines, [(f"The same slip as at {where(finding.passage)}.", False)]]
    for span, marks in zip(finding.evidence, find_clash(finding).evidence, strict=True):
        lines.append([(f"Against ({where(span)}): ", False), *marked_pieces(span.quote, marks)])
    if finding.places:
        lines.append([(f"Also in {counted(len(finding.places), 'more place')}, marked too.", False)])
    if finding.suggestion:
        lines.append([(f"Suggested fix: {finding.suggestion}", False)])
    return lines
