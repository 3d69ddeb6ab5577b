"""Evidence as models read it, and the words that claims and evidence share."""

import re
from collections.abc import Sequence

from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import LONGEST_SENTENCE, split_sentences

WORD = re.compile(r"\w+(?:[-'’.,]\w+)*(?<!['’]s)|['’]s\b|[^\w\s]")
FUNCTION_WORDS = frozenset(
    "a an the of in on at to for from by with as and or but is are was were be been being has have had do does did "
    "it its he she his her they their that this these those which who 's".split()
)
STEM_LETTERS = 4
_PRONOUNS = frozenset("he she they it him her them his their its".split())
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "-COLON-": ":"}


def words_of(text: str) -> list[str]:
    """Lower-case words. Punctuation marks count as words, as in Thorne and Vlachos's maskers."""
    return WORD.findall(text.lower().replace("’", "'"))


def content_words(text: str) -> set[str]:
    return {word for word in words_of(text) if word[0].isalnum()} - FUNCTION_WORDS


def stems(text: str) -> set[str]:
    """Content words by their first letters, so that `sailed` meets `sailing`."""
    return {word.removesuffix("s")[:STEM_LETTERS] for word in content_words(text.replace("-", " "))}


def leans_back(sentence: str) -> bool:
    """Whether it opens on a pronoun, so that the sentence before is likely to say who is meant."""
    return not _PRONOUNS.isdisjoint(words_of(sentence)[:4])


def readable(text: str) -> str:
    """`text` on one line, with FEVER's Treebank tokenisation undone."""
    text = re.sub("|".join(_BRACKETS), lambda match: _BRACKETS[match[0]], plain(text))
    text = re.sub(r"`` ?| ?''", '"', text)
    return re.sub(r"(?<=[(\[$]) | (?=[,.;:!?)\]%](?!\w)|'s\b|n't\b)", "", text)


def sentences_of(evidence: str | Sequence[str]) -> list[str]:
    """The distinct sentences of some evidence, word for word. A list's short items are taken as they are."""
    sentences = []
    for item in [evidence] if isinstance(evidence, str) else evidence:
        if isinstance(evidence, str) or len(item) > LONGEST_SENTENCE:
            sentences += [item[start:end] for start, end in split_sentences(item)]
        elif item.strip():
            sentences.append(item)
    return list(dict.fromkeys(sentences))


def most_relevant(claim: str, sentences: Sequence[str], word_budget: int) -> list[str]:
    """The sentences that share most with `claim`, in their own order: as many as fit, and always one."""
    wanted = content_words(claim)
    ranked = sorted(range(len(sentences)), key=lambda index: -len(wanted & content_words(sentences[index])))
    chosen: list[int] = []
    for index in ranked:
        length = len(sentences[index].split())
        if not chosen or length <= word_budget:
            chosen.append(index)
            word_budget -= length
    return [sentences[index] for index in sorted(chosen)]


def overlap(claim: str, sentences: Sequence[str]) -> float:
    """The share of the claim's content words that the sentences have too."""
    wanted = stems(claim)
    return len(wanted & stems(" ".join(sentences))) / len(wanted) if wanted else 1.0


def windows_of(sentences: Sequence[str], word_budget: int) -> list[list[str]]:
    """Runs of whole sentences that cover them all. Each run starts with the last sentence of the one before."""
    windows: list[list[str]] = []
    room = 0
    for sentence in sentences:
        if not windows or len(sentence.split()) > room:
            windows.append(windows[-1][-1:] if windows else [])
            room = word_budget - sum(len(kept.split()) for kept in windows[-1])
        windows[-1].append(sentence)
        room -= len(sentence.split())
    return windows
