"""Hub cards, rendered from recorded results and the Markdown templates beside this file, and uploads."""

from hub_cards.dataset import dataset_card
from hub_cards.errors import HubError

__all__ = ["HubError", "dataset_card"]
