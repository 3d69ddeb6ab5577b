"""Finds the clauses that a sentence asserts, by a shallow grammar that would rather miss one than guess."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ficclaim_core.text.lexicon import SPEECH_VERBS, words
from ficclaim_core.text.tagging import FINITE, Token
from ficclaim_dataset.negators.words import SUBORDINATORS, verb_lemma

AUXILIARIES = words("am is are was were has have had do does did")
_QUOTES = frozenset("\"“”'‘’")
_BREAKS = frozenset(',;:—–-…().!?[]"“”')
_FILLERS = words("know mean see think suppose guess believe swear say hope bet wonder seem thank beg pray")
_TIME_CLAUSES = ("every time", "each time", "by the time", "the moment", "the second", "the more", "the last time")
_SAME_IN_THE_PAST = words("let put set shut cut hit cast spread burst thrust")
_INDEFINITES = words("nobody nothing someone somebody something everyone everybody everything")
_ONE_LETTER = (
    ("P", words("i he she we they")),
    ("Y", words("you it") | _INDEFINITES),
    ("O", words("me him us them")),
    ("T", words("this that these those")),
    ("E", words("there")),
    ("R", words("so yet now then yesterday today tonight tomorrow well oh yes yeah please")),
    ("S", words("her")),
)
_LETTER_OF_TAG = {"DT": "D", "PRP$": "S", "POS": "G", "CD": "J", "IN": "I", "TO": "I", "CC": "C", "UH": "R"}

# A clause is matched as one letter a word: Determiner, poSsessive, Genitive, adJective, Noun, pReposition as I,
# adveRb, Conjunction, participle as B, and the pronouns above.
_PHRASE = r"(?:[DST](?:R?[JB])*|J*)N+(?:G[JB]*N+)*"
_SUBJECT = rf"[PYET]|{_PHRASE}(?:I(?:{_PHRASE}|[OY])){{0,2}}(?:C(?:{_PHRASE}|P))?"
_OPENING = rf"[CR]*(?:I+{_PHRASE}(?:I{_PHRASE})?R*(?=[PYED])|{_PHRASE}R?(?=P))?"
_BEFORE_VERB = re.compile(rf"{_OPENING}(?P<subject>{_SUBJECT})R*")
_LONGEST_OPENING = 16


@dataclass(frozen=True)
class Clause:
    """Positions among a sentence's tokens. Adverbs stand between `subject` and `verb`."""

    subject: range
    verb: int
    tense: str
    """VBD, VBZ, VBP or MD."""
    end: int


def asserted_clauses(tokens: Sequence[Token]) -> Iterator[Clause]:
    """Main clauses in order. Questions, conditions, relative clauses and speech tags assert nothing of their own."""
    segments = split_segments(tokens)
    subordinate = after_clause = False
    for number, segment in enumerate(segments):
        opening = [token for token in tokens[segment.start : segment.stop] if token.tag not in ("CC", "RB")]
        first = opening[0].lemma if opening else ""
        conjoined = tokens[segment.start].tag == "CC"
        subordinate = (
            first in SUBORDINATORS
            or (first in ("after", "before") and any(token.tag == "PRP" for token in opening[1:2]))
            or (first == "that" and not any(is_finite(token) for token in opening[1:2]))
            or " ".join(token.lemma for token in opening[:4]).startswith(_TIME_CLAUSES)
            or (subordinate and conjoined)
        )
        if subordinate:
            continue
        clause = _clause_in(tokens, segment) or _around_aside(tokens, segments[number : number + 3])
        if clause and not is_asked(tokens, clause.verb) and not _is_tag(tokens, clause):
            # After a clause, "his eyes fixed on her" describes; it has no finite verb.
            ambiguous = verb_lemma(tokens[clause.verb].text, "VBN") and tokens[clause.subject[0]].tag != "PRP"
            if not (after_clause and ambiguous and not conjoined):
                yield clause
        after_clause = after_clause or any(is_finite(token) or token.text in _QUOTES for token in opening)
        after_clause = after_clause or clause is not None


def split_segments(tokens: Sequence[Token]) -> list[range]:
    """The runs of words between punctuation."""
    segments, start = [], None
    for position, token in enumerate(tokens):
        if token.text in _BREAKS or not (token.text[0].isalnum() or token.text[-1].isalnum()):
            if start is not None and (token.text in _BREAKS or position + 1 == len(tokens)):
                segments.append(range(start, position))
                start = None
        elif start is None:
            start = position
    return segments if start is None else [*segments, range(start, len(tokens))]


def is_finite(token: Token) -> bool:
    return token.tag in FINITE or token.text.lower() in AUXILIARIES


def is_asked(tokens: Sequence[Token], position: int) -> bool:
    closing = "".join(token.text for token in tokens[position:] if token.text in '.!?;"”')
    return "?" in re.split('[;"”]', closing)[0]


