"""Measurements. Each writes the file in `results/` that the docs and cards quote."""
