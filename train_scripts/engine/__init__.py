"""Data and steps that train the default engine of plotcheck."""
