"""Raw text to a model's inputs. The model's config says which features those are."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoTokenizer, BatchFeature, ProcessorMixin
from transformers.utils import PROCESSOR_NAME, cached_file

from ficclaim_core.errors import FicClaimError
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.models.loading import load_pretrained
from ficclaim_core.storage.files import read_json, write_json
from ficclaim_core.text.document import Document, Sentence
from ficclaim_core.text.tagging import tag_sentence
from modeling_ficver.configuration_ficver import DetectorConfig
from modeling_ficver.graphs import GraphReader
from modeling_ficver.modeling_detector import RESERVED_WORDS, UNKNOWN_WORD
from modeling_ficver.ngrams import ngram_ids
from modeling_ficver.windows import Window, split_windows

# Every run of a table asks for the lemmas of the same sentences.
TEXTS_REMEMBERED = 200_000
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
_IF_THERE = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
_CONVERSIONS = {"pt": Tensor.detach, "np": Tensor.numpy, None: Tensor.tolist}


StoryInput = str | Mapping[str, Any]
"""Its text, or a dataset's row."""


class FicVerProcessor(ProcessorMixin):
    """Serves FicVer and every baseline.

    Args:
        config: The model's config, which holds all the processor's settings.
    """

    def __init__(self, config: DetectorConfig) -> None:
        # The mixin's own constructor sets up tokenizers and image processors, of which this has none.
        self.config, self.chat_template = config, None
        self.embedder = Embedder(config.encoder_name)
        self.reader = GraphReader(getattr(config, "extractor", "rules"), getattr(config, "clean_graph", False))

    @classmethod
    def from_pretrained(cls, name: str | Path, **options: Any) -> "FicVerProcessor":
        """The processor of a model, or one that was saved alone.

        Args:
            name: A folder or a Hub id.
            options: The Hub's, such as `revision` and `token`.
        """
        options = {key: value for key, value in options.items() if key in _HUB_OPTIONS}
        if Path(name, "config.json").is_file() or not (
            saved := load_pretrained(cached_file, name, filename=PROCESSOR_NAME, **_IF_THERE, **options)
        ):
            return cls(load_pretrained(AutoConfig.from_pretrained, name, trust_remote_code=False, **options))
        return cls(AutoConfig.for_model(**read_json(Path(saved))["config"]))

    def to_dict(self) -> dict[str, Any]:
        return {"processor_class": type(self).__name__, "config": self.config.to_diff_dict()}

    def save_pretrained(self, save_directory: str | Path, **_: Any) -> list[str]:
        """Write `processor_config.json` into the folder `save_directory`."""
        write_json(path := Path(save_directory, PROCESSOR_NAME), self.to_dict())
        return [str(path)]

    def __call__(self, text: StoryInput | Sequence[StoryInput], return_tensors: str | None = "pt") -> BatchFeature:
        """A padded batch for `model(**batch)`, with a row for each window of each story.

        Args:
            text: A story or a list of them. Each is a string, or a row with its `sentences`.
            return_tensors: `"pt"`, `"np"`, or None for lists.
        """
        if return_tensors not in _CONVERSIONS:
            raise FicClaimError(f'return_tensors is {return_tensors!r}. Give "pt", "np" or None.')
        given = [text] if isinstance(text, str | Mapping) else text
        refuse_bare_sentences(given)
        stories = [[sentence.text for sentence in story_sentences(story)] for story in given]
        if not stories or not all(stories):
            raise FicClaimError("A story has no sentences. Give some text.")
        batch = self.collate([window for windows in self.prepare(stories) for window in windows])
        convert = _CONVERSIONS[return_tensors]
        return BatchFeature({key: convert(value) if torch.is_tensor(value) else value for key, value in batch.items()})

    def prepare(self, stories: Sequence[Sequence[str]]) -> list[list[Window]]:
        """The windows of each story, given as its sentences. Each distinct text is encoded and parsed once."""
        inputs = self.config.inputs
        prepared = [split_windows(story, self.config.max_sentences) for story in stories]
        windows = [window for story in prepared for window in story]
        texts = [window.sentences for window in windows]
        sentences = _distinct(texts)
        to_embed = sentences if "embeddings" in inputs else []
        to_number = sentences if "words" in inputs else []
        if "entities" in inputs:
            for window, entities in zip(windows, self.reader.entities(texts), strict=True):
                window.entities = entities
        if "graph" in inputs:
            graphs = self.reader.graphs(texts)
            for window, graph in zip(windows, graphs, strict=True):
                window.graph = graph
            nodes, relations = _distinct(g.nodes for g in graphs), _distinct(g.relations for g in graphs)
            to_embed = _distinct([to_embed, nodes * self._embeds_nodes, relations * self._embeds_relations])
            to_number = relations * self.config.uses_word_vectors
        vectors = dict(zip(to_embed, self.embedder.embed(to_embed), strict=True)) if to_embed else {}
        word_ids = {text: self._word_ids(text) for text in to_number}
        token_ids = self._token_ids(sentences) if "tokens" in inputs and sentences else {}
        ngrams = {text: self._ngram_ids(text) for text in sentences if "ngrams" in inputs}
        for window in windows:
            window.vectors, window.word_ids, window.token_ids, window.ngram_ids = vectors, word_ids, token_ids, ngrams
        return prepared

    def collate(self, windows: Sequence[Window]) -> dict[str, Any]:
        """One padded batch."""
        inputs = self.config.inputs
        batch: dict[str, Any] = {"sentence_mask": _padded([[1] * len(window.sentences) for window in windows]).bool()}
        if "text" in inputs:
            batch["sentences"] = [window.sentences for window in windows]
        if "embeddings" in inputs:
            embeddings = [self._stack(window, window.sentences) for window in windows]
            batch["sentence_embeddings"] = pad_sequence(embeddings, batch_first=True)
        if inputs & {"tokens", "words"}:
            batch |= self._distinct_sentences(windows)
        if "ngrams" in inputs:
            bags = [[window.ngram_ids[sentence] for sentence in window.sentences] for window in windows]
            batch["ngram_ids"] = torch.from_numpy(np.concatenate([bag for story in bags for bag in story]))
            batch["ngram_counts"] = _padded([list(map(len, story)) for story in bags])
        if "entities" in inputs:
            length = batch["sentence_mask"].shape[1]
            batch["shared_entities"] = torch.stack([_shared(window.entities or [], length) for window in windows])
        if "graph" in inputs:
            batch |= self._joined_graphs(windows)
        return batch

    def lemmas(self, text: str) -> list[str]:
        """The words that Word2Vec sees."""
        return list(_lemmas(text))

    @property
    def _embeds_nodes(self) -> bool:
        return self.config.node_features == "embedding"

    @property
    def _embeds_relations(self) -> bool:
        return self.config.gnn == "gatv2" and self.config.edge_features == "embedding"

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.config.vocabulary or (), start=RESERVED_WORDS)}

    @cached_property
    def tokenizer(self) -> Any:
        return load_pretrained(AutoTokenizer.from_pretrained, self.config.own_encoder_name or self.config.encoder_name)

    def _word_ids(self, text: str) -> list[int]:
        words = self.lemmas(text)[: getattr(self.config, "max_words", None)]
        return [self._vocabulary.get(word, UNKNOWN_WORD) for word in words] or [UNKNOWN_WORD]

    def _ngram_ids(self, text: str) -> np.ndarray:
        return np.array(ngram_ids(self.reader.tag(text), self.config.ngram_buckets))

    def _token_ids(self, sentences: list[str]) -> dict[str, list[int]]:
        ids = self.tokenizer(sentences, return_attention_mask=False, return_token_type_ids=False)["input_ids"]
        positions = getattr(self.config.encoder_config, "max_position_embeddings", self.tokenizer.model_max_length)
        limit = min(self.tokenizer.model_max_length, positions)
        if (longest := max(map(len, ids))) > limit:
            raise FicClaimError(f"A sentence has {longest} tokens and the encoder reads {limit}. Split the sentence.")
        return dict(zip(sentences, ids, strict=True))

    def _stack(self, window: Window, texts: Sequence[str]) -> Tensor:
        rows = np.array([window.vectors[text] for text in texts], dtype=np.float32)
        return torch.from_numpy(rows.reshape(len(texts), self.config.embedding_size))

    def _distinct_sentences(self, windows: Sequence[Window]) -> dict[str, Tensor]:
        reads_words = "words" in self.config.inputs
        ids = {
            sentence: (window.word_ids if reads_words else window.token_ids)[sentence]
            for window in windows
            for sentence in window.sentences
        }
        rows = {sentence: row for row, sentence in enumerate(sorted(ids, key=lambda sentence: len(ids[sentence])))}
        index = _padded([[rows[sentence] for sentence in window.sentences] for window in windows])
        table = _padded([ids[sentence] for sentence in rows])
        if reads_words:
            return {"sentence_index": index, "word_ids": table}
        mask = _padded([[1] * len(ids[sentence]) for sentence in rows])
        batch = {"sentence_index": index, "input_ids": table, "attention_mask": mask}
        if known := windows[0].own_vectors:
            batch["own_vectors"] = torch.from_numpy(np.array([known[sentence] for sentence in rows])).float()
        return batch

    def _joined_graphs(self, windows: Sequence[Window]) -> dict[str, Tensor]:
        pairs = [(window, window.graph) for window in windows if window.graph is not None]
        sizes = torch.tensor([len(graph.nodes) for _, graph in pairs])
        offsets = (sizes.cumsum(0) - sizes).tolist()
        shifted = [graph.edges + np.array([first, first, 0]) for (_, graph), first in zip(pairs, offsets, strict=True)]
        edges = torch.from_numpy(np.concatenate(shifted)).T.contiguous()
        batch = {"node_story": torch.repeat_interleave(sizes), "edge_index": edges[:2], "edge_sentence": edges[2]}
        if self._embeds_nodes:
            batch["node_features"] = torch.cat([self._stack(window, graph.nodes) for window, graph in pairs])
        else:
            places = torch.cat([torch.arange(size) for size in sizes.tolist()])
            batch["node_features"] = torch.eye(self.config.one_hot_size)[places % self.config.one_hot_size]
        if self._embeds_relations:
            batch["edge_features"] = torch.cat([self._stack(window, graph.relations) for window, graph in pairs])
        elif self.config.uses_word_vectors:
            relations = [window.word_ids[text] for window, graph in pairs for text in graph.relations]
            batch["edge_word_ids"] = _padded(relations)
        return batch


