"""The default negator: one grammatical change that makes a sentence deny what it said, or no change at all."""

import re
from collections.abc import Sequence

from ficclaim_core.text.lexicon import NEGATIVES, words
from ficclaim_core.text.tagging import Token, tag_sentence
from ficclaim_dataset.negators.clauses import Clause, asserted_clauses, is_asked, is_finite, split_segments
from ficclaim_dataset.negators.words import (
    ADJECTIVE_ANTONYMS,
    FULL_FORMS,
    SUBORDINATORS,
    VERB_ANTONYMS,
    cased_like,
    inflect,
    verb_lemma,
)

Change = tuple[int, int, str]

_OPPOSITE_SUBJECTS = {"nobody": "somebody", "no one": "someone", "nothing": "something", "something": "nothing"}
_OPPOSITE_SUBJECTS |= {"someone": "no one", "somebody": "nobody", "everyone": "no one", "everybody": "nobody"}
_OPPOSITE_SUBJECTS |= {"everything": "nothing"}
_OPPOSITE_ADVERBS = dict.fromkeys(("always", "often", "sometimes", "usually"), "never") | {"still": "no longer"}
_OPPOSITE_ADVERBS |= {"no longer": "still", "seldom": "often", "rarely": "often", "never": ""}
_SOME = {"anything": "something", "anyone": "someone", "anybody": "somebody", "anywhere": "somewhere"}
_ANY = {some: any_ for any_, some in _SOME.items()}
# With these, adding "not" denies something else than the sentence said, or nothing.
_HEDGES = words("just only almost nearly even maybe perhaps merely simply rather pretty somewhat kinda once ever")
_RESISTS_NOT = _HEDGES | NEGATIVES | words("already better far sworn swear") | _OPPOSITE_ADVERBS.keys()
_QUANTIFIERS = words("all some many few most both each every several any no none neither one another only")
_NEEDS_A_NEGATIVE = words("any ever yet either anymore even until till much quite exactly help bother mind nor long")
_OUTSIDE_NOT = words("probably certainly definitely also then now suddenly finally clearly obviously apparently soon")
_IMPERATIVES = words("go come look listen take give tell get put wait stay keep bring leave sit follow open try stop")
_PLACES = words("here there back away home down up out alone ahead inside outside right late early enough close")
_ENDS_PREDICATE = SUBORDINATORS - {"until", "till"} | words("but that i he she we they")
_DO = {"VBD": "did", "VBZ": "does", "VBP": "do"}
_SHORT_NEGATIVES = {"can": "can't", "will": "won't", "am": "am not", "shall": "shall not"}


def negate(sentence: str) -> str | None:
    """The negation of `sentence`, or None if it has none that the rules are sure of.

    >>> negate("She opened her eyes and didn't speak."), negate("Who is there?")
    ("She closed her eyes and didn't speak.", None)
    """
    tokens = tag_sentence(sentence)
    changes = _imperative(sentence, tokens)
    for clause in asserted_clauses(tokens):
        changes = changes or _Negation(sentence, tokens, clause).changes()
    for start, end, text in sorted(changes, reverse=True):
        sentence = sentence[:start] + text + sentence[end:]
    return sentence if changes else None


def _swap(token: Token, text: str) -> Change:
    return token.start, token.end, cased_like(token.text, text)


def _apostrophe(sentence: str) -> str:
    return "’" if re.search("[’“”]", sentence) else "'"


def _imperative(sentence: str, tokens: Sequence[Token]) -> list[Change]:
    segments = split_segments(tokens)
    if not segments or len(segments[0]) < 2 or is_asked(tokens, 0) or not tokens[segments[0].start].text.istitle():
        return []
    first, second, *rest = tokens[segments[0].start : segments[0].stop]
    later = {token.lemma for token in rest} | {second.lemma}
    if first.text == "Do" and second.lemma == "not" and rest and verb_lemma(rest[0].text, "VB"):
        unfit = later & (_NEEDS_A_NEGATIVE | _SOME.keys() | {"worry"})
        return [] if unfit else [(first.start, rest[0].end, cased_like("Do", rest[0].text))]
    if later & (NEGATIVES | _HEDGES | {"on", "and"}) or is_finite(second):
        return []
    if first.text == "Let" and second.text[1:] == "s" and rest:
        return [(second.end, second.end, " not")]
    if first.text.lower() in _IMPERATIVES and not second.tag.startswith("NN"):
        return [(first.start, first.end, f"Don{_apostrophe(sentence)}t {first.text.lower()}")]
    return []


