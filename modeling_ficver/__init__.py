"""FicVer: a Transformer and knowledge-graph detector of continuity errors."""
