"""The words that may stand for someone, each with its part in the sentence, before anyone knows for whom."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ficclaim_core.text.cast.names import NameSpan
from ficclaim_core.text.cast.ranker import Place
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN, PEOPLE, TITLES
from ficclaim_core.text.lexicon import SPEECH_VERBS, by_gender, words
from ficclaim_core.text.speech import QUOTATION_MARKS
from ficclaim_core.text.tagging import Token

NAME, DESCRIPTION, THIRD, FIRST, SECOND = "name", "description", "third", "first", "second"
SUBJECT, OBJECT, OWNER, VOCATIVE, OBLIQUE, OTHER = "subject", "object", "owner", "vocative", "oblique", "other"

_GENDERS = by_gender("he him his himself", "she her hers herself")
_PERSONS = (
    dict.fromkeys(_GENDERS, THIRD)
    | dict.fromkeys(words("i me my mine myself"), FIRST)
    | dict.fromkeys(words("you your yours yourself"), SECOND)
)
_SUBORDINATORS = words("that if as because while though although since until till before after unless whether than")
_BEFORE_VOCATIVE = words("dear oh hey hi hello please thanks you yes no sorry morning night goodbye poor well")
_MODIFIER_TAGS = words("JJ JJR JJS VBN NN CD")
_FINITE_TAGS = words("VBD VBZ VBP MD VBN VB")


@dataclass(slots=True)
class Reference:
    sentence: int
    first: int
    last: int
    type: str
    word: str
    """A name's form, or the pronoun or noun in lower case."""
    role: str
    is_spoken: bool
    gender: str = ""
    determiner: str = ""
    """What opens a description: `the`, `a`, `owned`, or nothing."""
    start: int = 0
    """Where the whole phrase begins, with its determiner."""
    entity: str | None = None
    confidence: float = 1.0
    odds: dict[str, float] | None = None
    """The chance of each entity, where `entity` is only the likeliest."""
    moment: int = 0
    """The sentence's index, with a long pause added for each scene before it."""

    @property
    def place(self) -> Place:
        return self.sentence, self.last - 1


def find_references(
    sentences: Sequence[Sequence[Token]], spoken: Sequence[Sequence[bool]], names: Sequence[NameSpan]
) -> list[list[Reference]]:
    """The names, pronouns and descriptions of each sentence, in order."""
    named: list[dict[int, NameSpan]] = [{} for _ in sentences]
    for name in names:
        named[name.sentence][name.first] = name
    nouns = _talking_nouns(sentences, spoken) | {noun: "" for noun, kind in KIND_OF_NOUN.items() if kind == "animal"}
    nouns |= PEOPLE
    return [
        list(_references(index, tokens, spoken[index], named[index], nouns)) for index, tokens in enumerate(sentences)
    ]


def _talking_nouns(sentences: Sequence[Sequence[Token]], spoken: Sequence[Sequence[bool]]) -> dict[str, str]:
    """Whatever speaks is a character, as the fox is in `"Come in," said the fox`."""
    found: Counter[str] = Counter()
    for tokens, flags in zip(sentences, spoken, strict=True):
        for place in range(1, len(tokens) - 3) if True in flags else ():
            if flags[place - 1] and not flags[place]:
                one, two, three = tokens[place + 1 : place + 4]
                if one.lemma in SPEECH_VERBS and two.lemma == "the" and three.tag == "NN":
                    found[three.text.lower()] += 1
                elif one.lemma == "the" and two.tag == "NN" and three.lemma in SPEECH_VERBS:
                    found[two.text.lower()] += 1
    return dict.fromkeys(found, "")


