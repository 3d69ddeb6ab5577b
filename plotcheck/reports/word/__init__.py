"""A Word document with a comment on each flagged sentence."""
