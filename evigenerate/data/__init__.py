"""Claim files, evidence datasets and ranking sheets."""
