"""Findings as an editor's queries to the author: a Word document with no ids and no percentages."""

from collections.abc import Sequence

from plotcheck.reports.cards import FindingCard
from plotcheck.reports.manuscript import Piece
from plotcheck.reports.word.blank import blank_document, document_bytes
from plotcheck.reports.word.comments import one_line
from plotcheck.reports.wording import counted


def queries_document(title: str, cards: Sequence[FindingCard], incomplete: bool) -> bytes:
    from docx.shared import Inches, Pt

    document = blank_document("Georgia")

    def add_quote(lead: str, pieces: list[Piece]) -> None:
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.left_indent = Inches(0.4)
        paragraph.add_run(one_line(lead)).font.size = Pt(9)
        paragraph.add_run().add_break()
        for piece in pieces:
            run = paragraph.add_run(one_line(piece.text))
            run.italic, run.bold = piece.italic, bool(piece.marks)

    document.add_heading(one_line(f"Continuity queries: {title}"), level=1)
    opening = f"{counted(len(cards), 'place')} where the text seems to disagree with itself, in reading order. "
    opening += "Any of them may be as you intend."
    document.add_paragraph((opening if cards else "No queries.") + " Part of the text was not checked." * incomplete)
    for number, card in enumerate(cards, start=1):
        document.add_heading(one_line(f"{number}. {card.passage.place}"), level=2)
        document.add_paragraph(one_line(card.finding.explanation) + " Is that intended?")
        add_quote("Here:", card.passage.pieces)
        for lead, quotes in (("Compare", card.evidence), ("Also at", card.places)):
            for quote in quotes:
                add_quote(f"{lead} {quote.place}:", quote.pieces)
        if card.suggestion:
            add_quote("If not, perhaps:", card.suggestion)
    return document_bytes(document)
