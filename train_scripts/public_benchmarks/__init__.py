"""FlawedFictions and ContraDoc: reading them, and scoring findings against them."""
