"""The story bible."""
