"""The story bible, or style sheet: a book's names, facts, times and spellings, side by side."""
