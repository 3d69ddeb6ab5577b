"""Mends a hard-wrapped text in which every line became a paragraph, by pasting into Word or by double spacing."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from ficclaim_core.readers.draft import Block
from ficclaim_core.text.sentences import WRAPPED_LINE_WIDTH, paragraphs_of_lines

_SHORTEST_FULL_LINE = 40


def unwrapped(text: str, blocks: list[Block]) -> list[Block]:
    run_ons = sum(_runs_on(text, *pair) for pair in pairwise(blocks))
    return list(_joined(text, blocks)) if run_ons >= max(3, len(blocks) / 4) else blocks


def _is_line(block: Block) -> bool:
    return not (block.heading or block.left_out) and block.end - block.start <= WRAPPED_LINE_WIDTH


def _runs_on(text: str, block: Block, following: Block) -> bool:
    is_full = _is_line(block) and block.end - block.start >= _SHORTEST_FULL_LINE
    return is_full and text[block.end - 1] not in '.!?"”' and text[following.start].islower()


def _joined(text: str, blocks: list[Block]) -> Iterator[Block]:
    for are_lines, group in groupby(blocks, _is_line):
        run = list(group)
        if are_lines:
            yield from (Block(*bounds) for bounds in paragraphs_of_lines(text, run[0].start, run[-1].end))
        else:
            yield from run
