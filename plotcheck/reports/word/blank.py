"""What every Word document that plotcheck makes from nothing starts as."""

import io
from typing import Any

from plotcheck.reports.word.package import sibling_tag


def blank_document(font: str | None = None, points: int = 11) -> Any:
    """A python-docx document that names no author."""
    import docx
    from docx.shared import Pt

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    if font:
        document.styles["Normal"].font.name, document.styles["Normal"].font.size = font, Pt(points)
    # python-docx's template is Word 2010's, which a newer Word opens in Compatibility Mode.
    for setting in document.settings.element.iter("{*}compatSetting"):
        if setting.get(sibling_tag(setting, "name")) == "compatibilityMode":
            setting.set(sibling_tag(setting, "val"), "15")
    return document


def document_bytes(document: Any) -> bytes:
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()
