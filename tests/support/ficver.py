"""Tiny models, stories and datasets for FicVer's tests. Nothing here is downloaded."""

import json
import random
import re

import torch
from transformers import AutoConfig, AutoModel

from modeling_ficver import BaselineConfig, FicVerConfig

STORY = (
    "Mara owned a red boat. She kept it in the harbour. The harbour froze in winter. "
    "Tom painted the boat. Mara did not own a boat. He walked home."
)
SHORT_STORY = "The dog slept. Tom fed the dog."
NAMES = ("Mara", "Tom", "Edith", "Jonas", "Priya", "Walter")
VERBS = ("painted", "opened", "carried", "cleaned", "watched", "followed")
THINGS = ("boat", "door", "lamp", "letter", "basket", "window", "horse", "ladder")
QUALITIES = ("old", "small", "heavy", "green", "wooden", "broken", "narrow", "yellow")
LINKS = ("in the", "near a", "behind the", "beside a", "outside the", "at one")
PLACES = ("harbour", "kitchen", "garden", "market", "barn")
TINY = {"hidden_size": 16, "embedding_size": 16, "word_vector_size": 8}
TINY_FICVER = TINY | {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16, "gnn_size": 8}


def save_tiny_encoder(folder):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    text = " ".join([STORY, SHORT_STORY, *NAMES, *VERBS, *QUALITIES, *THINGS, *LINKS, *PLACES]).lower()
    words = ["[PAD]", "[UNK]", *sorted(set(re.findall(r"\w+", text)))]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=256).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=256, **shape)).save_pretrained(folder)
    return str(folder)


def tiny_model(encoder, own_encoder=False, **options):
    options = {"encoder_name": encoder, "vocabulary": ["boat", "own", "not", "the", "dog", "paint", "keep"]} | options
    if own_encoder:
        options["encoder_config"] = AutoConfig.from_pretrained(encoder)
    config = BaselineConfig(**TINY | options) if "baseline" in options else FicVerConfig(**TINY_FICVER | options)
    torch.manual_seed(0)
    return AutoModel.from_config(config).eval()


def write_stories(path, count=20):
    """Stories with no denial in them, so that a negation is easy to learn."""
    generator = random.Random(0)
    slots, rows = (NAMES, VERBS, QUALITIES, THINGS, LINKS, PLACES), []
    for number in range(count):
        parts = ([generator.choice(words) for words in slots] for _ in range(30))
        text = " ".join("{} {} the {} {} {} {}.".format(*part) for part in parts)
        rows.append({"text": text, "split": ("validation", "test", "train", "train", "train")[number % 5]})
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path
