"""Measurements of the FicClaim dataset."""
