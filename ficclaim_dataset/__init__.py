"""The FicClaim dataset: stories with injected continuity errors."""
