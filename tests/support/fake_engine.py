"""An engine with no model: a name's eyes, hair or coat must keep the colour that they first had."""

import re

from plotcheck.engine import Fact
from plotcheck.findings import Finding, Report, Skipped

STATED = re.compile(r"([A-Z]\w+)'s (eyes|hair|coat) (?:were|was|are|is) (perhaps )?(\w+)")


class FakeEngine:
    """A `perhaps` makes a finding doubtful, and a sentence with `illegible` in it is skipped."""

    default_min_confidence = 0.5

    def __init__(self):
        self.calls = []

    def check(self, sentences):
        self.calls.append(sentences)
        report, first = Report(notes=["This engine knows only colours."]), {}
        for sentence in sentences:
            if "illegible" in sentence.text:
                report.skipped.append(Skipped(sentence.span, "the model refused"))
            elif stated := STATED.search(sentence.text):
                name, part, doubt, colour = stated.groups()
                evidence, known = first.setdefault((name, part), (sentence.span, colour))
                if colour != known:
                    kind, confidence = "object" if part == "coat" else "appearance", 0.3 if doubt else 0.9
                    why, fix = f"The colour of {name}'s {part} changes.", sentence.text.replace(colour, known)
                    report.findings.append(Finding(kind, confidence, why, fix, sentence.span, (evidence,)))
        return report

    def facts(self, sentences):
        stated = ((STATED.search(sentence.text), sentence.span) for sentence in sentences)
        return [Fact(match[1], match[2], match[4], "narrator", span) for match, span in stated if match]
