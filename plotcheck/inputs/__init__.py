"""What a check is given: manuscripts, canon, baselines and dismissals."""
