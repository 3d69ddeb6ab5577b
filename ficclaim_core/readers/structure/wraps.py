"""Mends a hard-wrapped text in which every line became a paragraph, by pasting into Word or by double spacing."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ficclaim_core.readers.draft import Block
from ficclaim_core.text.sentences import WRAPPED_LINE_WIDTH, paragraphs_of_lines

_SHORTEST_FULL_LINE = 40
_STOP = re.compile(r"[.!?]")


def unwrapped(text: str, blocks: list[Block]) -> list[Block]:
    run_ons, is_closed = 0, False
    for block, following in reversed(list(pairwise(blocks))):
        # A wrapped sentence comes to its stop in the end. Text messages and verse need not.
        is_closed = is_closed or bool(_STOP.search(text, following.start, following.end))
        is_closed = is_closed and text[following.start].islower()
        run_ons += is_closed and _is_broken_off(text, block)
    return list(_joined(text, blocks)) if run_ons >= max(3, len(blocks) / 4) else blocks


def _is_line(block: Block) -> bool:
    return not (block.heading or block.left_out or block.ends_cell) and block.end - block.start <= WRAPPED_LINE_WIDTH


def _is_broken_off(text: str, block: Block) -> bool:
    is_full = _is_line(block) and block.end - block.start >= _SHORTEST_FULL_LINE
    return is_full and text[block.end - 1] not in '.!?"”'


def _joined(text: str, blocks: list[Block]) -> Iterator[Block]:
    for are_lines, group in groupby(blocks, _is_line):
        run = list(group)
        if are_lines:
            yield from (Block(*bounds) for bounds in paragraphs_of_lines(text, run[0].start, run[-1].end))
        else:
            yield from run
