"""Where reports go, settled before the check begins: in which format, and never over the writer's own work."""

import io
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.readers import SUFFIXES
from ficclaim_core.storage.files import read_text, real_path
from ficclaim_core.storage.outputs import Outputs
from plotcheck.bible.files import is_untouched_bible
from plotcheck.reports.word.package import is_untouched_copy

FORMATS = ("text", "jsonl", "html", "docx", "csv", "extracted")
_FORMAT_OF_SUFFIX = {".txt": "text", ".jsonl": "jsonl", ".html": "html", ".htm": "html", ".docx": "docx", ".csv": "csv"}


def choose_format(given: str | None, output: Path | None) -> str:
    if output is None:
        if given == "docx":
            raise FicClaimError("A Word document cannot be printed. Add --output marked.docx.")
        return given or "text"
    if given is None and output.suffix.lower() not in _FORMAT_OF_SUFFIX:
        endings = ", ".join(_FORMAT_OF_SUFFIX)
        raise FicClaimError(f"{output}: its ending names no format. End it in one of {endings}, or add --format.")
    return given or _FORMAT_OF_SUFFIX[output.suffix.lower()]


def report_outputs(inputs: Sequence[Path], reads_stdin: bool, force: bool) -> Outputs:
    protected: list[Path | int] = [*inputs]
    with suppress(io.UnsupportedOperation, AttributeError):
        protected += [sys.stdin.fileno()] if reads_stdin else []
    return Outputs(protected, force, _is_sealed)


def refuse_reports_as_chapters(reports: Sequence[Path], sources: Sequence[Path]) -> None:
    """For the formats that plotcheck cannot tell from the writer's own files."""
    folders = {real_path(source): source for source in sources if source.is_dir()}
    for report in (report for report in reports if report.suffix.lower() in SUFFIXES):
        if folder := next((folders[parent] for parent in real_path(report).parents if parent in folders), None):
            raise FicClaimError(f"{report}: the next check would read it as a chapter of {folder}. Write it elsewhere.")


def _is_sealed(path: Path) -> bool:
    """A bible and a marked copy show by themselves whether they have changed, on any machine."""
    if path.suffix.lower() not in (".md", ".markdown", ".json"):
        return is_untouched_copy(path)
    try:
        text = read_text(path)
    except FicClaimError:
        return False
    return is_untouched_bible(text)
