"""The one sentence splitter. Its spans are ordered and disjoint, and lose no character but white space."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ficclaim_core.text.lines import is_chapter_line, is_dateline, is_scene_break, is_title
from ficclaim_core.text.wording import Markup, Wording

Bounds = tuple[int, int]

# A longer sentence is cut at its clauses, so that a quote stays readable and fits every model's window.
# Wraps and markup do not count, so that the cuts are the same in every file format.
LONGEST_SENTENCE = 500

LINE_END = r"(?:\r\n|\r(?!\n)|[\n\x0b\x0c\x85\u2028])"
_LINE_BREAK = re.compile(LINE_END)
_BLANK_LINE = re.compile(rf"{LINE_END}[ \t\xa0]*{LINE_END}|\u2029")
_CLOSED = re.compile(r"[.!?…—:][\"'”’)*_]*$")
_OPENS_SENTENCE = re.compile(r"(?:[—–―]\s?)?(?:[\"'“‘(*_]\s?){0,4}[A-Z0-9À-ÖØ-Þ]")
_TITLE_AT_END = re.compile(r"\b(?:Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|St|Prof|Capt|Col|Gen|Lt|Sgt|Rev|Mt|M)\.$")
_SPEECH_VERBS = (
    "said|says|asked|asks|cried|cries|shouted|shouts|called|calls|whispered|whispers|replied|replies|answered|"
    "exclaimed|demanded|yelled|yells|screamed|screams|muttered|murmured|inquired|enquired|snapped|roared|gasped"
)
_SPEAKER = r"(?:I|(?:(?:Mr|Mrs|Ms|Dr)\. )?[A-Z][\w'-]+(?: [A-Z][\w'-]+)?)"
_SPEECH_TAG = re.compile(rf"(?!(?:He|She|They|We|It|Nobody|Then)\b){_SPEAKER} (?:{_SPEECH_VERBS})\b")
_OPEN_SPEECH = re.compile(r"[?!…—][\"']+$")
_DIALOGUE_DASHES = ("—", "–", "―")
_MESSAGE = re.compile(
    r"(?:\[[^\[\]]{1,25}\] )?[*_]{0,2}(?:[^\W\d][\w.']{0,20}(?: [A-Z]\w*)?[*_]{0,2}:[*_]{0,2}|<\w+>) \S"
)
_ABBREVIATIONS = (
    "vs|v|viz|cf|etc|approx|ca|dept|vol|vols|ch|pp|ft|lb|lbs|oz|st|mr|mrs|ms|dr|"
    "Jr|Sr|Esq|Co|Inc|Ltd|Bros|Ave|Rd|Blvd|Ft|Pt|Ste|Hon|Gov|Sen|Rep|Pres|Maj|Adm|Cmdr|Cdr|Cpl|Cpt|Pvt|Pfc|Lieut|"
    "Det|Insp|Supt|Fr|Mx|Mgr|Drs|Sig|Wm|Jas|Geo|Chas|Thos|Jno|Vol|Dept|Univ|Jan|Feb|Aug|Sept|Oct|Nov|Dec"
)
# The trained splitter takes many a last word, such as "book" or "Sun", for an abbreviation.
_MISSED_END = re.compile(
    rf"(?<![\w.])(?!(?:{_ABBREVIATIONS})\.)(?:[^\W\d_][a-z]+|(?<=[a-z] )I)[.!?]+[\"')]*(?= [\"'(]*[A-Z])"
    r"|(?<![A-Z]\. )\b(?:I|[a-z]{2,}|\d+)[.!?]+[\"']*(?= [\"']?(?:I|He|She|It|We|They|You|The|But|And|My|His|Her)\b)"
)
# The trained splitter's time grows with the square of a word's length.
_ENDLESS_WORD = re.compile(r"(?<!\S)\S{300,}")
_TRAILING_MARKS = re.compile(r" ?(?:[.!?,;:)\]]|[\"']+[,;:)]|…[\"']|\W{0,40}$)")
_CLAUSE_ENDS = (re.compile(r"[;:.!?](?= )"), re.compile(r"[,—][\"']?(?= )|—(?=\w)"), re.compile(r"\S(?= )"))
WRAPPED_LINE_WIDTH = 130
_LONGEST_HEADLINE = 50


def split_sentences(text: str) -> list[Bounds]:
    """The `(start, end)` of every sentence of `text`."""
    return [bounds for paragraph in split_paragraphs(text) for bounds in sentences_of_paragraph(text, *paragraph)]


def sentence_texts(text: str) -> list[str]:
    """The sentences of `text`, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in split_sentences(text)]


