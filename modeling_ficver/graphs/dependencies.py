"""The Stanza extractor: statements from Universal Dependencies parses and named entities, with no Java."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.text.lexicon import NEGATIONS
from modeling_ficver.graphs.statements import NAME, PLURAL, PRONOUN, QUALITY, SINGULAR, Phrase, Statement

PROCESSORS = "tokenize,mwt,pos,lemma,depparse,ner"


class StanzaParser:
    @cached_property
    def pipeline(self) -> Any:
        import stanza

        try:
            # With no download method, parsing never reaches the network by itself.
            return stanza.Pipeline(
                "en", processors=PROCESSORS, tokenize_no_ssplit=True, download_method=None, verbose=False
            )
        except (OSError, ValueError) as error:
            raise FicClaimError(
                f"Stanza's English models did not load ({first_line(error)}). "
                "Run `python -m train_scripts.knowledge_graph install stanza`."
            ) from None

    def parse(self, sentences: Sequence[str]) -> list[list[Statement]]:
        documents = self.pipeline.bulk_process(list(sentences))
        return [
            [statement for parsed in document.sentences for statement in _Parse(parsed, text).statements()]
            for document, text in zip(documents, sentences, strict=True)
        ]


class _Parse:
    """One `stanza` sentence, as a tree."""

    def __init__(self, sentence: Any, text: str) -> None:
        self.words = sentence.words
        self.children = defaultdict(list)
        for word in self.words:
            self.children[word.head].append(word)
        self.starts: dict[int, int] = {}
        self.names: dict[int, list[str]] = {}
        cursor = 0
        name: list[str] = []
        for token in sentence.tokens:
            start = max(text.find(token.text, cursor), cursor)
            cursor = start + len(token.text)
            is_named = token.ner not in (None, "O")
            if is_named and token.ner[0] in "BS":
                name = []
            for word in token.words:
                self.starts[word.id] = start
                if is_named and word.upos not in ("PART", "DET"):
                    name.append(word.text)
                    self.names[word.id] = name

    def statements(self) -> Iterator[Statement]:
        for word in self.words:
            for owner in self._dependents(word, "nmod:poss"):
                yield Statement(self._phrase(owner), "have", self._phrase(word))
            for other in self._dependents(word, "appos"):
                yield Statement(self._phrase(word), "be", self._phrase(other))
            if word.upos in ("VERB", "AUX") or self._dependents(word, "cop", "nsubj"):
                for subject in self._subjects(word):
                    yield from self._predicates(self._phrase(subject), word)

    def _dependents(self, word: Any, *relations: str) -> list[Any]:
        """The word's dependents by these relations or their subtypes."""
        return [
            child
            for child in self.children[word.id]
            if child.deprel in relations or child.deprel.partition(":")[0] in relations
        ]

    def _with_conjuncts(self, words: list[Any]) -> list[Any]:
        return [each for word in words for each in (word, *self._dependents(word, "conj"))]

    def _subjects(self, predicate: Any) -> list[Any]:
        own = self._dependents(predicate, "nsubj")
        head = self.words[predicate.head - 1] if predicate.head else None
        if head is None:
            return self._with_conjuncts(own)
        if predicate.deprel.startswith("acl") and all("PronType=Rel" in (word.feats or "") for word in own):
            return [head]
        if not own and predicate.deprel == "xcomp":
            return self._dependents(head, "obj") or self._subjects(head)
        if not own and predicate.deprel in ("conj", "advcl"):
            return self._subjects(head)
        return self._with_conjuncts(own)

    def _predicates(self, subject: Phrase, predicate: Any) -> list[Statement]:
        if self._dependents(predicate, "cop"):
            verb, targets = ["be"], [predicate]
        else:
            verb = [_lemma(word) for word in (predicate, *self._dependents(predicate, "compound:prt"))]
            qualities = [word for word in self._dependents(predicate, "xcomp") if word.upos != "VERB"]
            targets = self._dependents(predicate, "obj", "iobj", "obl") + qualities
        statements = []
        for target in targets:
            negation = ["not"] * (self._is_denied(predicate) or self._is_denied(target))
            relation = " ".join([*negation, *verb, *map(_lemma, self._dependents(target, "case"))])
            members = [target] if target is predicate else self._with_conjuncts([target])
            statements += [Statement(subject, relation, self._phrase(member)) for member in members]
        helper = "be" if self._dependents(predicate, "aux:pass") else "do"
        relation = f"not {helper}" if self._is_denied(predicate) else helper
        return statements or [Statement(subject, relation, Phrase(" ".join(verb), self.starts[predicate.id], QUALITY))]

    def _is_denied(self, word: Any) -> bool:
        if any(_lemma(child) in NEGATIONS for child in self._dependents(word, "advmod", "det")):
            return True
        return word.deprel == "xcomp" and self._is_denied(self.words[word.head - 1])

    def _phrase(self, word: Any) -> Phrase:
        start = self.starts[word.id]
        if word.id in self.names:
            return Phrase(" ".join(self.names[word.id]), start, NAME)
        if word.upos == "PRON":
            return Phrase(word.text.lower(), start, PRONOUN)
        parts = sorted([word, *self._dependents(word, "amod", "compound", "nummod", "flat")], key=lambda part: part.id)
        text = " ".join(part.text if part.upos == "PROPN" else _lemma(part) for part in parts)
        if word.upos != "NOUN":
            return Phrase(text, start, NAME if word.upos == "PROPN" else QUALITY)
        return Phrase(text, start, PLURAL if "Number=Plur" in (word.feats or "") else SINGULAR)


def _lemma(word: Any) -> str:
    return (word.lemma or word.text).lower()
