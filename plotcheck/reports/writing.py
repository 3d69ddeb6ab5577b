"""A run's report, in its format, to its file or to standard output."""

import io
import logging
import sys
from dataclasses import dataclass
from pathlib import Path

from ficclaim_core.storage.outputs import Outputs
from ficclaim_core.storage.tables import BOM
from ficclaim_core.terminal import printable
from plotcheck.findings import Finding
from plotcheck.inputs.manuscript import Manuscript
from plotcheck.reports.html import html_page
from plotcheck.reports.jsonl import json_lines
from plotcheck.reports.outcome import Outcome
from plotcheck.reports.summary import left_out_lines, summary
from plotcheck.reports.table import csv_text
from plotcheck.reports.text import findings_text, print_findings
from plotcheck.reports.word.copies import word_copies

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    form: str
    output: Path | None
    """None for standard output."""
    bible: Path | None
    outputs: Outputs

    def print_at_once(self, findings: list[Finding], first_number: int) -> None:
        """A story's findings, where they need not wait for the other stories'."""
        if self.output is None and self.form == "text":
            print_findings(findings, first_number)
        elif self.output is None and self.form == "jsonl":
            print(json_lines(findings), end="", flush=True)

    def write_report(self, outcome: Outcome) -> None:
        form, output, lines = self.form, self.output, summary(outcome)
        closing = "".join(f"{printable(line)}\n" for line in lines)
        if form == "text" and output is None:
            print(closing, end="")
            if outcome.skipped and not sys.stdout.isatty():
                logger.warning("plotcheck: part of the text was not checked. The end of the report says which.")
            return
        if output and keeps_earlier(outcome, output):
            output = None
        elif form == "text":
            self._write(findings_text(outcome.findings) + closing)
        elif form == "html":
            self._write(html_page(outcome))
        elif form == "csv":
            self._write((BOM if output else "") + csv_text(outcome.findings))
        elif form == "jsonl" and output:
            self._write(json_lines(outcome.findings))
        elif form == "docx" and output:
            for path, data in word_copies(outcome, output):
                self.outputs.write(path, data)
        for line in [*lines, *([f"Wrote {output}."] if output else [])]:
            logger.info(line)

    def write_extracted(self, stories: list[Manuscript]) -> None:
        documents = [document for story in stories for document in story.documents]
        named = (f"==> {printable(str(document.file))} <==\n{document.text}\n" for document in documents)
        self._write(documents[0].text if len(documents) == 1 else "".join(named))
        for story in stories:
            for line in left_out_lines(story):
                logger.info(line)

    def _write(self, text: str) -> None:
        """Line ends stay as they are, since offsets count them. Only a screen is spared the text's control codes."""
        if self.output:
            self.outputs.write(self.output, text)
        elif sys.stdout.isatty():
            print("\n".join(map(printable, text.splitlines())))
        else:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(newline="")
            sys.stdout.write(text)


def keeps_earlier(outcome: Outcome, path: Path) -> bool:
    """A run that checked nothing has failed, and the earlier output is worth more than its own."""
    if keeps := path.exists() and outcome.checked_nothing:
        logger.warning(f"plotcheck: nothing was checked, so {path} is left as it was.")
    return keeps
