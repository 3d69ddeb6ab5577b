"""The one sentence splitter. Its spans are ordered and disjoint, and lose no character but white space."""

import re
from collections.abc import Iterator
from itertools import pairwise

Bounds = tuple[int, int]

# A longer sentence is cut at its clauses, so that a quote stays readable and fits every model's window.
LONGEST_SENTENCE = 500

LINE_END = r"(?:\r\n|\r(?!\n)|[\n\x0b\x0c\x85\u2028])"
_LINE_BREAK = re.compile(LINE_END)
_BLANK_LINE = re.compile(rf"{LINE_END}[ \t\xa0]*{LINE_END}|\u2029")
_CLOSED = re.compile(r"[.!?…—:][\"'”’)*_]*$")
_OPENS_SENTENCE = re.compile(r"[\"'“‘(*_]*[A-Z0-9]")
_TITLE_AT_END = re.compile(r"\b(?:Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|St|Prof|Capt|Col|Gen|Lt|Sgt|Rev|Mt|M)\.$")
_SPEECH_VERBS = (
    "said|says|asked|asks|cried|cries|shouted|shouts|called|calls|whispered|whispers|replied|replies|answered|"
    "exclaimed|demanded|yelled|yells|screamed|screams|muttered|murmured|inquired|enquired|snapped|roared|gasped"
)
_SPEAKER = r"(?:I|(?:(?:Mr|Mrs|Ms|Dr)\. )?[A-Z][\w’'-]+(?: [A-Z][\w’'-]+)?)"
_SPEECH_TAG = re.compile(rf"(?!(?:He|She|They|We|It|Nobody|Then)\b){_SPEAKER} (?:{_SPEECH_VERBS})\b")
_OPEN_SPEECH = re.compile(r"[?!…—][\"'”’]+$")
# The trained splitter takes these for initials and abbreviations.
_MISSED_END = re.compile(
    r"(?<![A-Z]\. )\b(?:I|[a-z]{2,}|\d+)[.!?]+[\"'”’]*"
    r"(?=\s+[\"'“‘]?(?:I|He|She|It|We|They|You|The|But|And|My|His|Her)\b)"
)
_CLAUSE_ENDS = (re.compile(r"[;:.!?]\s"), re.compile(r"[,—]\s?"), re.compile(r"\s"))
_WRAPPED_LINE_WIDTH = 130
_LONGEST_HEADLINE = 50


def split_sentences(text: str) -> list[Bounds]:
    """The `(start, end)` of every sentence of `text`."""
    return [bounds for paragraph in split_paragraphs(text) for bounds in sentences_of_paragraph(text, *paragraph)]


def sentence_texts(text: str) -> list[str]:
    """The sentences of `text`, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


def split_paragraphs(text: str) -> list[Bounds]:
    """Paragraphs, whether blank lines part them or each is one long line. Hard wraps part nothing."""
    blocks = _pieces(text, [0, *(match.end() for match in _BLANK_LINE.finditer(text)), len(text)])
    return [paragraph for block in blocks for paragraph in _paragraphs_of_block(text, *block)]


def sentences_of_paragraph(text: str, start: int, end: int) -> list[Bounds]:
    import nupunkt

    paragraph = re.sub(r"\s", " ", text[start:end])
    proposed = {stop for _, stop in nupunkt.sent_spans(paragraph)}
    proposed |= {match.end() for match in _MISSED_END.finditer(paragraph)}
    cuts = [start + cut for cut in sorted(proposed) if 0 < cut < len(paragraph) and _ends_sentence(paragraph, cut)]
    return [part for bounds in _pieces(text, [start, *cuts, end]) for part in _within_limit(text, *bounds)]


def _pieces(text: str, cuts: list[int]) -> Iterator[Bounds]:
    """The stretches between `cuts`, without the white space around them."""
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if stripped := piece.strip():
            start += len(piece) - len(piece.lstrip())
            yield start, start + len(stripped)


def _paragraphs_of_block(text: str, start: int, end: int) -> Iterator[Bounds]:
    lines = list(_pieces(text, [start, *(match.end() for match in _LINE_BREAK.finditer(text, start, end)), end]))
    width = max(stop - begin for begin, stop in lines)
    cuts = [start]
    for (begin, stop), (following, following_stop) in pairwise(lines):
        line = text[begin:stop]
        if not _OPENS_SENTENCE.match(text, following) or _TITLE_AT_END.search(line):
            continue
        next_word = text[following:following_stop].split(maxsplit=1)[0]
        ended_early = width > _WRAPPED_LINE_WIDTH or len(line) + len(next_word) < width * 0.85
        if (_CLOSED.search(line[-8:]) and ended_early) or (begin == cuts[-1] and _is_headline(line)):
            cuts.append(following)
    return _pieces(text, [*cuts, end])


def _is_headline(line: str) -> bool:
    """A dateline or a title: short, unfinished, and capitalised but for its small words."""
    words = re.findall(r"[^\W_]+", line) if len(line) <= _LONGEST_HEADLINE else []
    if not words or line.endswith((",", ";")) or words[-1].islower():
        return False
    return all(not word[0].islower() or word in ("a", "an", "and", "at", "in", "of", "on", "the") for word in words)


def _ends_sentence(paragraph: str, cut: int) -> bool:
    before, after = paragraph[max(0, cut - 40) : cut].rstrip(), " ".join(paragraph[cut : cut + 80].split())
    if not after or _TITLE_AT_END.search(before):
        return False
    if after[0].islower():
        return bool(re.search(r"[a-z]{4}\.$", before))
    if after[0] in ".!?,;:”)":
        return False
    return not (_OPEN_SPEECH.search(before) and _SPEECH_TAG.match(after))


def _within_limit(text: str, start: int, end: int) -> Iterator[Bounds]:
    cuts = [start]
    while end - cuts[-1] > LONGEST_SENTENCE:
        earliest, latest = cuts[-1] + LONGEST_SENTENCE // 5, min(cuts[-1] + LONGEST_SENTENCE, end - 40)
        choices = ([match.end() for match in pattern.finditer(text, earliest, latest)] for pattern in _CLAUSE_ENDS)
        cuts.append(next((ends[-1] for ends in choices if ends), latest))
    return _pieces(text, [*cuts, end])
