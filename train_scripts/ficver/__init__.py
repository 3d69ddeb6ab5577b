"""Training and evaluating FicVer and its baselines, one run at a time or as a whole table."""
