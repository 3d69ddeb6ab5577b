"""Words with their Penn Treebank tags and lemmas, with no model to download."""

import re
from functools import lru_cache
from typing import NamedTuple

# The tags of a verb that can head a clause.
FINITE = ("VBD", "VBZ", "VBP", "MD")

_TOKEN = re.compile(
    r"(?:Mr|Mrs|Ms|Dr|St|Mme|Mlle|Prof|Capt|Col|Sgt|Lt|Rev)\."
    r"|\d+(?:[,.:]\d+)+"
    r"|(?i:can(?=not\b)|[a-z]+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b)"
    r"|[A-Z][a-z]{0,5}(?:['’](?!(?i:ll|re|ve|am|all|mon|you|em)\b)[^\W\d_]{2,})+(?:-[^\W_]+)*"
    r"|(?:[OoDd]['’](?=\w{3}))?[^\W_]+(?:-[^\W_]+)*"
    r"|\S"
)
_FIXED = {
    "n't": ("RB", "not"),
    "'m": ("VBP", "be"),
    "'re": ("VBP", "be"),
    "'ve": ("VBP", "have"),
    "'ll": ("MD", "will"),
    "'d": ("MD", "would"),
    "ca": ("MD", "can"),
    "wo": ("MD", "will"),
    "sha": ("MD", "shall"),
    "ai": ("VBP", "be"),
    "i": ("PRP", "i"),
}
_SUBJECTS = frozenset(("i", "he", "she", "we", "they"))
_TAKES_IS = _SUBJECTS | {"it", "that", "there", "here", "what", "who", "where", "how"}
_WORD_CLASSES = {"N": "NOUN", "V": "VERB", "J": "ADJ"}


class Token(NamedTuple):
    text: str
    start: int
    end: int
    tag: str
    lemma: str
    """Lower-case, so that a name and a plain word can share one."""


def tag_sentence(sentence: str) -> list[Token]:
    """The tokens of one sentence. Contractions are two tokens, as in `did` + `n't`; offsets are the sentence's."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(sentence):
        word = match.group().replace("’", "'")
        if word.lower() in _FIXED and word != "AI":
            tag, lemma = _FIXED[word.lower()]
        elif word.lower() == "'s":
            tag, lemma = ("VBZ", "be") if tokens and tokens[-1].lemma in _TAKES_IS else ("POS", "'s")
        else:
            opens = not tokens or tokens[-1].text in "\"“‘'(.!?:—"
            tag = _in_context(word.lower(), _usual_tag(word, opens), tokens)
            lemma = _lemma(word.lower(), tag)
        tokens.append(Token(match.group(), match.start(), match.end(), tag, lemma))
    return tokens


def is_common_word(word: str) -> bool:
    """Whether the lower-case form of `word` is ordinary English."""
    from textblob.en import lexicon

    return word.lower() in lexicon


@lru_cache(maxsize=200_000)
def _usual_tag(word: str, opens_sentence: bool) -> str:
    from textblob.en import lexicon, parser

    if not word[0].isalnum():
        return "." if word in ".!?" else "," if word == "," else ":" if word in ";:—–-…" else "SYM"
    if word[0].isupper():
        if not (opens_sentence or word.isupper()):
            tag = lexicon.get(word, "NNP")
            return "NNP" if tag.startswith(("NN", "VB")) and tag != "NNPS" else tag.split("|")[0]
        if not is_common_word(word) or (lexicon.get(word) == "NNP" and lexicon[word.lower()] in ("NN", "NNP", "FW")):
            return "NNP"
    return parser.find_tags([word.lower()])[0][1].split("|")[0]


def _in_context(word: str, tag: str, before: list[Token]) -> str:
    """Mend the lexicon's commonest mistakes, which are between nouns and verbs and among verb forms."""
    previous = next((token for token in reversed(before[-3:]) if token.tag != "RB"), None)
    if previous is None or tag.startswith("NNP"):
        return tag
    after_do = previous.lemma == "do" and before[-1].lemma == "not"
    if not tag.startswith(("NN", "VB")) and not (after_do and tag in ("JJ", "IN")):
        return tag
    verbs = _lemmas(word).get("VERB", ())
    if word in verbs and (previous.tag == "MD" or after_do or (previous.tag == "TO" and tag[0] == "V")):
        return "VB"
    if verbs and (previous.lemma in _SUBJECTS or (previous.tag in ("NNP", "PRP") and tag == "VBN")):
        inverted = len(before) > 1 and before[-2].lemma in ("be", "have", "do") and tag in ("VBN", "VB")
        mended = {"NN": "VBP" if word in verbs else tag, "VB": "VBP", "NNS": "VBZ", "VBN": "VBD"}
        return tag if inverted or (before[-2:-1] and before[-2].tag == "MD") else mended.get(tag, tag)
    if tag == "VBD" and previous.lemma in ("have", "be") and word not in ("was", "were"):
        return "VBN"
    determined = previous.lemma in ("the", "a", "an") or previous.tag in ("PRP$", "POS")
    if determined and tag in ("VB", "VBP", "VBZ") and "NOUN" in _lemmas(word) and "AUX" not in _lemmas(word):
        return "NNS" if tag == "VBZ" else "NN"
    return tag


@lru_cache(maxsize=200_000)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


def _lemma(word: str, tag: str) -> str:
    if tag in ("NN", "NNP", "VB", "JJ"):
        return word
    return _lemmas(word).get(_WORD_CLASSES.get(tag[0], ""), (word,))[0]
