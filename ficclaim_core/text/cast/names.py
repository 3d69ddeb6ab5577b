"""Where the proper names stand. A capital proves little at the start of a sentence, so the whole story is heard."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ficclaim_core.text.cast.vocabulary import (
    GIVEN_NAMES,
    KIND_OF_NOUN,
    NOT_NAMES,
    PARTICLES,
    PEOPLE,
    PEOPLES,
    TITLES,
)
from ficclaim_core.text.lexicon import KIN, MONTHS, SPEECH_VERBS, WEEKDAYS, words
from ficclaim_core.text.speech import QUOTATION_MARKS
from ficclaim_core.text.tagging import Token, is_common_word

_CALENDAR = frozenset((*MONTHS, *WEEKDAYS, *(f"{day}s" for day in WEEKDAYS)))
_BEFORE_DATE = words("in of last next since until till early late mid this that every through during by on one was")
_CLOSED_TAGS = words("DT IN TO CC PRP PRP$ WP WDT WRB EX CD PDT")
_AFTER_A_NAME = words("VBD VBZ VBN POS MD")
_BARE_NOUNS = words(
    "today tonight tomorrow yesterday morning evening someone somebody everyone everybody nobody anyone anybody "
    "something nothing everything none meantime"
)
_SHORTENED = words("gen lt sgt maj cmdr cpl det insp fr mt sen gov")
_FIRM_ENDINGS = words("company co sons son daughters partners associates")
_CRY = re.compile(r"(.)\1\1|^(.{1,3})(?:-\2)", re.IGNORECASE)
_WORD_ENDING = re.compile(r"(?:ing|ed|ly|ness|tions?|ments?|ous|ful|less|able|est)$")


class Name(NamedTuple):
    titles: tuple[str, ...]
    """In lower case, without full stops."""
    words: tuple[str, ...]
    """A particle is one word with what it leads: `van der Berg`."""


class NameSpan(NamedTuple):
    sentence: int
    first: int
    last: int
    form: str


@lru_cache(maxsize=50_000)
def parse_name(form: str) -> Name:
    """The titles and the other words of a name such as "Dr. Owen van Dyke"."""
    parts = form.split()
    count = next((n for n, part in enumerate(parts[:-1]) if _bare(part) not in TITLES), len(parts) - 1)
    joined: list[str] = []
    for previous, part in zip(["", *parts[count:]], parts[count:], strict=False):
        leads = previous in PARTICLES or previous in ("Van", "Von", "De", "Du", "St.", "St")
        joined.append(f"{joined.pop()} {part}" if leads else part)
    return Name(tuple(map(_bare, parts[:count])), tuple(joined))


def find_names(sentences: Sequence[Sequence[Token]]) -> list[NameSpan]:
    """Every name of a story, in reading order."""
    runs = [(index, *run) for index, tokens in enumerate(sentences) for run in _capitalised_runs(tokens)]
    usage = _Usage(sentences, runs)
    names = []
    for index, first, last in runs:
        tokens = sentences[index]
        if _opens(tokens, first) and not usage.is_name_at_start(tokens, first, last):
            first += 1
        while first < last and not (tokens[first].text[0].isupper() or tokens[first].text in PARTICLES):
            first += 1
        if first < last and usage.is_name(tokens, first, last):
            names.append(NameSpan(index, first, last, _form(tokens[first:last])))
    return names


class _Usage:
    """How the story uses each word where capitals mean something."""

    def __init__(self, sentences: Sequence[Sequence[Token]], runs: list[tuple[int, int, int]]) -> None:
        self.lower = Counter(token.text for tokens in sentences for token in tokens if token.text.islower())
        self.forms: Counter[str] = Counter()
        self.words: Counter[str] = Counter()
        self.acting: Counter[str] = Counter()
        self.speaking: set[str] = set()
        for index, first, last in runs:
            tokens = sentences[index]
            opens = _opens(tokens, first)
            self.words.update(token.text for token in tokens[first + opens : last])
            if not opens:
                self.forms[_form(tokens[first:last])] += 1
            if last - first == 1 and not _is_date(tokens, first):
                self.acting[tokens[first].text] += _acts(tokens, last)
                beside = tokens[max(0, first - 1) : last + 1]
                if any(token.lemma in SPEECH_VERBS and token.tag in _AFTER_A_NAME for token in beside):
                    self.speaking.add(tokens[first].text)

    def is_name_at_start(self, tokens: Sequence[Token], first: int, last: int) -> bool:
        token = tokens[first]
        word, lower = token.text, _bare(token.text)
        # A noun that the story never writes in lower case, and that acts or leads a surname, as in "Stack said".
        is_noun = token.tag in ("NN", "NNP") and not self.lower[lower] and lower not in _BARE_NOUNS | NOT_NAMES
        if is_noun and (
            word in self.speaking or (last - first > 1 and _bare(tokens[first + 1].text) not in GIVEN_NAMES)
        ):
            return True
        if last - first > 1:
            is_known = lower in TITLES or lower in GIVEN_NAMES or _form(tokens[first:last]) in self.forms
            leads = (
                lower in ("st", "lake", "mount", "fort", "port", "new")
                or lower in PARTICLES
                or tokens[first + 1].text == "."
            )
            # "Will Tom come?" names only Tom.
            asks = token.tag == "MD" and tokens[-1].text in '?"' and _form(tokens[first:last]) not in self.forms
            if is_known or leads:
                return not asks
            return self.forms[word] > self.lower[lower] or not (_is_english(lower) or lower in NOT_NAMES)
        if not _is_english(lower):
            is_coined = self.lower[lower] or _CRY.search(word) or len(word) < 3 or _WORD_ENDING.search(word)
            return bool(self.words[word] or lower in GIVEN_NAMES or self.acting[word] > 1 or not is_coined)
        if token.tag in _CLOSED_TAGS:
            return False
        if self.words[word] > self.lower[lower] and token.tag != "MD":
            return True
        is_known = bool(self.forms[word]) or (lower in GIVEN_NAMES and self.acting[word] >= self.lower[lower])
        stands_alone = last == len(tokens) or tokens[last].text in (",", ".", "!", "?", "and")
        is_likely = self.forms[word] * 3 > self.lower[lower] or lower in GIVEN_NAMES or lower in KIN
        return is_known and is_likely and (_acts(tokens, last) or stands_alone)

    def is_name(self, tokens: Sequence[Token], first: int, last: int) -> bool:
        lowers = [_bare(token.text) for token in tokens[first:last]]
        if len(lowers) > 1:
            is_blank = (word in NOT_NAMES or word in _CALENDAR or word in ("good", "eve", "day") for word in lowers)
            return not all(is_blank) and (
                lowers[-1] not in TITLES
                or lowers[-2] in GIVEN_NAMES
                or lowers[0] not in TITLES
                or lowers[0] in ("mr", "mrs", "ms", "miss", "dr")
            )
        word, lower = tokens[first].text, lowers[0]
        is_determined = first > 0 and tokens[first - 1].tag in ("DT", "PRP$", "POS")
        if lower in _CALENDAR:
            is_person = word in self.speaking or self.acting[word] > 2
            return lower in GIVEN_NAMES and is_person and not is_determined and not _is_date(tokens, first)
        if lower in KIN or lower in ("nana", "ma", "pa"):
            return not is_determined
        if (lower in TITLES or lower in PEOPLE) and lower not in GIVEN_NAMES:
            return not is_determined and self.acting[word] > 2 and self.forms[word] > self.lower[lower]
        is_people = lower in PEOPLES or lower.removesuffix("s") in PEOPLES
        is_adjective = tokens[first].tag == "JJ" and lower.endswith(("an", "ish", "ese", "ic"))
        if is_people or is_adjective:
            return word in self.speaking and self.acting[word] > 1 and not is_determined
        # Speech without quotation marks has capitals too, as in "She said, Yes".
        is_mostly_plain = self.lower[lower] > (0 if first and tokens[first - 1].text == "," else 3) * self.words[word]
        if is_mostly_plain and lower not in GIVEN_NAMES and word not in self.speaking and not is_determined:
            return False
        return len(word) > 1 and lower not in NOT_NAMES


def _capitalised_runs(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    last = 0
    for first, token in enumerate(tokens):
        if first >= last and _is_capitalised(token):
            last = first + 1
            while step := _continuation(tokens, last):
                last += step
            has_particle = first > 0 and tokens[first - 1].text in ("de", "van", "von", "du")
            # "The van Tom drove".
            is_noun = first > 1 and tokens[first - 2].tag in ("DT", "JJ", "PRP$", "POS")
            yield first - (has_particle and not is_noun), last


def _continuation(tokens: Sequence[Token], place: int) -> int:
    """How many tokens from `place` on carry the name further."""
    previous, ahead = tokens[place - 1], tokens[place : place + 3]
    lower = _bare(previous.text)
    for count, token in enumerate(ahead):
        if _is_capitalised(token):
            link = " ".join(token.text for token in ahead[:count])
            following = _bare(token.text)
            if not link:
                # "On Monday Tom left", and "he gave Mara Mr. Finch's hat".
                is_new = following in ("mr", "mrs", "ms", "dr") or following in WEEKDAYS
                return int(
                    not is_new
                    and lower not in WEEKDAYS
                    and (lower in GIVEN_NAMES or lower not in _CALENDAR or following in KIND_OF_NOUN)
                )
            joins = (
                link == "&"
                or (link == "." and (len(lower) == 1 or lower in _SHORTENED))
                or (link == "and" and following in _FIRM_ENDINGS)
                or (
                    link in ("of", "of the")
                    and (lower in KIND_OF_NOUN or lower in TITLES)
                    and not _opens(tokens, place - 1)
                )
                or (link in ("'s", "’s") and following in KIND_OF_NOUN)
                or all(word in PARTICLES and word not in ("do", "ten") for word in link.split())
            )
            return count + 1 if joins else 0
    return 0


def _is_capitalised(token: Token) -> bool:
    text = token.text
    if not text[0].isupper():
        return text[:2] in ("d'", "al", "el") and not text.islower()
    if text.isupper() and len(text) > 1:
        return (_bare(text) in TITLES and len(text) < 4) or (
            len(text) < 6 and text.isalpha() and not _is_english(text.lower()) and bool(text.strip("IVXL"))
        )
    if "-" in text and text.rpartition("-")[2].islower() and _is_english(text.rpartition("-")[2]):
        return _bare(text) in TITLES or text.lower() in KIN
    return token.tag not in _CLOSED_TAGS or text.lower() in GIVEN_NAMES or (len(text) == 1 and text not in "AI")


def _opens(tokens: Sequence[Token], place: int) -> bool:
    """Whether grammar alone would give this word a capital."""
    if place == 0:
        return True
    before = tokens[place - 1]
    if place > 1 and before.text in QUOTATION_MARKS and tokens[place - 2].tag in ("DT", "IN", "TO"):
        return False
    return not before.text[0].isalnum() and before.text not in (",", ";", "&", "'s", "’s")


def _acts(tokens: Sequence[Token], place: int) -> bool:
    following = next((token for token in tokens[place : place + 2] if token.tag != "RB"), None)
    return following is not None and following.tag in _AFTER_A_NAME


def _is_date(tokens: Sequence[Token], place: int) -> bool:
    if tokens[place].text.lower() not in _CALENDAR:
        return False
    neighbours = tokens[max(0, place - 1) : place + 2]
    return any(token.text[0].isdigit() for token in neighbours) or neighbours[0].text.lower() in _BEFORE_DATE


@lru_cache(maxsize=50_000)
def _is_english(lower: str) -> bool:
    return all(is_common_word(part) or is_common_word(part.removesuffix("s")) for part in lower.split("-"))


def _bare(word: str) -> str:
    return word.lower().rstrip(".")


def _form(tokens: Sequence[Token]) -> str:
    spaced = (" " * (before.end < token.start) + token.text for before, token in pairwise(tokens))
    return tokens[0].text + "".join(spaced)
