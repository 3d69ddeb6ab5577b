"""Reads stories into graphs and entities. A sentence is parsed once, and a story's result is kept on disk."""

import json
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from ficclaim_core import __version__
from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.batching import batches_of, compute_cached
from ficclaim_core.storage.cache import DiskCache
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import tag_sentence
from modeling_ficver.configuration_ficver import FicVerConfig
from modeling_ficver.graphs.cleaning import clean_triples
from modeling_ficver.graphs.corenlp import CoreNLPExtractor
from modeling_ficver.graphs.dependencies import StanzaParser
from modeling_ficver.graphs.graph import KnowledgeGraph, Triple
from modeling_ficver.graphs.rules import read_statements
from modeling_ficver.graphs.statements import Phrase, Statement, resolve

EXTRACTORS = FicVerConfig.choices["extractor"]
# Raise it when an extractor's output changes, so that no stale graph is served.
REVISION = 3
SENTENCES_REMEMBERED = 20_000
STORIES_PER_PIECE = 50

Sentences = Sequence[str]


class GraphReader:
    def __init__(self, extractor: str = "rules", clean: bool = False) -> None:
        if extractor not in EXTRACTORS:
            raise FicClaimError(f"There is no extractor {extractor!r}. Choose from {', '.join(EXTRACTORS)}.")
        self.extractor, self.clean = extractor, clean
        self.stanza, self.corenlp = StanzaParser(), CoreNLPExtractor()
        self.tag = lru_cache(SENTENCES_REMEMBERED)(tag_sentence)
        self._by_rules = lru_cache(SENTENCES_REMEMBERED)(lambda sentence: read_statements(self.tag(sentence)))
        self._cache = DiskCache("graphs")

    def graphs(self, stories: Sequence[Sentences]) -> list[KnowledgeGraph]:
        """The graph of each story, which is given as its sentences."""
        graphs = []
        names = self._stored("names", stories, lambda piece: list(map(self._names, piece))) if self.clean else []
        for number, stored in enumerate(self._stored(self.extractor, stories, self._extract)):
            triples = [Triple._make((*map(sys.intern, texts), sentence)) for *texts, sentence in stored]
            graphs.append(KnowledgeGraph.from_triples(clean_triples(triples, names[number]) if self.clean else triples))
        return graphs

    def entities(self, stories: Sequence[Sentences]) -> list[list[list[str]]]:
        """For each sentence of each story, the people and the nouns that it mentions. No extractor is needed."""
        return self._stored("entities", stories, lambda piece: [self._entities(story) for story in piece])

    def close(self) -> None:
        """Stop the CoreNLP server, if one was started."""
        self.corenlp.close()

    def _stored(self, kind: str, stories: Sequence[Sentences], compute: Callable[[list[Any]], list[Any]]) -> list[Any]:
        stored = compute_cached(
            stories,
            lambda piece: [json.dumps(result).encode() for result in compute(piece)],
            cache=self._cache,
            identity=(__version__, REVISION, kind),
            batches=batches_of(STORIES_PER_PIECE),
            label=f"Reading stories ({kind})",
        )
        return [json.loads(result) for result in stored]

    def _extract(self, stories: list[Sentences]) -> list[list[Triple]]:
        if self.extractor == "corenlp":
            return [self.corenlp.extract(story) for story in stories]
        sentences = list(dict.fromkeys(sentence for story in stories for sentence in story))
        if self.extractor == "openie":
            stored = self._stored("openie triples", sentences, self.corenlp.extract_each)
            found = dict(zip(sentences, stored, strict=True))
            return [
                [Triple._make((*texts, index)) for index, sentence in enumerate(story) for texts in found[sentence]]
                for story in stories
            ]
        parsed = self._by_stanza(sentences) if self.extractor == "stanza" else map(self._by_rules, sentences)
        said = dict(zip(sentences, parsed, strict=True))
        triples = []
        for story in stories:
            analysed = Story.from_texts(story, self.tag)
            triples.append(resolve([said[sentence] for sentence in story], analysed.tokens, analysed.cast))
        return triples

    def _by_stanza(self, sentences: list[str]) -> list[list[Statement]]:
        return [
            [Statement(Phrase(*subject), relation, Phrase(*target)) for subject, relation, target in stored]
            for stored in self._stored("stanza parses", sentences, self.stanza.parse)
        ]

    def _names(self, story: Sentences) -> dict[str, str]:
        entities = Story.from_texts(story, self.tag).cast.entities
        return {form: name for name, entity in entities.items() for form in entity.forms}

    def _entities(self, story: Sentences) -> list[list[str]]:
        analysed = Story.from_texts(story, self.tag)
        return [
            sorted({mention.entity for mention in mentions} | {t.lemma for t in tokens if t.tag in ("NN", "NNS")})
            for tokens, mentions in zip(analysed.tokens, analysed.cast.mentions, strict=True)
        ]
