"""From a recipe to a model that is ready to train, and from a trained model to a folder."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import torch
from transformers import AutoModel

from ficclaim_core.errors import FicClaimError, first_line
from ficclaim_core.models.embedding import Embedder
from ficclaim_core.models.loading import load_pretrained
from modeling_ficver import BaselineConfig, FicVerConfig, FicVerProcessor
from modeling_ficver.configuration_ficver import DetectorConfig
from modeling_ficver.graphs.corenlp import require_corenlp
from modeling_ficver.graphs.dependencies import StanzaParser
from modeling_ficver.inference import load_detector
from modeling_ficver.modeling_detector import RESERVED_WORDS, Detector, HeldEncoder, SentenceEncoder
from train_scripts.ficver.catalogue import TrainingRecipe
from train_scripts.ficver.data import Example
from train_scripts.ficver.word_vectors import require_word_vectors, word_vectors

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


def require_tools(recipes: Iterable[TrainingRecipe]) -> None:
    """Stop now for what a later run would find missing."""
    extractors = set()
    for recipe in recipes:
        config = _config(recipe)
        if config.uses_word_vectors:
            require_word_vectors(recipe.word2vec)
        if "graph" in config.inputs:
            extractors.add(config.extractor)
    if extractors & {"corenlp", "openie"}:
        require_corenlp()
    if "stanza" in extractors:
        StanzaParser().parse(["It rained."])


def _config(recipe: TrainingRecipe) -> DetectorConfig:
    try:
        return (BaselineConfig if "baseline" in recipe.options else FicVerConfig)(**recipe.options)
    except ValueError as error:
        raise FicClaimError(f"The model's settings are wrong ({first_line(error)}).") from None


def new_model(recipe: TrainingRecipe, examples: Sequence[Example], encoder_from: str | None = None) -> Detector:
    """Random weights, but for the pretrained encoder and the word vectors, which come from `examples` alone."""
    config = _config(recipe)
    pretrained = vectors = None
    if encoder_from:
        source = load_detector(encoder_from)
        if not isinstance(encoder := own_encoder(source), SentenceEncoder):
            raise FicClaimError(
                f"{encoder_from}: holds no sentence encoder. Give --encoder_from a model trained with LoRA."
            )
        pretrained = encoder.transformer
        config.own_encoder_name = source.config.own_encoder_name or source.config.encoder_name
    elif recipe.lora_rank:
        name = config.own_encoder_name or config.encoder_name
        pretrained = load_pretrained(AutoModel.from_pretrained, name, use_safetensors=True, dtype=torch.float32)
    elif "tokens" in config.inputs or config.own_encoder_name:
        raise FicClaimError("This model trains its encoder. Give --lora_rank a number above 0, or --encoder_from.")
    if pretrained is not None:
        config.encoder_config, config.embedding_size = pretrained.config, pretrained.config.hidden_size
    if "embeddings" in config.inputs or (config.own_encoder_name and "graph" in config.inputs):
        config.embedding_size = Embedder(config.encoder_name).embed(examples[0].sentences[:1]).shape[1]
    if config.uses_word_vectors:
        # Unedited sentences only: the errors are what the model is to learn.
        texts = dict.fromkeys(
            text for each in examples for text, bad in zip(each.sentences, each.labels, strict=True) if not bad
        )
        sentences = list(map(FicVerProcessor(config).lemmas, texts))
        config.vocabulary, vectors = word_vectors(sentences, config.word_vector_size, recipe.word2vec)
        config.word_vector_size = vectors.shape[1]
    model = AutoModel.from_config(config, dtype=torch.float32)
    for name, module in model.named_modules():
        if isinstance(module, HeldEncoder) and pretrained is not None:
            module.transformer.load_state_dict(pretrained.state_dict())
        elif name.endswith("word_vectors") and vectors is not None:
            module.weight.data[RESERVED_WORDS:] = torch.from_numpy(vectors)
    return model


def own_encoder(model: Detector) -> HeldEncoder | None:
    return next((module for module in model.modules() if isinstance(module, HeldEncoder)), None)


@contextmanager
def trainable(model: Detector, recipe: TrainingRecipe) -> Iterator[None]:
    """Freeze what is pretrained and add LoRA to the encoder. It is merged afterwards, so loading needs no peft."""
    if isinstance(model.config, FicVerConfig) and model.config.uses_word_vectors:
        model.graph_encoder.word_vectors.requires_grad_(False)
    encoder = own_encoder(model)
    if encoder is None or not recipe.lora_rank:
        if encoder is not None:
            encoder.requires_grad_(False)
        yield
        return
    from peft import LoraConfig, get_peft_model
    from peft.helpers import disable_input_dtype_casting

    lowest = encoder.transformer.config.num_hidden_layers - recipe.lora_layers
    targets = []
    for name, module in encoder.transformer.named_modules():
        layer = _LAYER_NUMBER.search(name)
        if isinstance(module, torch.nn.Linear) and layer and int(layer[1]) >= lowest:
            targets.append(name)
    lora = LoraConfig(r=recipe.lora_rank, lora_alpha=recipe.lora_rank, target_modules=targets)
    encoder.transformer = get_peft_model(encoder.transformer, lora)
    # Under autocast, peft would widen each layer's input only for it to be narrowed again.
    with disable_input_dtype_casting(encoder.transformer):
        yield
    encoder.transformer = encoder.transformer.merge_and_unload()
