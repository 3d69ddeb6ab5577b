"""Every model that can be trained, by name, and the description of one run. Light to import."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from train_scripts.common.settings import TrainingSettings


@dataclass(frozen=True)
class TrainingRecipe:
    """A model, and how it is trained."""

    options: dict[str, Any] = field(default_factory=dict)
    """Fields of `FicVerConfig`, or of `BaselineConfig` when they name a `baseline`."""
    settings: TrainingSettings = field(default_factory=lambda: TrainingSettings(2, 16, learning_rate=1e-3))
    lora_rank: int = 0
    """Above 0, the model holds its own encoder and trains it with LoRA."""
    lora_layers: int = 3
    """How many of the encoder's top layers are trained."""
    threshold: float | None = None
    """None chooses it on the validation split."""
    word2vec: str | None = None
    """A file of word vectors. None trains them on the training stories."""
    hard_sentences: bool = False
    """For the blind classifier: train on errors, sound denials and a few others, and count a batch in sentences."""

    def changed(self, **options: Any) -> "TrainingRecipe":
        return replace(self, options=self.options | options)

    def trained(self, **settings: Any) -> "TrainingRecipe":
        return replace(self, settings=replace(self.settings, **settings))


@dataclass(frozen=True)
class Experiment:
    dataset: str
    config: str
    recipe: TrainingRecipe
    max_train_stories: int | None = None
    max_eval_stories: int | None = None
    init_from: str | None = None
    encoder_from: str | None = None
    """A saved model whose trained encoder this one takes."""
    patience: int | None = None
    """Stop after this many epochs with no better validation F1."""

    def record(self) -> dict[str, Any]:
        """For `results.json`, which may be published, and so names no folder of this machine."""
        record: dict[str, Any] = asdict(self) | {"init_from": self.init_from and "a saved model"}
        record["recipe"]["word2vec"] = self.recipe.word2vec and Path(self.recipe.word2vec).name
        record["encoder_from"] = self.encoder_from and "a saved model"
        del record["dataset"]
        return record


# With a trained encoder, a batch is counted in stories with all their versions, which share most of their sentences.
_LORA = TrainingRecipe(settings=TrainingSettings(epochs=1, batch_size=1, learning_rate=1e-3), lora_rank=16)
# A story's ten rows repeat its sound sentences, so a larger model or a second epoch only learns them by heart.
_DEFAULT_OPTIONS = {
    "ngram_buckets": 2**16,
    "rivals": 6,
    "embedding_dropout": 0.7,
    "num_hidden_layers": 1,
    "hidden_size": 64,
    "intermediate_size": 64,
    "gnn_size": 32,
}
_PAPER_OPTIONS = {
    "extractor": "corenlp",
    "node_features": "one_hot",
    "edge_features": "word2vec",
    "readout": "pooled",
    "activation": "softmax",
    "positions": False,
    "dropout": 0.2,
}
PAPER_THRESHOLD = 0.3
EXTRACTORS = ("rules", "stanza", "corenlp", "openie")
NLI_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

ARCHITECTURES = {
    "default": TrainingRecipe(_DEFAULT_OPTIONS, TrainingSettings(1, 16, learning_rate=3e-3)),
    "paper": TrainingRecipe(_PAPER_OPTIONS, threshold=PAPER_THRESHOLD),
    "improved": _LORA.changed(entity_attention=True, evidence_head=True, num_hidden_layers=1, dropout=0.0),
}
BASELINES = {
    "noise": TrainingRecipe({"baseline": "noise"}),
    "regex": TrainingRecipe({"baseline": "regex"}, threshold=0.5),
    "llm": TrainingRecipe({"baseline": "llm"}, threshold=0.5),
    "lstm": TrainingRecipe({"baseline": "lstm"}).trained(learning_rate=3e-3),
    "textcnn": TrainingRecipe({"baseline": "textcnn"}).trained(learning_rate=3e-3),
    "declare": TrainingRecipe({"baseline": "declare"}).trained(learning_rate=3e-3),
    "get": TrainingRecipe({"baseline": "get"}).trained(learning_rate=3e-3),
    "blind": _LORA.changed(baseline="blind"),
}


def _with_each_graph(name: str, recipe: TrainingRecipe) -> dict[str, TrainingRecipe]:
    return {f"{name}-{gnn}": recipe.changed(gnn=gnn) for gnn in ("none", "gcn", "gatv2")} | {
        f"{name}-gatv2-clean": recipe.changed(gnn="gatv2", clean_graph=True)
    }


MODELS = (
    BASELINES
    | _with_each_graph("paper", ARCHITECTURES["paper"])
    | _with_each_graph("ficver", TrainingRecipe())
    | _with_each_graph("improved", ARCHITECTURES["improved"])
    | {"default": ARCHITECTURES["default"]}
)
"""The rows of the table."""
