"""Hints that tell an LLM which entities a claim is about: names with their types, or keyphrases."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from evigenerate.text import FUNCTION_WORDS
from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.text.tagging import Token, tag_sentence

BUILT_IN = "built-in"
SPACY_MODEL = "en_core_web_sm"
MOST_KEYPHRASES = 3

Hints = list[list[str]]


def noun_phrases(claims: Sequence[str]) -> Hints:
    """Names and noun phrases, by the bundled tagger. It needs no model."""
    return [_phrases(claim) for claim in claims]


def keyphrases(claims: Sequence[str]) -> Hints:
    """The phrases whose embeddings lie nearest to their claim's, as KeyBERT chooses them."""
    candidates = noun_phrases(claims)
    texts = list(dict.fromkeys([*claims, *(phrase for phrases in candidates for phrase in phrases)]))
    vectors = dict(zip(texts, Embedder().embed(texts), strict=True))
    return [
        sorted(phrases, key=lambda phrase: -float(vectors[phrase] @ vectors[claim]))[:MOST_KEYPHRASES]
        for claim, phrases in zip(claims, candidates, strict=True)
    ]


def spacy_entities(claims: Sequence[str]) -> Hints:
    return [[f"{entity.text} ({entity.label_})" for entity in parsed.ents] for parsed in _spacy().pipe(claims)]


def stanza_entities(claims: Sequence[str]) -> Hints:
    return [[f"{entity.text} ({entity.type})" for entity in parsed.ents] for parsed in _stanza().bulk_process(claims)]


HINT_SOURCES: dict[str, Callable[[Sequence[str]], Hints]] = {
    BUILT_IN: noun_phrases,
    "spacy": spacy_entities,
    "stanza": stanza_entities,
    "keyphrases": keyphrases,
    "none": lambda claims: [[] for _ in claims],
}


def _phrases(claim: str) -> list[str]:
    def is_nominal(token: Token) -> bool:
        is_name = token.text[0].isupper() and (token.start > 0 or token.lemma not in FUNCTION_WORDS)
        return is_name or token.tag.startswith(("NN", "JJ", "CD"))

    runs = (list(run) for nominal, run in groupby(tag_sentence(claim), is_nominal) if nominal)
    return list(dict.fromkeys(claim[run[0].start : run[-1].end] for run in runs))


@cache
def _spacy() -> Any:
    try:
        import spacy

        return spacy.load(SPACY_MODEL)
    except (ImportError, OSError):
        raise FicClaimError(
            "spaCy hints need spaCy and its English model. "
            f"Run `pip install 'ficclaim[spacy]'` and `python -m spacy download {SPACY_MODEL}`."
        ) from None


@cache
def _stanza() -> Any:
    try:
        import stanza

        return stanza.Pipeline("en", processors="tokenize,ner", download_method=None, verbose=False)
    except (ImportError, OSError, ValueError) as error:
        raise FicClaimError(
            f"Stanza hints need Stanza's English models ({first_line(error)}). "
            "Run `pip install stanza` and `python -c \"import stanza; stanza.download('en')\"`."
        ) from None
