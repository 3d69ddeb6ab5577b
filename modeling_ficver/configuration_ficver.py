"""The settings of FicVer and its baselines. Saved beside the weights, so it imports nothing else of this project."""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

FORMAT_VERSION = 2


class DetectorConfig(PreTrainedConfig):
    """What every model that scores a story's sentences has in common."""

    sub_configs_defaults: ClassVar = {"encoder_config": SubConfigSpec(AutoConfig, model_type="bert", optional=True)}
    keys_to_ignore_at_inference: ClassVar = ["logits", "evidence_logits"]
    choices: ClassVar[dict[str, tuple[str, ...]]] = {"activation": ("sigmoid", "softmax")}

    format_version: int = FORMAT_VERSION
    threshold: float = 0.5
    """A sentence is flagged when its probability is above this."""
    activation: str = "sigmoid"
    double_softmax: bool = False
    """The paper's authors' loss, which takes a softmax's probabilities for logits. It rewards backing one sentence."""
    max_sentences: int = 300
    """The window. A longer story is read in overlapping windows."""
    encoder_name: str = "sentence-transformers/all-MiniLM-L6-v2"
    embedding_size: int = 384
    encoder_config: dict | PreTrainedConfig | None = None
    """Set when the model holds its own, trained copy of the encoder, and so reads tokens in place of embeddings."""
    own_encoder_name: str | None = None
    """The pretrained model that this copy began as, if not `encoder_name`."""
    hidden_size: int = 160
    dropout: float = 0.1
    vocabulary: list[str] | None = None
    """The lemmas that have a Word2Vec vector. Ids 0 and 1 are padding and the unknown word."""
    word_vector_size: int = 100

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"the model has format {self.format_version} and this release reads up to {FORMAT_VERSION}: "
                "upgrade ficclaim"
            )
        for name, allowed in self.choices.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} is {getattr(self, name)!r}: choose from {', '.join(allowed)}")
        if self.max_sentences < 2:
            raise ValueError(f"max_sentences is {self.max_sentences}: give 2 or more")
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold is {self.threshold}: give a number from 0 to 1")

    @property
    def inputs(self) -> set[str]:
        """What it reads: `embeddings`, `tokens`, `words`, `text`, `graph`, `entities` or `ngrams`."""
        raise NotImplementedError

    @property
    def own_encoder_size(self) -> int:
        return getattr(self.encoder_config, "hidden_size", self.embedding_size)

    @property
    def uses_word_vectors(self) -> bool:
        return "words" in self.inputs


class FicVerConfig(DetectorConfig):
    """A Transformer over a story's sentences, with a graph network over its knowledge graph."""

    model_type = "ficver"
    sub_configs_defaults: ClassVar = DetectorConfig.sub_configs_defaults | {
        "rereader_config": SubConfigSpec(AutoConfig, model_type="bert", optional=True)
    }
    choices: ClassVar = DetectorConfig.choices | {
        "gnn": ("gatv2", "gcn", "none"),
        "extractor": ("rules", "stanza", "corenlp", "openie"),
        "node_features": ("embedding", "one_hot"),
        "edge_features": ("embedding", "word2vec"),
        "readout": ("sentence", "pooled"),
    }

    num_hidden_layers: int = 3
    num_attention_heads: int = 8
    intermediate_size: int = 160
    positions: bool = True
    ngram_buckets: int = 0
    """Above 0, a sentence's n-grams are hashed into this many learned vectors, and added to its embedding."""
    ngram_size: int = 8
    embedding_dropout: float = 0.0
    """On a sentence's embedding, by which a model would learn its training stories by heart."""
    entity_attention: bool = False
    """One more layer, in which a sentence attends only to those about the same entity."""
    evidence_head: bool = False
    reader_pairs: int = 0
    """Above 0 in a saved `reader`, whose own encoder is a cross-encoder: the pairs that it reads for each sentence."""
    rereader_config: dict | PreTrainedConfig | None = None
    """A larger cross-encoder with the same tokenizer, which reads the likeliest of those pairs again."""
    reread_share: float = 0.5
    rivals: int = 0
    """A sentence's score is set against those of this many others, the highest of its story."""

    gnn: str = "gatv2"
    gnn_layers: int = 2
    gnn_size: int = 64
    gnn_heads: int = 4
    extractor: str = "rules"
    clean_graph: bool = False
    node_features: str = "embedding"
    one_hot_size: int = 512
    edge_features: str = "embedding"
    readout: str = "sentence"

    @property
    def inputs(self) -> set[str]:
        wanted = {"embeddings" if self.encoder_config is None else "tokens"}
        if self.reader_pairs:
            wanted |= {"embeddings", "tokens", "entities"}
        if self.ngram_buckets:
            wanted.add("ngrams")
        if self.gnn != "none":
            wanted.add("graph")
        if self.entity_attention or self.evidence_head:
            wanted.add("entities")
        return wanted

    @property
    def uses_word_vectors(self) -> bool:
        return self.gnn == "gatv2" and self.edge_features == "word2vec"


_BASELINE_INPUTS = {
    "noise": "text",
    "regex": "text",
    "llm": "text",
    "lstm": "embeddings",
    "textcnn": "words",
    "declare": "words",
    "get": "words",
    "blind": "tokens",
}


class BaselineConfig(DetectorConfig):
    """One of the models that FicVer is compared with."""

    model_type = "ficver-baseline"
    choices: ClassVar = DetectorConfig.choices | {"baseline": tuple(_BASELINE_INPUTS)}

    baseline: str = "lstm"
    hidden_size: int = 64
    max_words: int | None = None
    """Words read of each sentence. The paper read 15; the default is all."""
    noise_seed: int = 0

    @property
    def inputs(self) -> set[str]:
        return {_BASELINE_INPUTS[self.baseline]}
