"""Measurements and pictures of the reports."""
