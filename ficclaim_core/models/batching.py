"""The loop that every model runs in: look in the cache, compute the rest in batches, store."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from ficclaim_core.progress import progress
from ficclaim_core.storage.cache import DiskCache, cache_key

Item = TypeVar("Item")

SECONDS_BETWEEN_SAVES = 1.0


def compute_cached(
    items: Sequence[Item],
    compute: Callable[[list[Item]], Iterable[bytes]],
    *,
    cache: DiskCache | None,
    identity: Sequence[Any],
    batches: Callable[[list[Item]], Sequence[Sequence[int]]],
    label: str,
) -> list[bytes]:
    """A result for each item, in order. Each distinct item is computed once, and finished work survives a kill.

    Args:
        items: Anything that JSON can hold.
        compute: The results for one batch. It is not called if the cache has them all.
        cache: Where results are kept, or None to keep nothing.
        identity: All else that a result depends on: the model, the prompt and the settings.
        batches: Groups the indices of the missing items, as `batches_of` and `batches_by_length` do.
        label: What the progress bar calls the work.
    """
    keys = [cache_key(*identity, item) for item in items]
    stored = cache.get_many(set(keys)) if cache else {}
    missing = list({key: item for key, item in zip(keys, items, strict=True) if key not in stored}.items())
    if not missing:
        return [stored[key] for key in keys]
    unsaved: dict[str, bytes] = {}
    saved_at = time.monotonic()
    try:
        for batch in progress(batches([item for _, item in missing]), f"{label}, batch"):
            results = compute([missing[index][1] for index in batch])
            for index, result in zip(batch, results, strict=True):
                stored[missing[index][0]] = unsaved[missing[index][0]] = result
            if cache and time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
                cache.put_many(unsaved)
                unsaved, saved_at = {}, time.monotonic()
    finally:
        if cache and unsaved:
            cache.put_many(unsaved)
    return [stored[key] for key in keys]


def batches_of(size: int, length: Callable[[Any], int] = len) -> Callable[[Sequence[Any]], list[list[int]]]:
    """Batches of `size` items for `compute_cached`, shortest first."""

    def batches(items: Sequence[Any]) -> list[list[int]]:
        order = sorted(range(len(items)), key=lambda index: length(items[index]))
        return [order[first : first + size] for first in range(0, len(order), size)]

    return batches