def story_sentences(story: StoryInput) -> list[Sentence]:
    """A row keeps its own sentences, and their offsets count in `" ".join(row["sentences"])`."""
    if isinstance(story, str):
        return Document(story).sentences
    texts = story.get("sentences") if isinstance(story, Mapping) else None
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise FicClaimError(f"A story was given as {type(story).__name__}. Give its text, or a row with `sentences`.")
    document, starts = Document(" ".join(texts)), accumulate((len(text) + 1 for text in texts), initial=0)
    return [Sentence(document.span(start, start + len(text)), 0) for text, start in zip(texts, starts, strict=False)]


def refuse_bare_sentences(stories: Sequence[StoryInput]) -> None:
    """A row's `sentences` would pass for a list of stories, in none of which anything can clash."""
    alone = sum(isinstance(story, str) and len(story) < 1000 and len(story_sentences(story)) == 1 for story in stories)
    if alone > max(2, len(stories) / 2):
        raise FicClaimError(
            'Each item of a list is a story, and most of these are one sentence. Give the row, or {"sentences": [...]}.'
        )


@lru_cache(TEXTS_REMEMBERED)
def _lemmas(text: str) -> tuple[str, ...]:
    return tuple(sys.intern(token.lemma) for token in tag_sentence(text))


def _distinct(groups: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(text for group in groups for text in group))


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    table = np.zeros((len(rows), max(map(len, rows), default=1)), dtype=np.int64)
    for place, row in enumerate(rows):
        table[place, : len(row)] = row
    return torch.from_numpy(table)


def _shared(entities: Sequence[Sequence[str]], length: int) -> Tensor:
    """How much each two sentences have in common: above 0 if they share an entity, and more for a rare one."""
    holders = defaultdict(list)
    for sentence, names in enumerate(entities):
        for name in names:
            holders[name].append(sentence)
    repeated = [sentences for sentences in holders.values() if len(sentences) > 1]
    mentions = np.zeros((length, len(repeated)), dtype=np.float32)
    for column, sentences in enumerate(repeated):
        mentions[sentences, column] = (len(sentences) - 1) ** -0.25
    return torch.from_numpy(mentions @ mentions.T)
