"""The default extractor: statements from a sentence's tags, with no parser, model or Java."""

import re
from collections.abc import Iterator, Sequence

from ficclaim_core.text.lexicon import NEGATIONS
from ficclaim_core.text.tagging import Token
from modeling_ficver.graphs.statements import NAME, PLURAL, PRONOUN, QUALITY, SINGULAR, Phrase, Statement

# Each token becomes one letter, so that a regular expression can find the chunks.
_LETTER_OF_TAG = {
    "n": "NN NNS NNP NNPS FW",
    "p": "PRP EX",
    "$": "PRP$",
    "'": "POS",
    "d": "DT PDT",
    "j": "JJ JJR JJS",
    "#": "CD",
    "v": "VB VBD VBP VBZ",
    "g": "VBG VBN",
    "m": "MD",
    "r": "RB RBR RBS",
    "i": "IN RP",
    "t": "TO",
    "c": "CC",
    "w": "WP WDT",
    ",": ",",
}
_LETTERS = {tag: letter for letter, tags in _LETTER_OF_TAG.items() for tag in tags.split()}
_OPENS_CLAUSE = frozenset("because if while although though whether unless that so when".split())
_ONLY_SUBJECTS = frozenset(("i", "he", "she", "we", "they"))
_PARTICLES = frozenset("up down out off away back around over".split())
_CHUNK = re.compile(
    r"(?P<noun>(?:d*(?:\$|[j#]*n+')|d*)(?:(?<=[d$'])g)?(?:r?j|#)*n+|p|\$(?![jn])|d*#+)"
    r"|(?P<verb>!?r*(?:[mvg][r!]*)+(?:t[r!]*[vg]+)*)"
    r"|(?P<quality>r*j)"
    r"|(?P<link>[it]+)"
    r"|(?P<other>.)"
)


def read_statements(tokens: Sequence[Token]) -> list[Statement]:
    """Each verb joins the noun phrase before it to each one after it, through a preposition if there is one."""
    letters = "".join(map(_letter, tokens))
    chunks = [(match.lastgroup or "", match.start(), match.end()) for match in _CHUNK.finditer(letters)]
    statements: list[Statement] = []
    subject: Phrase | None = None
    last_subject: Phrase | None = None
    for place, (kind, first, last) in enumerate(chunks):
        before = letters[first - 1] if first else ""
        if kind == "noun":
            statements += _ownership(tokens[first:last])
            if before not in ("i", "t") or subject is None or tokens[first].text.lower() in _ONLY_SUBJECTS:
                subject = _noun_phrase(tokens[first:last])
        elif kind == "verb":
            continues = before in ("c", "t") or (before == "," and letters[first] == "g")
            actor = last_subject if continues and last_subject else subject
            if actor is not None:
                following = [(name, tokens[start:end]) for name, start, end in chunks[place + 1 :]]
                statements += _predicates(actor, tokens[first:last], following)
            last_subject = actor
    return statements


def _letter(token: Token) -> str:
    if token.lemma in ("not", "never"):
        return "!"
    if token.lemma in _OPENS_CLAUSE and token.tag == "IN":
        return "w"
    return "i" if token.lemma in _PARTICLES and token.tag == "RB" else _LETTERS.get(token.tag, "x")


def _noun_phrase(tokens: Sequence[Token]) -> Phrase:
    head = tokens[-1]
    if head.tag.startswith(("PRP", "EX")):
        return Phrase(head.lemma, head.start, PRONOUN)
    owned = max((place + 1 for place, token in enumerate(tokens) if token.tag in ("POS", "PRP$")), default=0)
    words = [token for token in tokens[owned:] if token.tag not in ("DT", "PDT")]
    text = " ".join(token.text if token.tag.startswith("NNP") else token.lemma for token in words)
    return Phrase(text, head.start, NAME if head.tag.startswith("NNP") else PLURAL if head.tag == "NNS" else SINGULAR)


def _ownership(tokens: Sequence[Token]) -> Iterator[Statement]:
    for place, token in enumerate(tokens[:-1]):
        if token.tag in ("POS", "PRP$"):
            owner = tokens[: place + (token.tag == "PRP$")]
            yield Statement(_noun_phrase(owner), "have", _noun_phrase(tokens))


def _predicates(
    subject: Phrase, group: Sequence[Token], following: Sequence[tuple[str, Sequence[Token]]]
) -> list[Statement]:
    verbs = [token for token in group if token.tag.startswith(("VB", "MD"))]
    main = [verb for verb in verbs[:-1] if verb.tag != "MD" and verb.lemma not in ("be", "have", "do")] + verbs[-1:]
    action = " ".join(verb.lemma for verb in main)
    denied = any(token.lemma in NEGATIONS for token in group)
    statements: list[Statement] = []
    link: list[str] = []
    for place, (kind, words) in enumerate(following):
        next_kind = following[place + 1][0] if place + 1 < len(following) else ""
        if kind == "link":
            link = [token.lemma for token in words]
        elif kind == "noun" and (words[0].text.lower() in _ONLY_SUBJECTS or (next_kind == "verb" and not link)):
            break
        elif kind == "noun" and link == ["of"] and statements:
            statements.append(Statement(statements[-1].object, "of", _noun_phrase(words)))
            link = []
        elif kind in ("noun", "quality"):
            target = _noun_phrase(words) if kind == "noun" else Phrase(words[-1].lemma, words[-1].start, QUALITY)
            negation = ["not"] * (denied or words[0].lemma == "no")
            statements.append(Statement(subject, " ".join([*negation, action, *link]), target))
            link = []
        elif kind != "other" or not words[0].tag.startswith("RB"):
            break
    if statements:
        return statements
    # With no object, the verb itself becomes the node: "she did not smile" is (she, not do, smile).
    helper = "be" if verbs[-1].tag == "VBN" and len(verbs) > 1 and verbs[-2].lemma == "be" else "do"
    return [Statement(subject, f"not {helper}" if denied else helper, Phrase(action, verbs[-1].start, QUALITY))]
