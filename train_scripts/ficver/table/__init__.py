"""Every model on every config: what is run, on which datasets, and the report."""
