"""Markdown as writers use it: an indented paragraph is prose, and a rule under a sentence is a scene break.

It includes the marks of Obsidian, CriticMarkup and pandoc. Offsets refer to the decoded file.
Markdown parsers give no offsets inside a paragraph, so the marks are found here.
"""

import html
import re

from ficclaim_core.readers import draft
from ficclaim_core.readers.draft import Block, Draft, blocks_between
from ficclaim_core.readers.formats.txt import decode_within_limits
from ficclaim_core.readers.marked import MarkedText, trimmed
from ficclaim_core.text.lines import LONGEST_HEADING, is_prose, is_scene_break

MARKS = rb"(?m)^#{1,6} \S|\A---\n+\w+:|%%|<!--|\[\[|\]\(|\{(?:--|\+\+|~~|>>)"

_END = r"(?:\r\n|\r(?!\n)|\n)"
_KEY = r"[\w-]+(?: [\w-]+){0,2} ?[:=]"
_METADATA = re.compile(
    rf"(---|\+\+\+) *{_END}{_KEY}[^\r\n]*{_END}"
    rf"(?:(?:(?:{_KEY}|[ \t#\[-])[^\r\n]*)?{_END}){{0,2000}}?(?:\1|\.\.\.) *(?={_END}|\Z)"
)
_FOOTNOTE = re.compile(r" {0,3}\[\^[^\]\s]{1,50}\]:")
_LINK_ADDRESS = re.compile(r" {0,3}\[[^\]]{1,200}\]: *<?(?:\w+:|[/#.]|\w+[./]\w)\S*(?: +[\"'(].*)?$")
_QUOTE_MARKS = re.compile(r"(?: {0,3}>)+ ?(?:\[![\w-]+\][+-]? ?)?|\| (?=[^|]*$)")
_SUBSTITUTED = re.compile(r"\{~~(?:[^{}~]|~(?!>))*+~>")
_PERCENT_COMMENT = re.compile(r"(?s)(?<!%)%%(?!%).*?%%")
_QUERY = re.compile(r"```(?:dataview(?:js)?|query|tasks|mermaid)\s[^`]*```")
# A line of Obsidian's tags, or one of Dataview's fields.
_PROPERTY = re.compile(r"(?:#[^\W\d][\w/-]*(?:\s+|$))+$|\w[\w -]{0,30}:: ")
_CONTENTS_ENTRY = re.compile(r"[-*\s]*\[[^\[\]]{1,200}(?<![.!?])\]\(#[^()]*\)[*\s]*")
_BLOCK_ID = re.compile(r"(?<!\S)\^[A-Za-z0-9-]+\s*$")
_MEDIA = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|avif|bmp|mp[34]|wav|m4a|ogg|webm)\b")
_BULLET = re.compile(r"\s*[-+*] +(?=\S)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(?=\S)")
_HEADING_TAIL = re.compile(r"(?: #+)?(?: ?\{[#.-][^{}]{0,200}\})?\s*$")
_UNDERLINE = re.compile(r"=+|-{2,}")
_FENCE = re.compile(r"(?:`{3,}|~{3,}(?=\w)|:{3,})[^`]{0,100}")
_TABLE_RULE = re.compile(r"\|[-:| ]*-\s?:?\s?\|")
_TAGS = "a|b|i|u|em|strong|span|div|p|sup|sub|small|center|cite|mark|ins|font|img|hr|blockquote|section|h[1-6]"
_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<entity>&#?\w{2,10};)"
    r"|(?P<note>\^\[[^\[\]]{1,2000}\])"
    r"|(?P<struck>~~[^~\s}][^~]{0,2000}~~|\[[^\[\]]{0,2000}\]\{\.deletion[^{}]{0,200}\})"
    r"|(?P<remark>\[[^\[\]]{0,2000}\]\{\.comment-start[^{}]{0,200}\})"
    r"|!\[\[(?P<embed>[^\[\]]{1,500})\]\]|\[\[(?:[^\[\]|]{1,500}\|)?(?P<page>[^\[\]|]{1,500})\]\]"
    r"|!\[(?P<initial>[A-Z])\]\([^()]{0,1000}\)(?=\w)|(?<![={])==(?P<highlight>[^=\s][^=]{0,2000})=="
    r"|!\[[^\[\]]{0,500}\](?:\([^()]{0,1000}\)|\[[^\[\]]{1,100}\])|\[\^[^\]\s]{1,50}\]"
    r"|\[(?P<label>[^\[\]]{0,2000})\](?:\((?:[^()]|\([^()]{0,100}\)){0,1000}\)|\[[^\[\]^]{0,100}\]|\{[#.][^{}]{0,200}\})"
    r"|(?<=\w)\*(?P<stressed>\w{1,40})\*|\*(?P<stressed_start>\w{1,40})\*(?=\w)"
    r"|(?P<dash>(?<!-)---(?!-))"
    r"|(?P<line_break><br ?/?>)"
    rf"|</?(?:{_TAGS})(?:\s[\w-]+=[^<>]{{0,500}})?\s?/?>|\{{(?:\+\+|==)|(?:\+\+|==|~~)\}}|`+"
)
_REASONS = {"note": draft.FOOTNOTES, "struck": draft.DELETIONS, "remark": draft.COMMENTS}


