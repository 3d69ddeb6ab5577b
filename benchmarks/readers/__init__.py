"""Measurements of the file readers."""