def split_paragraphs(text: str) -> list[Bounds]:
    """Paragraphs, whether blank lines or indents part them or each is one long line. Hard wraps part nothing."""
    blocks = _pieces(text, [0, *(match.end() for match in _BLANK_LINE.finditer(text)), len(text)])
    return [paragraph for block in blocks for paragraph in paragraphs_of_lines(text, *block)]


def sentences_of_paragraph(text: str, start: int, end: int, markup: Sequence[Markup] = ()) -> list[Bounds]:
    import nupunkt

    wording = Wording(text, start, end, markup)
    paragraph = wording.text
    words = _ENDLESS_WORD.sub(lambda match: " " * len(match[0]), paragraph)
    proposed = {begin + len(paragraph[begin:stop].rstrip()) for begin, stop in nupunkt.sent_spans(words)}
    proposed |= {match.end() for match in _MISSED_END.finditer(paragraph)}
    cuts = [cut for cut in sorted(proposed) if 0 < cut < len(paragraph) and _ends_sentence(paragraph, cut)]
    sentences = _pieces(paragraph, [0, *cuts, len(paragraph)])
    ends = [cut for bounds in sentences for cut in _ends_within_limit(paragraph, *bounds)]
    return list(_pieces(text, [start, *map(wording.place, ends[:-1]), end]))


def _pieces(text: str, cuts: list[int]) -> Iterator[Bounds]:
    """The stretches between `cuts`, without the white space around them."""
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if stripped := piece.strip():
            start += len(piece) - len(piece.lstrip())
            yield start, start + len(stripped)


def paragraphs_of_lines(text: str, start: int, end: int) -> Iterator[Bounds]:
    """The paragraphs of a run of lines, told only by how each line ends and the next begins."""
    lines = list(_pieces(text, [start, *(match.end() for match in _LINE_BREAK.finditer(text, start, end)), end]))
    width = max(stop - begin for begin, stop in lines)
    indents = [len(_LINE_BREAK.split(text[stop:begin])[-1]) for (_, stop), (begin, _) in pairwise(lines)]
    margin = min(indents, default=0)
    cuts = [start]
    # Two lines in a row that each open with a sender's name are messages, however they end.
    senders = [bool(_MESSAGE.match(text, *line)) for line in lines]
    is_chat = any(map(all, pairwise(senders)))
    messages = {begin for (begin, _), has_sender in zip(lines, senders, strict=True) if is_chat and has_sender}
    for ((begin, stop), (following, following_stop)), indent in zip(pairwise(lines), indents, strict=True):
        line, next_line = text[begin:stop], text[following:following_stop]
        if is_scene_break(line) or is_scene_break(next_line) or following in messages:
            cuts.append(following)
        elif _OPENS_SENTENCE.match(next_line) and not _TITLE_AT_END.search(line[-10:]):
            had_room = len(line) + len(next_line.split(maxsplit=1)[0]) < width * 0.85
            if _CLOSED.search(line[-8:]):
                if had_room or width > WRAPPED_LINE_WIDTH or indent > margin + 1 or _heads_chapter(next_line, width):
                    cuts.append(following)
            elif begin == cuts[-1] and (_is_headline(line, had_room) or (had_room and begin in messages)):
                cuts.append(following)
    return _pieces(text, [*cuts, end])


def _heads_chapter(line: str, width: int) -> bool:
    return len(line) < width * 0.7 and is_chapter_line(line)


def _is_headline(line: str, had_room: bool) -> bool:
    """A dateline, a title or the head of a chapter, which no blank line parts from what follows."""
    if len(line) <= _LONGEST_HEADLINE and (is_title(line) or is_dateline(line)):
        return True
    return had_room and (is_chapter_line(line) or is_dateline(line))


def _ends_sentence(paragraph: str, cut: int) -> bool:
    before, after = paragraph[max(0, cut - 40) : cut], paragraph[cut : cut + 80].strip()
    if not after or _TITLE_AT_END.search(before) or _TRAILING_MARKS.match(paragraph, cut):
        return False
    if after[0].islower():
        return bool(re.search(r"[a-z]{4}\.$", before))
    is_open = _OPEN_SPEECH.search(before) or (paragraph.startswith(_DIALOGUE_DASHES) and before.endswith(("?", "!")))
    return not (is_open and _SPEECH_TAG.match(after))


def _ends_within_limit(text: str, start: int, end: int) -> Iterator[int]:
    while end - start > LONGEST_SENTENCE:
        earliest, latest = start + LONGEST_SENTENCE // 5, min(start + LONGEST_SENTENCE, end - 40)
        choices = ([match.end() for match in pattern.finditer(text, earliest, latest)] for pattern in _CLAUSE_ENDS)
        start = next((ends[-1] for ends in choices if ends), latest)
        yield start
    yield end
