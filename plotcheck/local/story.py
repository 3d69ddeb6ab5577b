"""A story, analysed once for every stage of the default engine."""

import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files

from ficclaim_core.text.cast import NARRATOR
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.story import Story as AnalysedStory
from ficclaim_core.text.tagging import Token

# A sentence this short says little alone, so the judge also sees the end of the one before it.
SHORT_SENTENCE_WORDS = 9
CONTEXT_WORDS = 8
# This many sentences on, "he" and "the door" are seldom the same ones, and the weather has had time to change.
FAR_APART = 120

ATTRIBUTE_WORDS = {
    attribute: frozenset(words.split())
    for attribute, words in tomllib.loads(files(__package__).joinpath("attributes.toml").read_text("utf-8")).items()
}
ATTRIBUTES = (*ATTRIBUTE_WORDS, "number", "name", "negation")
_ATTRIBUTES_OF = defaultdict(list)
for _attribute, _words in ATTRIBUTE_WORDS.items():
    for _word in _words:
        _ATTRIBUTES_OF[_word].append(_attribute)
_EMPTY_WORDS = frozenset("be have do say get go come make not so very just then now there here too also s t".split())


class Story:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.analysed = AnalysedStory.of(sentences)
        self.tokens, self.spoken, self.cast = self.analysed.tokens, self.analysed.spoken, self.analysed.cast

    def __len__(self) -> int:
        return len(self.sentences)

    def content_words(self, index: int) -> set[str]:
        return {
            part
            for token in self.tokens[index]
            if token.tag[:2] in ("NN", "VB", "JJ", "CD", "RB")
            for part in _parts(token)
            if part not in _EMPTY_WORDS
        }

    def nouns(self, index: int) -> set[str]:
        return {token.lemma for token in self.tokens[index] if token.tag in ("NN", "NNS")}

    def entities(self, index: int) -> set[str]:
        return {mention.entity for mention in self.cast.mentions[index]}

    def attributes(self, index: int) -> set[str]:
        tokens = self.tokens[index]
        found = {attribute for token in tokens for part in _parts(token) for attribute in _ATTRIBUTES_OF.get(part, ())}
        if any((token.tag == "CD" and token.lemma != "one") or token.lemma in ("both", "dozen") for token in tokens):
            found.add("number")
        if any(token.tag == "NNP" for token in tokens):
            found.add("name")
        if any(token.lemma in ("not", "no", "never", "without") for token in tokens):
            found.add("negation")
        return found

    @cached_property
    def readings(self) -> list[str]:
        return [self.reading(index) for index in range(len(self))]

    def pair_reading(self, earlier: int, later: int) -> tuple[str, str]:
        return self.readings[earlier], "Much later: " * (later - earlier >= FAR_APART) + self.readings[later]

    def reading(self, index: int) -> str:
        """The sentence as the judge sees it: with who is meant, whether it is speech, and context if it is short."""
        sentence, tokens = self.sentences[index], self.tokens[index]
        text, known, notes = sentence.text, {NARRATOR}, []
        for mention in self.cast.mentions[index]:
            if mention.is_pronoun and mention.entity not in known:
                notes.append((tokens[mention.first].end, mention.entity))
            known.add(mention.entity)
        for position, entity in reversed(notes):
            text = f"{text[:position]} [{entity}]{text[position:]}"
        if sentence.speaker:
            text = f'{sentence.speaker.title()}: "{text}"'
        elif tokens and self.spoken[index][0] and text[0] not in "\"'":
            text = '"' + text
        if index and len(sentence.text.split()) <= SHORT_SENTENCE_WORDS:
            text = f"({' '.join(self.sentences[index - 1].text.split()[-CONTEXT_WORDS:])}) {text}"
        return text


def _parts(token: Token) -> list[str]:
    """`grey-haired` speaks of grey and of hair."""
    return [token.lemma, *token.lemma.split("-")] if "-" in token.lemma else [token.lemma]
