"""What requests cost: prices, the running total, and the limit on it."""

import math
import threading
from dataclasses import astuple, dataclass

from ficclaim_core.errors import FicClaimError


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    tokens_sent: int = 0
    tokens_received: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    sent: float
    received: float

    def __post_init__(self) -> None:
        if not (0 <= self.sent < math.inf and 0 <= self.received < math.inf):
            raise ValueError("a price must be a number from 0 up")

    @classmethod
    def parse(cls, text: str) -> "Price":
        try:
            sent, received = (float(part.strip(" $")) for part in text.split(","))
            return cls(sent, received)
        except ValueError:
            raise FicClaimError(f"{text!r} is no price. Give dollars for a million tokens in and out: 3,15.") from None

    def cost(self, usage: Usage) -> float:
        return (usage.tokens_sent * self.sent + usage.tokens_received * self.received) / 1e6


@dataclass(frozen=True)
class Listing:
    """What a provider publishes of a model."""

    price: Price | None = None
    context_tokens: int | None = None


def published_listing(model: str, base_url: str) -> Listing:
    """From the list that is installed with `genai-prices`. Nothing is fetched."""
    import genai_prices

    try:
        usage = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
        found = genai_prices.calc_price(usage, model.removeprefix("models/"), provider_api_url=base_url)
    except LookupError:
        return Listing()
    return Listing(Price(float(found.input_price * 1000), float(found.output_price * 1000)), found.model.context_window)


class Meter:
    """Adds up the requests of several threads, and lets none start that could take the cost past `limit`."""

    def __init__(self, limit: float | None = None) -> None:
        self.usage = Usage()
        self.answer_tokens = 0
        """Of the tokens received, about how many were answers and not thinking."""
        self.limit = limit
        self.limit_reached = False
        self._in_flight: list[Usage] = []
        self._settled = threading.Condition()

    def reserve(self, most: Usage, price: Price | None) -> bool:
        """Whether a request that may use `most` can be sent. After one refusal all are refused, so that no money goes
        on later stages of work that is incomplete."""
        with self._settled:
            while price and self.limit is not None and not self.limit_reached:
                if price.cost(sum(self._in_flight, self.usage + most)) <= self.limit:
                    break
                if self._in_flight:
                    self._settled.wait()
                else:
                    self.limit_reached = True
            if not self.limit_reached:
                self._in_flight.append(most)
            return not self.limit_reached

    def settle(self, most: Usage, used: Usage, answer_tokens: int) -> None:
        with self._settled:
            self._in_flight.remove(most)
            self.usage += used
            self.answer_tokens += answer_tokens
            self._settled.notify_all()
