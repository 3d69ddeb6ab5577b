"""What a check would send, worked out without sending it."""

import math
from dataclasses import astuple, dataclass

from plotcheck.llm.job import Job
from plotcheck.llm.reading import chunk_budget, chunk_request, chunks_of, fits_whole, whole_budget, whole_request
from plotcheck.llm.replies import parse_chunk, parse_whole

# What follows the first reading of a long book, for each of its requests and tokens. benchmarks/llm/cost.py checks it.
LATER_REQUESTS_PER_CHUNK = 2.0
LATER_TOKENS_PER_TOKEN = 2.5


@dataclass(frozen=True)
class Plan:
    """The first reading is counted. What follows depends on its replies, so that is an estimate. Plans add up."""

    requests: int = 0
    tokens: int = 0
    cached: int = 0
    """Requests of the first reading that need not be sent, because their replies are on disk."""
    later_requests: int = 0
    later_tokens: int = 0

    def __add__(self, other: "Plan") -> "Plan":
        return Plan(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        cached = f" ({self.cached:,} more already answered)" if self.cached else ""
        return (
            f"First reading: {_requests(self.requests)}, about {self.tokens:,} tokens to send{cached}.\n"
            f"Comparisons and second looks depend on the replies: expect roughly {_requests(self.later_requests)} "
            f"and {self.later_tokens:,} tokens more.\nNothing was sent."
        )


def plan_for(job: Job) -> Plan:
    if fits_whole(job):
        requests, reply, parse = [whole_request(job)], whole_budget(job).reply, parse_whole
        more_requests = more_tokens = 1.0
    else:
        requests, reply, parse = (
            [chunk_request(job, each) for each in chunks_of(job)],
            chunk_budget(job).reply,
            parse_chunk,
        )
        more_requests, more_tokens = LATER_REQUESTS_PER_CHUNK, LATER_TOKENS_PER_TOKEN
    unsent = [request for request in requests if job.llm.cached(request, max_tokens=reply, validate=parse) is None]
    tokens = sum(map(job.llm.prompt_tokens, unsent))
    later = math.ceil(len(unsent) * more_requests), math.ceil(tokens * more_tokens)
    return Plan(len(unsent), tokens, len(requests) - len(unsent), *later)


def _requests(count: int) -> str:
    return f"{count:,} request{'' if count == 1 else 's'}"