def read_markdown(data: bytes, name: str) -> Draft:
    return markdown_draft(decode_within_limits(data, name))


def markdown_draft(text: str) -> Draft:
    marked = MarkedText(text)
    if metadata := _METADATA.match(marked.text):
        marked.hide(*metadata.span(), reason=draft.FRONT_MATTER)
        marked.mask()
    marked.hide_between("<!--", "-->", draft.COMMENTS)
    marked.hide_between("{>>", "<<}", draft.COMMENTS)
    marked.hide_between("{--", "--}", draft.DELETIONS)
    marked.hide_matches(_SUBSTITUTED, draft.DELETIONS)
    marked.hide_matches(_PERCENT_COMMENT, draft.COMMENTS)
    marked.hide_matches(_QUERY, draft.PROPERTIES)
    _hide_notes_and_quote_marks(marked)
    blocks = _blocks(marked)
    for block in blocks:
        if not is_scene_break(marked.masked[block.start : block.end]):
            _hide_inline(marked, block.start, block.end)
    return marked.draft(blocks)


def _hide_notes_and_quote_marks(marked: MarkedText) -> None:
    in_note, after_blank = False, True
    for start, line in marked.lines():
        content = line.strip()
        if content:
            in_note = bool(_FOOTNOTE.match(line)) or (in_note and (not after_blank or line.startswith(("    ", "\t"))))
            if in_note:
                marked.hide(*trimmed(start, line), reason=draft.FOOTNOTES)
            elif _PROPERTY.match(content):
                marked.hide(*trimmed(start, line), reason=draft.PROPERTIES)
            elif _CONTENTS_ENTRY.fullmatch(content):
                marked.hide(*trimmed(start, line), reason=draft.CONTENTS)
            elif _LINK_ADDRESS.match(line) or _FENCE.fullmatch(content) or _TABLE_RULE.fullmatch(content):
                marked.hide(*trimmed(start, line))
            elif marks := _QUOTE_MARKS.match(line):
                marked.hide(start, start + marks.end())
            if block_id := _BLOCK_ID.search(line):
                marked.hide(start + block_id.start(), start + block_id.end())
            if line.endswith("\\") and not line.endswith("\\\\"):
                marked.hide(start + len(line) - 1, start + len(line))
        after_blank = not content
    marked.mask()


def _blocks(marked: MarkedText) -> list[Block]:
    blocks: list[Block] = []
    done, in_list = 0, False
    previous: list[tuple[int, str]] = []

    def close(end: int, resume: int) -> None:
        nonlocal done
        blocks.extend(blocks_between(marked.masked, done, end))
        done = resume
        previous.clear()

    for start, line in marked.lines():
        content, end = line.strip(), start + len(line)
        if not content:
            previous.clear()
            in_list = False
        elif len(previous) == 1 and _UNDERLINE.fullmatch(content) and not is_prose(previous[0][1].strip()):
            title = trimmed(*previous[0])
            close(title[0], end)
            blocks.append(Block(*title, heading=True))
            marked.hide(start, end)
        elif is_scene_break(content):
            close(start, end)
            blocks.append(Block(*trimmed(start, line)))
        elif marks := _HEADING.match(line):
            close(start, end)
            tail = _HEADING_TAIL.search(line, max(marks.end() + 1, len(line) - LONGEST_HEADING))
            title_end = start + (tail.start() if tail else len(line))
            blocks.append(Block(start + marks.end(), title_end, heading=True))
            marked.hide(start, start + marks.end())
            marked.hide(title_end, end)
        elif content.startswith("|") and content.endswith("|"):
            close(start, end)
            for cell in re.finditer(r"\|((?:\\\||[^|])*)", line):
                marked.hide(start + cell.start(), start + cell.start(1))
                inside = blocks_between(marked.masked, start + cell.start(1), start + cell.end())
                blocks += (Block(block.start, block.end, ends_cell=True) for block in inside)
        else:
            if (in_list or not previous) and (bullet := _BULLET.match(line)):
                close(start, start + bullet.end())
                marked.hide(start, done)
                in_list = True
            if not in_list:
                previous.append((start, line))
    close(len(marked.text), len(marked.text))
    return blocks


def _hide_inline(marked: MarkedText, start: int, end: int) -> None:
    for match in _INLINE.finditer(marked.masked, start, end):
        kind = match.lastgroup
        if kind in ("label", "page", "initial", "highlight", "stressed", "stressed_start"):
            marked.hide(match.start(), match.start(kind))
            marked.hide(match.end(kind), match.end())
            _hide_inline(marked, *match.span(kind))
        elif kind == "embed":
            marked.hide(*match.span(), reason=None if _MEDIA.search(match[kind]) else f"the embedded {match[0]}")
        elif kind == "entity":
            if (character := html.unescape(match[0])) != match[0]:
                marked.hide(*match.span(), character)
        else:
            reads = {"escaped": match["escaped"], "dash": "—", "line_break": " "}.get(kind or "", "")
            marked.hide(*match.span(), reads, _REASONS.get(kind or ""))