def _references(
    index: int, tokens: Sequence[Token], spoken: Sequence[bool], names: dict[int, NameSpan], nouns: dict[str, str]
) -> Iterator[Reference]:
    last = 0
    for first, token in enumerate(tokens):
        if first < last:
            continue
        word, start, determiner = token.text.lower(), first, ""
        if name := names.get(first):
            last, kind, word, gender = name.last, NAME, name.form, ""
        elif word in _PERSONS and not (word == "mine" and first and tokens[first - 1].tag in ("DT", "NN", "JJ")):
            last, kind, gender = first + 1, _PERSONS[word], _GENDERS.get(word, "")
        elif (word in nouns or (word in TITLES and token.text.istitle())) and _is_head(tokens, first, names):
            while start > max(last, first - 7) and (
                tokens[start - 1].tag in _MODIFIER_TAGS or _parts_adjectives(tokens, start - 1)
            ):
                start -= 1
            opener = tokens[start - 1] if start else token
            if opener.tag in ("PRP$", "POS") or opener.lemma == "her":
                determiner = "owned"
            elif opener.tag == "DT":
                determiner = "the" if opener.lemma in ("the", "this", "that") else "a"
            elif not token.tag.startswith("NN"):
                continue
            start -= bool(determiner)
            if determiner in ("a", "") and _is_predicate(tokens, start):
                continue
            last, kind, gender = first + 1, DESCRIPTION, nouns.get(word) or TITLES.get(word, "")
        else:
            continue
        role = _role(tokens, start, last, spoken[first] and kind in (NAME, DESCRIPTION) and determiner != "the")
        yield Reference(index, first, last, kind, word, role, spoken[first], gender, determiner, start)


def _parts_adjectives(tokens: Sequence[Token], place: int) -> bool:
    return (
        place > 0
        and tokens[place].text == ","
        and tokens[place - 1].tag == "JJ"
        and tokens[place + 1].tag in ("JJ", "VBN")
    )


def _is_predicate(tokens: Sequence[Token], start: int) -> bool:
    """ "She was a nurse" and "like a nun" bring nobody new into the story, but "there was a nurse" does."""
    before = [token.lemma for token in tokens[max(0, start - 3) : start] if token.tag != "RB" or token.lemma == "there"]
    if before[-1:] == [","]:
        return start > 2 and tokens[0].lemma in ("he", "she") and tokens[1].lemma == "be"
    return bool(before) and (
        before[-1] in ("like", "as", "become") or (before[-1] == "be" and not {"there", "it"} & set(before))
    )


def _is_head(tokens: Sequence[Token], place: int, names: dict[int, NameSpan]) -> bool:
    """The boy of "the boy king" is not."""
    return place + 1 == len(tokens) or place + 1 in names or tokens[place + 1].tag not in ("NN", "NNS")


def _role(tokens: Sequence[Token], first: int, last: int, may_be_addressed: bool) -> str:
    word = tokens[last - 1].text.lower()
    before = tokens[first - 1] if first else None
    after = tokens[last] if last < len(tokens) else None
    if word in ("he", "she", "i"):
        return SUBJECT
    if word in ("his", "my", "your") or (after and after.tag == "POS"):
        return OWNER
    if word == "her" and after and after.tag.startswith(("NN", "JJ", "CD", "VBG", "VBN")):
        return OWNER
    is_set_off = before is None or not before.text[0].isalnum() or before.text.lower() in _BEFORE_VOCATIVE
    if may_be_addressed and is_set_off and (after is None or not after.text[0].isalnum()):
        return VOCATIVE
    if before and before.tag in ("IN", "TO") and before.lemma not in _SUBORDINATORS:
        return OBLIQUE
    if word not in ("him", "her", "me") and not word.endswith("self"):
        follows_speech = first > 1 and tokens[first - 2].text in QUOTATION_MARKS | {",", "?", "!"}
        if _verb_follows(tokens, last) or (before and before.lemma in SPEECH_VERBS and follows_speech):
            return SUBJECT
    return OBJECT if before and before.tag.startswith("VB") else OTHER


def _verb_follows(tokens: Sequence[Token], place: int) -> bool:
    """Straight away, after an adverb, or after an aside between commas."""
    ahead = tokens[place : place + 14]
    if ahead and ahead[0].text == ",":
        closing = next((n for n, token in enumerate(ahead[1:], 2) if token.text == ","), len(ahead))
        ahead = ahead[closing:]
    verb = next((token for token in ahead[:3] if token.tag != "RB"), None)
    return verb is not None and verb.tag in _FINITE_TAGS
