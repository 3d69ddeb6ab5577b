"""Find the places where a manuscript contradicts itself."""

from ficclaim_core.document import Span
from ficclaim_core.errors import FicClaimError
from plotcheck.api import check
from plotcheck.findings import Finding, Report, Skipped

__all__ = ["FicClaimError", "Finding", "Report", "Skipped", "Span", "check"]
