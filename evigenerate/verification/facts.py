"""The grammar of a claim: the facts that it joins, what it is about, and the numbers that it allows."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from evigenerate.text import stems
from ficclaim_core.text.lexicon import NEGATIVES, words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import FINITE, Token, tag_sentence

_JOINS = words("and but yet ;")
# What follows one of these may be denied, supposed or reported, and is then no fact of its own.
_OPENS_SCOPE = NEGATIVES | words('that if unless whether or either who which " “')
_OPENS_CLAUSE = words("when while as after before once since until because although though")
_REPORTS = words("say claim think believe deny dream hope wish pretend imagine fear suspect tell insist")
_OPENS_PREDICATE = (*FINITE, "VB", "VBN", "RB")
_EMPTY_SUBJECTS = words("there one")
_OPENING_YEAR = re.compile(r"^In \d{4},? ")
_NAME = re.compile(r"\b[A-ZÀ-Þ][\w'’.-]*(?: (?:(?:of|the|de|da|van|von|&) )*[A-ZÀ-Þ][\w'’.-]*)*")
_AT_LEAST = r"(?:(?:more|greater|older|longer|higher) than|at least|over|above|after|since)"
_AT_MOST = r"(?:(?:less|fewer|younger|shorter|lower) than|at most|up to|under|below|before)"


def split_facts(claim: str) -> list[str]:
    """The claim's joined clauses, each as a sentence. A clause with no subject borrows the one before."""
    tokens, facts = tag_sentence(claim), []
    first, borrowed = 0, ""
    for place, token in enumerate(tokens):
        if token.lemma in _OPENS_SCOPE or token.lemma in _REPORTS:
            break
        main = first + _main_clause(tokens[first:place])
        verb, following = _finite_verb(tokens[main:place]), _finite_verb(tokens[place + 1 :])
        if token.lemma not in _JOINS or verb is None or following is None:
            continue
        between = tokens[place + 1 : place + 1 + following]
        shares_subject = all(each.tag == "RB" for each in between)
        # Without a comma, "saw Tom and the dog ran" may join two nouns. The tagger takes some verbs for bare plurals.
        has_pause = token.text == ";" or tokens[place - 1].text == ","
        if not shares_subject and (not has_pause or between[0].tag == "NNS"):
            continue
        facts.append(borrowed + claim[tokens[first].start : token.start].rstrip(", ") + ".")
        subject = borrowed or claim[tokens[main].start : tokens[main + verb].start]
        first, borrowed = place + 1, subject if shares_subject else ""
    facts.append(borrowed + claim[tokens[first].start :] if facts else claim)
    return [fact[0].upper() + fact[1:] for fact in facts] if len(facts) > 1 else facts


def topic_stems(fact: str) -> set[str]:
    """What a sentence must mention to be about `fact`: the names of its subject and object, or else their nouns."""
    core, in_phrase = [], False
    for token in tag_sentence(fact):
        in_phrase = token.tag in ("IN", "TO") or (in_phrase and not token.tag.startswith(("VB", ",")))
        if token.tag.startswith("NN") and not in_phrase:
            core.append(token)
    names = [token for token in core if token.tag.startswith("NNP")]
    return stems(" ".join(token.text for token in names or core) or fact)


def things_in(claim: str) -> list[str]:
    """What one must know of to judge the claim: its subject, and each name that comes later."""
    claim = _OPENING_YEAR.sub("", claim)
    tokens = tag_sentence(claim)
    plain = [token for before, token in pairwise(tokens) if token.text[0].islower() and before.lemma != "the"]
    # The tagger takes some verbs for plural nouns, as in "Ann works here".
    verbs = [token for token in plain if token.tag in _OPENS_PREDICATE] or [t for t in plain if t.tag == "NNS"]
    end = verbs[0].start if verbs else len(claim)
    subject, *names = (text.strip(" ,.") for text in (claim[:end], *_NAME.findall(claim, end)))
    adjectives = {token.text for token in tokens if token.tag == "JJ"}
    names = [name for name in names if name not in adjectives]
    return names if names and subject.lower() in _EMPTY_SUBJECTS else [subject, *names]


def is_denial(claim: str) -> bool:
    return any(token.lemma in NEGATIVES for token in tag_sentence(claim))


def allows_a_number_in(fact: str, quotes: Sequence[str]) -> bool:
    """Whether `fact` gives a range, such as "over ten" or "between 70 and 80", that holds a number of the quotes."""
    story = Story.from_texts([fact, *quotes])
    numbers = [detail for detail in story.details if re.fullmatch(r"\d+(?:\.\d+)?", detail.value)]
    low, high = -math.inf, math.inf
    for number in (number for number in numbers if number.sentence == 0):
        before = fact[: number.start].lower()
        if re.search(rf"\b(?:{_AT_LEAST}|between|from) \W?$", before):
            low = float(number.value)
        elif re.search(rf"\b(?:{_AT_MOST}|between .+ and|from .+ to) \W?$", before):
            high = float(number.value)
    is_range = (low, high) != (-math.inf, math.inf)
    return is_range and any(low <= float(number.value) <= high for number in numbers if number.sentence)


def _main_clause(tokens: Sequence[Token]) -> int:
    """Where it starts: after an opening such as "When she came,". With no comma to say where, that is their end."""
    if not tokens or tokens[0].lemma not in _OPENS_CLAUSE:
        return 0
    return next((place + 1 for place, token in enumerate(tokens) if token.text == ","), len(tokens))


def _finite_verb(tokens: Sequence[Token]) -> int | None:
    return next((place for place, token in enumerate(tokens) if token.tag in FINITE), None)
