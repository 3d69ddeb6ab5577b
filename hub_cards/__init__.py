"""Cards for the Hugging Face Hub, rendered from recorded results, and uploads."""