def _letter(token: Token) -> str:
    word = token.text.lower()
    if word in SUBORDINATORS or word in ("nor", "neither"):
        return "?"
    for letter, members in _ONE_LETTER:
        if word in members:
            return letter
    if word in AUXILIARIES:
        return "V"
    if token.tag in ("VBN", "VBG"):
        return "B"
    return _LETTER_OF_TAG.get(token.tag) or {"NN": "N", "JJ": "J", "RB": "R"}.get(token.tag[:2], "?")


def _clause_in(tokens: Sequence[Token], segment: range) -> Clause | None:
    letters = "".join(_letter(tokens[position]) for position in segment[:_LONGEST_OPENING])
    for length in range(1, len(letters)):
        verb = segment.start + length
        if not (match := _BEFORE_VERB.fullmatch(letters, 0, length)):
            continue
        subject = range(segment.start + match.start("subject"), segment.start + match.end("subject"))
        if tense := _tense(tokens, subject, verb, segment.stop):
            return Clause(subject, verb, tense, segment.stop)
    return None


def _around_aside(tokens: Sequence[Token], segments: list[range]) -> Clause | None:
    """A clause whose subject and verb are parted, as in "Tom, the baker, was late"."""
    if len(segments) < 3 or any(tokens[segment.stop].text != "," for segment in segments[:2]):
        return None
    subject, _, rest = segments
    letters = "".join(_letter(tokens[position]) for position in subject)
    if len(letters) > _LONGEST_OPENING or not re.fullmatch(rf"C?{_PHRASE}", letters):
        return None
    verb, aside = tokens[rest.start], tokens[subject.stop + 1]
    named = verb.tag == "VBN" and aside.tag == "NNP" and verb_lemma(verb.text, "VBD")
    if not (verb.tag == "VBD" or named) or aside.text in _QUOTES:
        return None
    return Clause(range(subject.start, rest.start), rest.start, "VBD", rest.stop)


def _tense(tokens: Sequence[Token], subject: range, position: int, end: int) -> str | None:
    """The tense of the word at `position`, if it can be the finite verb of `subject`."""
    token, head = tokens[position], tokens[subject[-1]]
    word, following = token.text.lower(), tokens[position + 1 : end]
    if token.tag == "MD":
        return "MD"
    if word in AUXILIARIES or (token.lemma in ("be", "have") and word[0] in "'’"):
        return "VBD" if word in ("was", "were", "had", "did") else "VBZ" if word.endswith("s") else "VBP"
    pronoun = len(subject) == 1 and _letter(head) in "PY"
    if token.text[0].isupper() or (not pronoun and following and is_finite(following[0])):
        return None
    plural = head.lemma in ("i", "you", "we", "they") or (head.tag == "NNS" and token.tag == "VBP")
    if plural and verb_lemma(word, "VBP") and (token.tag != "VBD" or not verb_lemma(word, "VBD")):
        return "VBD" if verb_lemma(word, "VBD") == word else "VBP"
    if word in _SAME_IN_THE_PAST and head.tag in ("NN", "NNP") and following:
        return "VBD" if following[0].tag in ("DT", "PRP$", "PRP") or following[0].lemma == "out" else None
    if verb_lemma(word, "VBD") and (pronoun or token.tag in ("VBD", "VBN")):
        return "VBD" if pronoun or not _is_reduced_relative(word, following) else None
    if verb_lemma(word, "VBZ") and not plural and (pronoun or token.tag == "VBZ"):
        return "VBZ"
    return None


def _is_reduced_relative(word: str, following: Sequence[Token]) -> bool:
    """Whether the word only describes its noun, as in "a man dressed in black came in"."""
    if not verb_lemma(word, "VBN") or word in ("said", "thought"):
        return False
    if following and following[0].lemma == "by":
        return True
    if word in ("named", "called", "dressed", "covered", "filled", "made") and following:
        return following[0].tag in ("IN", "NNP")
    for token in following:
        if token.tag in ("CC", "PRP", "WDT", "WP", "WRB") or token.lemma in SUBORDINATORS | {"that"}:
            return False
        if is_finite(token):
            return following[0].tag in ("IN", "TO", "RB")
    return False


def _is_tag(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether the clause only frames other words, as "she said" and "you know" do."""
    verb = tokens[clause.verb]
    lemma = verb_lemma(verb.text, clause.tense)
    before, after = tokens[: clause.subject.start], tokens[clause.end : clause.end + 2]
    bare = all(token.tag == "RB" for token in tokens[clause.verb + 1 : clause.end])
    if lemma in _FILLERS and bare and len(split_segments(tokens)) > 1:
        return True
    follows_speech = len(before) > 1 and before[-1].text in _QUOTES | {"*", ","} and before[-2].text in ',!?….-—"”'
    if follows_speech and (before[-1].text not in "“‘") and (bare or lemma in SPEECH_VERBS or before[-2].text == ","):
        opens_speech = before[-1].end == tokens[clause.subject.start].start
        return not opens_speech
    leads_to_speech = len(after) == 2 and after[0].text in ",:" and after[1].text in _QUOTES
    return lemma in SPEECH_VERBS and (bare or leads_to_speech)
