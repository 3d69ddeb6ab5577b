"""Hub cards, rendered from recorded results and the Markdown templates beside this file."""

from hub_cards.dataset import dataset_card

__all__ = ["dataset_card"]
