"""Strips what a Reddit post has besides its story: plugs, links, thanks and edit notes."""

import html
import re
from itertools import pairwise

# A note is looked for this near to the end, and may hold this many plain sentences in a row.
NOTE_REACH = 1500
PLAIN_RUN = 2

_ENTITY = re.compile(r"&(?:amp;)?(?:#x?[0-9A-Fa-f]+|nbsp|amp|gt|lt|quot);")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\]){0,300})\] ?\((?:https?://|www\.|/[ru]/)(?:[^\s()]|\([^\s()]*\))*\)")
_STYLE_LINK = re.compile(r'#*\[([^\[\]]*)\]\((?:#\w+|/s)(?: "[^"]*")?\)')
_URL = re.compile(r"\(?(?:https?://|www\.)[^\s\"”]+")
_RULE = re.compile(r"(?<!\S)(?:\\?[-*_=~] ?){3,}(?!\S)")
_PIECE_END = re.compile(r"(?:[.!?…]+[\"”'’)*_]*|[\"”]\**)\s+|\n+|\s(?=[*(\[]*(?:EDIT\b|[Ee]dit ?\d?:))")
_PART = r"(?:part|chapter|pt\.?) ?(?:\d+|[ivx]+|one|two|three|four|five|six)\b"
_LABEL = re.compile(
    r"(?i)^\W*(?:(?:final |late |quick )?edit(?:ed|s)?(?![a-z]) ?#?\w{0,4}\W{0,3}[:\-–]|a/n\b|author'?s note)"
)
_PLUG = re.compile(
    r"(?i)(?<![\w/])/?[ru]/\w{3}|https?://|\bwww\.|\b(?:my|our|personal) (?:own )?sub(?:reddit)?\b|\bpatreon\b"
    r"|\bthank(?:s| you)(?: \w+){0,3} "
    r"for (?:reading(?! to (?:me|us|him|her|them)\b)|the (?:gold|silver|prompt|kind words|upvotes))"
    r"|\bhope (?:you|y'all)(?: all| guys)? (?:enjoyed|liked)\b|\bif you (?:enjoyed|liked) (?:this|it|that|the story)\b"
    r"|\b(?:feedback|criticism|critiques?)\b.{0,40}\b(?:welcome|appreciated)|\bmore of my (?:stories|work|writing)"
    rf"|\b{_PART}.{{0,30}}\b(?:below|comments|added|is up|coming)\b|^\W*edited (?:to|for)\b"
    rf"|\bcontinued in {_PART}"
)
_SHOP_TALK = re.compile(
    rf"(?i)\b(?:stor(?:y|ies)|writ(?:e|ing|ten)|wrote|read(?:ing|ers)|prompt|comments?|enjoy\w*|thanks|post\w*|{_PART})"
)
_PART_LINK = re.compile(rf"(?i){_PART}|^\W*(?:here|next|previous|\d+)\W*$|\br/")
_LEFTOVER = re.compile(r"(?i)^\W*(?:(?:is )?(?:now )?(?:available|up|here|(?:down )?below)[!.]\W*\s)?")


def strip_notes(text: str) -> str:
    """The story alone. A text with no note or link comes back with its words untouched."""
    text = _ENTITY.sub(lambda match: html.unescape(html.unescape(match[0])), text).replace("\u200b", "")
    text = _RULE.sub("\n\n\0\n\n", _STYLE_LINK.sub(r"\1", text))
    text = _without_opening_note(_without_closing_note(text))
    text = _LINK.sub(lambda link: "" if _PART_LINK.search(link[1]) else link[1], text)
    return _URL.sub("", text).replace("\0", "").strip()


def _pieces(text: str, start: int = 0) -> list[tuple[int, str]]:
    """Rough sentences with their offsets. Notes break every rule of punctuation, so this cuts more than a splitter."""
    masked = _LINK.sub(lambda link: "x" * len(link[0]), text)
    cuts = [match.end() for match in _PIECE_END.finditer(masked, start)]
    bounds = pairwise([*([] if start else [0]), *cuts, len(text)])
    return [(begin, text[begin:end]) for begin, end in bounds if text[begin:end].strip()]


def _is_note(piece: str) -> bool:
    plug = _PLUG.search(piece)
    spoken = plug and re.search('["“]', piece[: plug.start()]) and not _LINK.search(piece)
    return bool(_LABEL.search(piece) or (plug and not spoken))


def _without_closing_note(text: str) -> str:
    pieces = _pieces(text, max(len(text) - NOTE_REACH, len(text) // 2))
    first, plain = len(pieces), 0
    for index in reversed(range(len(pieces))):
        piece = pieces[index][1]
        under_rule = index > 0 and "\0" in pieces[index - 1][1]
        if _LABEL.search(piece) or (_is_note(piece) and (plain <= PLAIN_RUN or under_rule)):
            first, plain = index, 0
        elif re.search(r"\w", piece) and not _SHOP_TALK.search(piece):
            plain += PLAIN_RUN + 1 if re.match(r'\W*["“]', piece) else 1
    # What stands between a ruled line and the end is a note too, if it talks of the writing.
    rule = next((index for index in reversed(range(first)) if "\0" in pieces[index][1]), None)
    if rule is not None and first - rule <= 5 and first < len(pieces):
        between = "".join(piece for _, piece in pieces[rule:first])
        if _SHOP_TALK.search(between) and not re.search('["“]', between):
            first = rule
    if first == len(pieces):
        return text
    return re.sub(r"(?:\s+[^\w\s\"”.!?…]+)+\s*$", "", text[: pieces[first][0]])


def _without_opening_note(text: str) -> str:
    while (link := _LINK.search(text)) and not re.search(r"\w", text[: link.start()]) and _PART_LINK.search(link[1]):
        rest = text[link.end() :]
        leftover = _LEFTOVER.match(rest)
        kept = re.search(r"[\"“‘'*(\[]*$", leftover[0]) if leftover else None
        text = rest[kept.start() :] if kept else rest
    for start, piece in _pieces(text):
        announces = _LABEL.search(piece) or (_is_note(piece) and _SHOP_TALK.search(piece))
        if not announces and re.search(r"\w", piece):
            return text[start:] if start and _is_note(text[:start]) else text
    return text
