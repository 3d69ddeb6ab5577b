"""Measurements of FicVer."""
