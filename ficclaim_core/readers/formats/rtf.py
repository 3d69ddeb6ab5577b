"""Rich Text, read as if every tracked change were accepted. The RTF libraries read deleted and hidden text too."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from ficclaim_core.readers import draft, limits
from ficclaim_core.readers.archive import damaged
from ficclaim_core.readers.draft import Draft, DraftWriter

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2})+)|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "emspace": " ", "enspace": " "},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "qmspace": " "},
    **{"~": "\xa0", "-": "\xad", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_PARAGRAPH_ENDS = frozenset(("par", "cell", "nestcell", "row", "sect", "page", "\n", "\r"))
_NOTHING = "nothing"
_DESTINATIONS = {
    **dict.fromkeys(
        "fonttbl colortbl stylesheet info pict objdata fldinst listtext pntext listtable listoverridetable revtbl "
        "nonshppict shprslt nonesttables sp xe tc".split(),
        _NOTHING,
    ),
    **dict.fromkeys("header headerl headerr headerf footer footerl footerr footerf".split(), draft.RUNNING_HEADS),
    "footnote": draft.FOOTNOTES,
    "annotation": draft.COMMENTS,
}
_CODE_PAGES = {0: 1252, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 186: 1257, 204: 1251, 238: 1250}
_STYLE = re.compile(rb"\\s(\d{1,9})[\\ ][^{};]{0,1000}?\b(?i:(heading(?: \d)?|title)|(?:toc|contents) \d);")


@dataclass
class _RtfGroup:
    """What holds until the closing brace."""

    destination: str | None = None
    deleted: bool = False
    hidden: bool = False
    italic: bool = False
    style: int = 0
    outlined: bool = False
    fallback_length: int = 1
    font: int = -1


def read_rtf(data: bytes, name: str) -> Draft:
    return _RtfReader(data, name).read()


class _RtfReader:
    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        self._writer = DraftWriter(name)
        self._groups = [_RtfGroup()]
        self._is_heading_style = {int(match[1]): bool(match[2]) for match in _STYLE.finditer(data, 0, 500_000)}
        self._encoding = "cp1252"
        self._font_encodings: dict[int, str] = {}
        self._omitted: dict[str, list[str]] = defaultdict(list)
        self._to_skip = 0
        self._high_surrogate = 0
        self._optional = False
        self._role = (False, False)

    def read(self) -> Draft:
        position = 0
        while token := _TOKEN.search(self._data, position):
            position = token.end()
            if token["brace"] == b"{":
                self._open_group()
            elif token["brace"]:
                self._groups.pop()
                self._to_skip = 0
                if len(self._groups) == 1:
                    return self._finish()
            elif token["word"] == b"bin":
                position += max(0, int(token["number"] or 0))
            elif word := token["word"] or token["symbol"]:
                self._control(word.decode("latin-1"), int(token["number"] or 1))
            elif self._groups[-1].destination != _NOTHING and len(self._groups) > 1:
                self._bytes(token["text"] or bytes.fromhex(token["hex"].replace(b"\\'", b"").decode()))
        raise damaged(self._writer.name, "it ends too early")

    def _finish(self) -> Draft:
        self._end_paragraph()
        for reason, pieces in self._omitted.items():
            self._writer.omit(reason, "".join(pieces))
        return self._writer.finish()

    def _open_group(self) -> None:
        if len(self._groups) > limits.DEEPEST_NESTING:
            raise limits.too_deep(self._writer.name)
        self._groups.append(replace(self._groups[-1]))
        self._to_skip = 0

    def _control(self, word: str, number: int) -> None:
        group, optional = self._groups[-1], self._optional
        self._optional = word == "*"
        if word in _DESTINATIONS or (optional and word != "shpinst"):
            if group.destination != _NOTHING:
                group.destination = _DESTINATIONS.get(word, _NOTHING)
                self._emit(" ")
        elif word == "u":
            self._unicode(number % 0x10000)
            self._to_skip = group.fallback_length
        elif word in _CHARACTERS and self._to_skip:
            self._to_skip -= 1
        elif word in _CHARACTERS:
            self._emit(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS and self._reason():
            self._emit(" ")
        elif word in _PARAGRAPH_ENDS:
            start = self._writer.length - (not self._writer.is_between_paragraphs)
            self._end_paragraph()
            if word in ("cell", "nestcell"):
                self._writer.end_cell(start)
        else:
            self._set(group, word, number)

    def _set(self, group: _RtfGroup, word: str, number: int) -> None:
        match word:
            case "deleted" | "mvf":
                group.deleted = bool(number)
            case "v":
                group.hidden = bool(number)
            case "i":
                group.italic = bool(number)
            case "plain":
                group.deleted = group.hidden = group.italic = False
            case "pard":
                group.style, group.outlined = 0, False
            case "s":
                group.style = number
            case "outlinelevel":
                group.outlined = number < 9
            case "uc":
                group.fallback_length = max(0, number)
            case "f":
                group.font = number
            case "fcharset" if number in _CODE_PAGES:
                self._font_encodings[group.font] = f"cp{_CODE_PAGES[number]}"
            case "ansicpg":
                self._encoding = "mac_roman" if number == 10000 else f"cp{number}"
            case "mac":
                self._encoding = "mac_roman"

    def _bytes(self, data: bytes) -> None:
        data, self._to_skip = data[self._to_skip :], max(0, self._to_skip - len(data))
        try:
            self._emit(data.decode(self._font_encodings.get(self._groups[-1].font, self._encoding), "replace"))
        except LookupError:
            self._emit(data.decode("cp1252", "replace"))

    def _unicode(self, unit: int) -> None:
        high, self._high_surrogate = self._high_surrogate, 0
        if 0xD800 <= unit < 0xDC00:
            self._high_surrogate = unit
        elif 0xDC00 <= unit < 0xE000:
            self._emit(chr(0x10000 + (high - 0xD800) * 0x400 + unit - 0xDC00) if high else "\ufffd")
        else:
            self._emit(chr(unit))

    def _reason(self) -> str | None:
        """Why the text at this point is not part of the story."""
        group = self._groups[-1]
        return group.destination or (draft.DELETIONS if group.deleted else draft.HIDDEN if group.hidden else None)

    def _emit(self, text: str) -> None:
        reason, group = self._reason(), self._groups[-1]
        if reason is None:
            self._writer.add(text, group.italic)
            is_heading = self._is_heading_style.get(group.style)
            self._role = (group.outlined or is_heading is True, is_heading is False)
        elif reason != _NOTHING:
            self._omitted[reason].append(text)

    def _end_paragraph(self) -> None:
        heading, contents = self._role
        self._writer.end_paragraph(heading=heading, left_out=draft.CONTENTS if contents else None)
