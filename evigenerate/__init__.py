"""EviGenerate: generate evidence, verify a claim, correct it."""