class _Negation:
    """The changes that negate one clause. An empty list means that it cannot be done safely."""

    def __init__(self, sentence: str, tokens: Sequence[Token], clause: Clause) -> None:
        self.sentence, self.tokens, self.clause = sentence, tokens, clause
        self.verb = tokens[clause.verb]
        self.word = self.verb.text.lower().replace("’", "'")
        after = [token for token in tokens[clause.verb + 1 : clause.end] if token.text not in "*_"]
        count = _count_adverbs(after)
        self.complement = after[count:]
        self.is_auxiliary = self._is_auxiliary(after)
        self.adverbs = [*tokens[clause.subject.stop : clause.verb], *(after[:count] if self.is_auxiliary else ())]
        own = after[count:] if self.is_auxiliary else after
        ends = (index for index, token in enumerate(own) if token.lemma in _ENDS_PREDICATE)
        self.predicate = own[: next(ends, len(own))]

    def changes(self) -> list[Change]:
        subject = [self.tokens[position] for position in self.clause.subject]
        opening = {token.lemma for token in self.tokens[: self.clause.subject.start][-3:]}
        adverbs = " ".join("not" if token.lemma == "not" else token.text.lower() for token in self.adverbs)
        negatives = [token for token in self.predicate if token.lemma in NEGATIVES]
        if self.word in ("may", "might", "ai", "ought", "need", "dare") and self.is_auxiliary:
            return []
        if opening & {"maybe", "perhaps", "not", "only", "never", "sometimes", "hopefully"}:
            return []
        if opposite := _OPPOSITE_SUBJECTS.get(" ".join(token.text.lower() for token in subject)):
            unfit = negatives or adverbs or self._needs_a_negative() or any(t.lemma in _ANY for t in self.predicate)
            change = (subject[0].start, subject[-1].end, cased_like(subject[0].text, opposite))
            return [] if unfit else [change, *(self._indefinites(_SOME) if opposite.startswith("some") else ())]
        if any(token.lemma in _QUANTIFIERS | NEGATIVES for token in subject):
            return []
        if negatives:
            return [] if adverbs or len(negatives) > 1 else self._affirm_object(negatives[0])
        if (adverbs in _OPPOSITE_ADVERBS and self.predicate) or (adverbs == "never" and not self.is_auxiliary):
            return self._swap_adverb(_OPPOSITE_ADVERBS[adverbs])
        if adverbs == "already" and self.is_auxiliary and self.adverbs[0].start > self.verb.start and self.complement:
            return [_swap(self.adverbs[0], "not yet")]
        if "not" in adverbs.split():
            return self._remove_not()
        near = {token.lemma for token in [*self.adverbs, *self.predicate[:1]]}
        if near & _RESISTS_NOT:
            return []
        if antonym := self._antonym():
            return antonym
        added = self._add_not() if self.is_auxiliary else self._add_do_not()
        return added + self._indefinites(_ANY) if added else []

    def _is_auxiliary(self, after: list[Token]) -> bool:
        following = self.complement[0].text if self.complement else ""
        negated = bool(after) and after[0].lemma == "not"
        if self.word in ("has", "have", "had"):
            return negated or following == "got" or bool(verb_lemma(following, "VBN") and self._leads_verb())
        if self.word in _DO.values():
            return negated or (bool(self.complement) and self.complement[0].tag in ("VB", "VBP"))
        return self.clause.tense == "MD" or self.verb.lemma == "be" or self.word == "'ve"

    def _leads_verb(self) -> bool:
        return self.complement[0].tag != "NN" or self.complement[0].text in ("thought", "cut", "shot", "hit", "run")

    def _needs_a_negative(self) -> bool:
        lemmas = " ".join(token.lemma for token in [*self.adverbs, *self.predicate])
        idiom = re.search(
            r"\b(at all|a (single|word|thing|clue|bit|damn)|can wait|in (\w+ )?(year|age|month)|care less|so|as)\b",
            lemmas,
        )
        contrast = any(token.lemma in ("but", "nor", "either") for token in self.tokens[self.clause.verb :])
        return bool(idiom or contrast or set(lemmas.split()) & (_NEEDS_A_NEGATIVE | _HEDGES))

    def _indefinites(self, table: dict[str, str]) -> list[Change]:
        return [_swap(token, table[token.lemma]) for token in self.predicate[:3] if token.lemma in table]

    def _affirm_object(self, negative: Token) -> list[Change]:
        """For example, "saw nothing" becomes "saw something", and "had no friends" becomes "had friends"."""
        position = self.predicate.index(negative)
        following = self.predicate[position + 1 : position + 2]
        if position > 1 or self._needs_a_negative() or any(token.lemma in _SOME for token in self.predicate):
            return []
        if negative.lemma in ("nothing", "nobody") and not any(t.lemma in ("more", "less") for t in following):
            return [_swap(negative, _OPPOSITE_SUBJECTS[negative.lemma])]
        if negative.lemma == "no" and following and following[0].tag == "NNS":
            return [(negative.start, following[0].start, "")]
        return []

    def _swap_adverb(self, opposite: str) -> list[Change]:
        first, last = self.adverbs[0], self.adverbs[-1]
        if opposite in ("", "still", "often") and self._needs_a_negative():
            return []
        if opposite:
            return [(first.start, last.end, cased_like(first.text, opposite))]
        return [self._deletion(first), *self._indefinites(_SOME)] if self.sentence[first.start - 1] == " " else []

    def _deletion(self, token: Token) -> Change:
        return len(self.sentence[: token.start].rstrip()), token.end, ""

    def _remove_not(self) -> list[Change]:
        negative = self.tokens[self.clause.verb + 1]
        if negative.lemma != "not" or self._needs_a_negative() or len(self.adverbs) > 2:
            return []
        if any(token.lemma in ("still", "also") or token.lemma in NEGATIVES - {"not"} for token in self.adverbs):
            return []
        if not self.predicate and self.word[0] == "'":
            return []
        changes = self._indefinites(_SOME)
        main = self.tokens[self.clause.verb + 2] if self.complement else None
        if self.word in _DO.values() and main in self.complement[:1] and main and verb_lemma(main.text, "VB"):
            coordinated = any(token.lemma == "or" for token in self.predicate)
            form = inflect(main.text.lower(), self.clause.tense)
            return (
                [(self.verb.start, main.end, cased_like(main.text, form)), *changes] if form and not coordinated else []
            )
        full = cased_like(self.verb.text, FULL_FORMS[self.word]) if self.word in FULL_FORMS else self.verb.text
        return [(self.verb.start, negative.end, full), *changes]

    def _antonym(self) -> list[Change]:
        if self.verb.lemma == "be":
            rest = self.complement
            alone = len(rest) == 1 and self.tokens[min(self.clause.end, len(self.tokens) - 1)].text != ","
            opposite = ADJECTIVE_ANTONYMS.get(rest[0].text) if alone else None
            return [_swap(rest[0], opposite)] if opposite else []
        lemma = None if self.is_auxiliary else verb_lemma(self.word, self.clause.tense)
        if lemma not in VERB_ANTONYMS or (self.predicate and self.predicate[0].tag not in ("DT", "PRP", "PRP$", "NNP")):
            return []
        if any(token.tag in ("TO", "RP") or token.lemma in ("up", "out") for token in self.predicate):
            return []
        form = inflect(VERB_ANTONYMS[lemma], self.clause.tense)
        return [_swap(self.verb, form)] if form else []

    def _negative(self, auxiliary: str) -> str:
        """Contracted where the sentence is speech or has contractions of its own."""
        if re.search(r"[\"“”]|n['’]t\b|\w['’](?:m|re|ve|ll|d)\b", self.sentence):
            return _SHORT_NEGATIVES.get(auxiliary, f"{auxiliary}n't").replace("'", _apostrophe(self.sentence))
        return "cannot" if auxiliary == "can" else f"{auxiliary} not"

    def _add_not(self) -> list[Change]:
        following = self.complement[0] if self.complement else None
        if following is None and (self.adverbs or self.word[0] == "'"):
            return []
        if following and following.lemma in ("i", "he", "she", "we", "they", "all", "both", "some", "about"):
            return []
        if self.tokens[self.clause.subject.start].lemma == "there" and following and self.verb.lemma == "be":
            counted = any(token.lemma in ("few", "lot", "little", "couple", "bit") for token in self.complement[:3])
            if following.lemma in ("a", "an"):
                return [] if counted else [_swap(following, "no")]
            if following.tag in ("NN", "NNS") and following.lemma not in _ANY and not counted:
                return [(following.start, following.start, "no ")]
        outside = [token for token in self.adverbs if token.start > self.verb.start and token.lemma in _OUTSIDE_NOT]
        if outside or self.word in ("'s", "'m", "'re"):
            end = (outside[0] if outside else self.verb).end
            return [(end, end, " not")]
        auxiliary = {"'ll": "will", "'ve": "have"}.get(self.word, self.word)
        if self.word == "'d" and following:
            auxiliary = "would" if verb_lemma(following.text, "VB") and following.tag != "VBN" else "had"
        elif self.word == "must" and following and following.lemma in ("have", "be"):
            auxiliary = "can"
        space = " " if self.word[0] == "'" else ""
        return [(self.verb.start, self.verb.end, space + cased_like(self.verb.text, self._negative(auxiliary)))]

    def _add_do_not(self) -> list[Change]:
        lemma = verb_lemma(self.word, self.clause.tense)
        if lemma is None or (self.word == "used" and self.predicate and self.predicate[0].tag == "TO"):
            return []
        inside = [token for token in self.adverbs if token.lemma not in _OUTSIDE_NOT]
        start = inside[0].start if inside else self.verb.start
        negative = self._negative(_DO[self.clause.tense])
        if lemma in ("have", "do") and not self.predicate and not self.complement:
            return [(start, self.verb.end, negative)]
        text = f"{negative} {self.sentence[start : self.verb.start]}{lemma}"
        return [(start, self.verb.end, text), *self._coordinated_verbs()]

    def _coordinated_verbs(self) -> list[Change]:
        """Verbs that share the subject lose their tense too: "did not stand and leave"."""
        changes: list[Change] = []
        joined = False
        for token in self.tokens[self.clause.verb + 1 :]:
            lemma = verb_lemma(token.text, self.clause.tense) if token.tag.startswith("VB") else None
            if joined and lemma and lemma != "be" and token.text != "had" and token.tag != "VBG":
                after_comma = self.sentence[: token.start].rstrip().endswith(",")
                if changes or not after_comma or " and " in self.sentence[token.end :]:
                    changes.append(_swap(token, lemma))
            elif is_finite(token) or token.lemma in SUBORDINATORS or token.text in ('"', "“", "”", ";", ":", "but"):
                break
            joined = token.text in ("and", ",") or (joined and token.tag == "RB")
        return changes


def _count_adverbs(tokens: Sequence[Token]) -> int:
    """How many of the first `tokens` are adverbs that belong with the verb."""
    if [token.text for token in tokens[:2]] == ["no", "longer"]:
        return 2
    return next((i for i, token in enumerate(tokens) if token.tag != "RB" or token.lemma in _PLACES), len(tokens))
