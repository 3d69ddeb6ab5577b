"""Find the places where a manuscript contradicts itself."""

from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.document import Span
from plotcheck.api import check
from plotcheck.findings import Finding, Report, Skipped

__all__ = ["FicClaimError", "Finding", "Report", "Skipped", "Span", "check"]
