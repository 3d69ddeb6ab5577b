"""A story as sentences, words, a cast and facts."""
