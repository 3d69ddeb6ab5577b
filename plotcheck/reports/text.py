"""Findings for a terminal: wrapped and coloured on a screen, and one plain line to a quote in a pipe or a file."""

import os
import sys

from ficclaim_core.terminal import printable
from ficclaim_core.text.document import Span
from ficclaim_core.text.sentences import Bounds
from plotcheck.findings import Finding
from plotcheck.reports.clash import changed_words, find_clash
from plotcheck.reports.wording import heading, place

INDENT = 4
WIDEST = 110


def findings_text(findings: list[Finding], first_number: int = 1) -> str:
    """Without colour to mark the clashing words, a line of their own names them."""
    lines = []
    for number, finding in enumerate(findings, start=first_number):
        lines.append(f"{number}. {heading(finding)}  [{finding.id}]")
        for label, span in _quotes(finding):
            lines += [f"  {label} {printable(place(span))}", " " * INDENT + printable(span.quote)]
        if clash := _clash_in_words(finding):
            lines.append(f"  Clash: {clash}")
        lines.append(f"  Why: {printable(finding.explanation)}")
        if finding.suggestion:
            lines.append(f"  Fix: {printable(finding.suggestion)}")
        lines.append("")
    return "".join(line + "\n" for line in lines)


def print_findings(findings: list[Finding], first_number: int = 1) -> None:
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        _print_in_colour(findings, first_number)
    else:
        print(findings_text(findings, first_number), end="", flush=True)


def _print_in_colour(findings: list[Finding], first_number: int) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False)

    def marked(text: str, marks: list[Bounds], colour: str) -> Text:
        result = Text(printable(text))
        for start, end in marks:
            stop = len(printable(text[:end]))
            result.stylize(f"bold underline {colour}", stop - len(printable(text[start:end])), stop)
        return result

    def show(label: str, text: Text) -> None:
        for index, line in enumerate(text.wrap(console, min(console.width, WIDEST) - len(label))):
            line.rstrip()
            console.print(Text.assemble((" " * len(label) if index else label, "dim"), line))

    for number, finding in enumerate(findings, start=first_number):
        clash = find_clash(finding)
        console.print(Text.assemble((f"{number}. {heading(finding)}", "bold"), (f"  [{finding.id}]", "dim")))
        for (label, span), marks in zip(_quotes(finding), [clash.passage, *clash.evidence, *clash.places], strict=True):
            console.print(Text(f"  {label} {printable(place(span))}", "dim"), soft_wrap=True)
            show(" " * INDENT, marked(span.quote, marks, "cyan" if label == "Against:" else "red"))
        show("  Why: ", Text(printable(finding.explanation)))
        if finding.suggestion:
            changes = changed_words(finding.passage.quote, finding.suggestion)
            show("  Fix: ", marked(finding.suggestion, changes, "green"))
        console.print()


def _quotes(finding: Finding) -> list[tuple[str, Span]]:
    evidence, places = [("Against:", span) for span in finding.evidence], [("Also:", span) for span in finding.places]
    return [("Here:", finding.passage), *evidence, *places]


def _clash_in_words(finding: Finding) -> str:
    clash = find_clash(finding)
    sides = zip((finding.passage, *finding.evidence[:1]), (clash.passage, *clash.evidence), strict=False)
    phrases = [dict.fromkeys(f'"{span.quote[start:end]}"' for start, end in marks) for span, marks in sides]
    return printable(" against ".join(", ".join(side) for side in phrases if side))
