"""A finding as a card, for the report and the app alike."""

from dataclasses import dataclass

from ficclaim_core.text.document import Document
from plotcheck.findings import Finding
from plotcheck.reports.clash import changed_words, find_clash
from plotcheck.reports.manuscript import Mark, PageQuote, PageText, Piece, pieces_of
from plotcheck.reports.typesetting import TypesetText
from plotcheck.reports.wording import percent


@dataclass
class FindingCard:
    finding: Finding
    percent: int
    passage: PageQuote
    evidence: list[PageQuote]
    places: list[PageQuote]
    suggestion: list[Piece]
    characters: list[str]
    age: str = ""
    """`new` or `still`, if there is an earlier draft."""
    remark: str = ""


def finding_card(number: int, finding: Finding, text: PageText, characters: list[str]) -> FindingCard:
    """The card. Its quotes are marked in `text`, under keys that start with `number`."""
    clash = find_clash(finding)
    spans = (finding.passage, *finding.evidence, *finding.places)
    marks = (clash.passage, *clash.evidence, *clash.places)
    passage, *others = (text.quote(span, f"{number}.{index}", marks[index]) for index, span in enumerate(spans))
    fix, count = finding.suggestion or "", len(finding.evidence)
    changes = [Mark(start, end, "clash") for start, end in changed_words(finding.passage.quote, fix)]
    suggestion = pieces_of(TypesetText(Document(fix)), 0, len(fix), changes)
    return FindingCard(finding, percent(finding), passage, others[:count], others[count:], suggestion, characters)
