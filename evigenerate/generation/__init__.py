"""Evidence written by an LLM, and its filters."""
