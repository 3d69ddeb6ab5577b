"""Rewriting a refuted claim."""
