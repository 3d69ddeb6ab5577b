"""The sizes and thresholds of a check with an LLM. Sizes are in tokens, and the model's window caps each of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckSettings:
    longest_chunk: int = 22_000
    """Notes on a longer chunk would outrun what most models write in one reply, however much they can read."""
    tokens_per_note: int = 45
    """A model is asked for one note to so much text. That holds the cost of its reply near the estimate."""
    lead_in: int = 200
    """Text shown before a chunk, to say who "she" is."""
    longest_page: int = 40_000
    """Of notes to compare, or of excerpts to examine. Models overlook more on a longer page, even when it fits."""
    around_quote: int = 260
    """Text shown around each quote of a suspicion."""
    suspects_per_request: int = 24
    most_halvings: int = 5
    """How often a request that proves too long is split."""
    halvings_after_refusal: int = 2
    """Halving a refused chunk saves the text around what the model objects to."""
    min_confidence: float = 0.7
    most_if_doubtful: float = 0.5
    sure_confidence: float = 0.9
    """From here up, a finding of the default engine stands whatever the model says."""
    small_model_billions: float = 10
    """A model with fewer parameters than this is given narrow questions."""
    words_per_question: int = 700
    """A small model is asked about one doubtful finding for so many words."""
    true_controls_needed: int = 10
    false_controls_allowed: int = 2
    """Of the 20 slips and the 20 harmless pairs of its test, how many a small model must and may confirm."""
    chat_part: int = 9000
