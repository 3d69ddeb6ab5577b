"""Fountain screenplays. Action is narration, and dialogue carries its speaker. Offsets refer to the decoded file."""

import re
from collections.abc import Iterator

from ficclaim_core.readers import draft
from ficclaim_core.readers.draft import Block, Draft, blocks_between
from ficclaim_core.readers.formats.txt import decode_within_limits
from ficclaim_core.readers.marked import MarkedText, trimmed

MARKS = rb"(?m)^(?:INT|EXT)\. [^a-z\n]+$"

Line = tuple[int, str]

_DIRECTIONS = "screenplay directions"
_TITLE_KEY = re.compile(r"(?i)(?:title|credit|authors?|source|draft date|date|contact|copyright|notes|revision):")
_SCENE = re.compile(r"(?i)(?:INT|EXT|EST|INT\.?/EXT|I/E)[. ]|\.(?=\w)")
_SCENE_NUMBER = re.compile(r"#[\w.-]{1,20}#$")
_TRANSITION = re.compile(r"[^a-z]*TO:|FADE (?:IN|OUT|TO BLACK)[.:]?|>.*[^<]")
_CUE = re.compile(r"(?P<forced>@)?(?P<name>[^()^]+)(?:\([^()]*\)\s?)*\s?\^?")
_ESCAPE = re.compile(r"\\(?=[*_\\])")


def read_fountain(data: bytes, name: str) -> Draft:
    marked = MarkedText(decode_within_limits(data, name))
    marked.hide_between("/*", "*/", "boneyard")
    marked.hide_between("[[", "]]", draft.COMMENTS)
    blocks: list[Block] = []
    for index, element in enumerate(_elements(marked)):
        if index == 0 and _TITLE_KEY.match(element[0][1]):
            blocks.append(_whole(element, left_out=draft.FRONT_MATTER))
        else:
            blocks += _blocks(marked, element)
    for escape in _ESCAPE.finditer(marked.masked):
        marked.hide(*escape.span())
    return marked.draft(blocks, guess_headings=False)


def _elements(marked: MarkedText) -> Iterator[list[Line]]:
    """Runs of lines between blank ones. A line of two spaces, or one that holds only a note, is not blank."""
    element: list[Line] = []
    for start, line in marked.lines():
        written = marked.text[start : start + len(line)]
        if line.strip():
            element.append((trimmed(start, line)[0], line.strip()))
        elif element and written != "  " and not written.strip():
            yield element
            element = []
    if element:
        yield element


def _whole(lines: list[Line], left_out: str | None = None, speaker: str | None = None) -> Block:
    return Block(lines[0][0], lines[-1][0] + len(lines[-1][1]), left_out=left_out, speaker=speaker)


def _blocks(marked: MarkedText, element: list[Line]) -> Iterator[Block]:
    for index, (start, line) in enumerate(element):
        if line.startswith(("#", "=")):
            yield Block(start, start + len(line), left_out=None if set(line) == {"="} else "outline")
        elif _SCENE.match(line) and (index == len(element) - 1 or line.isupper()):
            yield _scene_heading(marked, start, line)
        elif _TRANSITION.fullmatch(line) and (index == len(element) - 1 or line.startswith(">")):
            yield Block(start, start + len(line), left_out=_DIRECTIONS)
        elif index < len(element) - 1 and (speaker := _speaker(line)):
            marked.hide(start, start + len(line))
            yield from _dialogue(marked, element[index + 1 :], speaker)
            return
        else:
            yield from _spoken_or_done(marked, element[index:], None)
            return


def _scene_heading(marked: MarkedText, start: int, line: str) -> Block:
    title_start, title_end = start + line.startswith("."), start + len(_SCENE_NUMBER.sub("", line).rstrip())
    marked.hide(start, title_start)
    marked.hide(title_end, start + len(line))
    return Block(title_start, title_end, heading=True)


def _speaker(line: str) -> str | None:
    cue = _CUE.fullmatch(line)
    if cue and (cue["forced"] or (cue["name"].isupper() and not line.startswith(("!", ">", "~")))):
        return " ".join(cue["name"].strip("*_ ").split()) or None
    return None


def _dialogue(marked: MarkedText, lines: list[Line], speaker: str) -> Iterator[Block]:
    spoken = []
    for start, line in lines:
        if line.startswith("(") and line.endswith(")"):
            marked.hide(start, start + len(line), reason=_DIRECTIONS)
        else:
            spoken.append((start, line))
    if spoken:
        yield from _spoken_or_done(marked, spoken, speaker)


def _spoken_or_done(marked: MarkedText, lines: list[Line], speaker: str | None) -> list[Block]:
    for start, line in lines:
        if line.startswith(">") and line.endswith("<"):
            marked.hide(start + len(line) - 1, start + len(line))
        if line.startswith(("!", "~", ">")):
            marked.hide(start, start + 1)
    whole = _whole(lines, speaker=speaker)
    return [whole] if speaker else blocks_between(marked.masked, whole.start, whole.end)
