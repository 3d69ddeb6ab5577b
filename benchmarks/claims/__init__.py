"""Measurements of EviGenerate."""
