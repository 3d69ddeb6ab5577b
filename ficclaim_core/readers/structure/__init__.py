"""Draft to document: the one place that decides what is a heading, a scene break or not the story."""

from itertools import groupby

from ficclaim_core.readers.draft import BACK_MATTER, CONTENTS, FRONT_MATTER, Block, Draft
from ficclaim_core.readers.limits import count_words
from ficclaim_core.readers.structure.chapters import chapter_names, is_evidence, numbered_headings, title_headings
from ficclaim_core.readers.structure.matter import matter_around, outer_matter, story_within
from ficclaim_core.readers.structure.wraps import unwrapped
from ficclaim_core.text.document import Document, Heading, LeftOut, Paragraph
from ficclaim_core.text.lines import LONGEST_HEADING, is_chapter_line, is_scene_break
from ficclaim_core.text.wording import Wording

# Markup can make a heading several times longer in the file than on the page.
_LONGEST_LOOK = 4 * LONGEST_HEADING


def build_document(draft: Draft, file: str | None) -> Document:
    """The document of `draft`, whose blocks are marked along the way."""
    _reclaim_story(draft)
    if draft.guess_headings and not draft.markup:
        draft.blocks = unwrapped(draft.text, draft.blocks)
    seen = [(block, _opening(draft, block)) for block in draft.blocks if not block.left_out]
    scene_breaks = tuple((block.start, block.end) for block, line in seen if is_scene_break(line))
    seen = [(block, line) for block, line in seen if line and not is_scene_break(line)]
    if draft.guess_headings:
        seen = _without(seen, outer_matter([line for _, line in seen]))
        seen = _without(seen, _mark_chapters(seen))

    heads = {
        index: line
        for index, (block, line) in enumerate(seen)
        if (block.heading or block.may_be_heading) and len(line) <= LONGEST_HEADING
    }
    names = chapter_names(heads) if draft.guess_headings else heads
    return Document(
        draft.text,
        file,
        headings=tuple(Heading(seen[index][0].start, seen[index][0].end, name) for index, name in names.items()),
        left_out=(*_left_out(draft), *draft.omitted),
        scene_breaks=scene_breaks,
        page_starts=tuple(draft.page_starts),
        markup=tuple(draft.markup),
        italics=tuple(draft.italics),
        paragraphs=tuple(
            Paragraph(block.start, block.end, block.speaker)
            for block, line in seen
            if not block.heading or (draft.guess_headings and not block.is_label and is_evidence(line))
        ),
    )


def _reclaim_story(draft: Draft) -> None:
    """A file's mark for its title page or contents may run on into a chapter, as a tag that is never closed does."""
    for reason, run in groupby(draft.blocks, key=lambda block: block.left_out):
        if reason in (FRONT_MATTER, BACK_MATTER, CONTENTS):
            blocks = list(run)
            for block in blocks[story_within([_opening(draft, block) for block in blocks]) :]:
                block.left_out = None


def _opening(draft: Draft, block: Block) -> str:
    """Enough of a block to tell what it is."""
    end = block.end if draft.markup else min(block.end, block.start + _LONGEST_LOOK)
    line = " ".join(Wording(draft.text, block.start, end, draft.markup).text[:_LONGEST_LOOK].split())
    return line if end == block.end else line.ljust(LONGEST_HEADING + 1, ".")


def _mark_chapters(seen: list[tuple[Block, str]]) -> dict[int, str]:
    """Marks the headings, and returns the matter that lies around them."""
    lines = ["" if block.ends_cell and not is_chapter_line(line) else line for block, line in seen]
    lengths = [block.end - block.start for block, _ in seen]
    chapters = numbered_headings(lines, lengths)
    for index in chapters:
        seen[index][0].heading = True
    headings = {index for index, (block, _) in enumerate(seen) if block.heading}
    titles = title_headings(lines, lengths, headings)
    for index in titles:
        seen[index][0].may_be_heading = True
    return matter_around([line for _, line in seen], chapters and chapters | titles, headings | titles)


def _without(seen: list[tuple[Block, str]], reasons: dict[int, str]) -> list[tuple[Block, str]]:
    for index, reason in reasons.items():
        seen[index][0].left_out = reason
    return [(block, line) for block, line in seen if not block.left_out]


def _left_out(draft: Draft) -> list[LeftOut]:
    runs = []
    for reason, run in groupby(draft.blocks, key=lambda block: block.left_out):
        if reason:
            blocks = list(run)
            start, end = blocks[0].start, blocks[-1].end
            runs.append(LeftOut(reason, count_words(draft.text[start:end]), start, end))
    return runs
