"""What several packages need: text in, embeddings, NLI, LLM access and the disk cache."""

__version__ = "0.2.0"
