"""The default engine: private, and small enough for a laptop's CPU."""

from plotcheck.local.engine import LocalEngine

__all__ = ["LocalEngine"]
