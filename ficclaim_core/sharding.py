"""Shares a batch of work among the processes of `accelerate launch`. One process alone imports nothing heavy."""

import atexit
import math
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import TypeVar

from ficclaim_core.processes import process_count
from ficclaim_core.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process with short stories waits for one with a novel, and torch would give up after half an hour.
LONGEST_WAIT = timedelta(days=7)


def share_out(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> Iterator[Result]:
    """`work`'s result for each item, in order. Every process must call it with the same items.

    One process works as the results are asked for. Several take every nth item, and all return once all are done.
    """
    if process_count() == 1:
        return map(work, progress(items, label) if len(items) > 1 else items)
    from accelerate import PartialState
    from accelerate.utils import gather_object

    # Only results travel, so they go by CPU, and each model still runs on its process's own GPU.
    state = PartialState(cpu=True, timeout=LONGEST_WAIT)
    atexit.register(state.destroy_process_group)
    mine = range(state.process_index, len(items), state.num_processes)
    done = dict(gather_object([(index, work(items[index])) for index in progress(mine, f"{label} by this process")]))
    return (done[index] for index in range(len(items)))


def in_batches(items: Sequence[Item], largest: int) -> list[Sequence[Item]]:
    """Batches for `share_out`, made smaller if a process would otherwise have none."""
    size = max(1, min(largest, math.ceil(len(items) / process_count())))
    return [items[first : first + size] for first in range(0, len(items), size)]
