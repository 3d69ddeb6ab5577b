"""Measurements of plotcheck's LLM engine."""
