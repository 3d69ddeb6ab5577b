"""Measurements of plotcheck's default engine."""
