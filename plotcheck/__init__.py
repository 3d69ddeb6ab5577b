"""Find the places where a manuscript contradicts itself."""
