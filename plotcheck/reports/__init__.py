"""What a writer gets back. Reports know findings and nothing of models."""
