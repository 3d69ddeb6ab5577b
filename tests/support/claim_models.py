"""Tiny models and stand-ins for EviGenerate's tests."""

import json
import re
from types import SimpleNamespace

from ficclaim_core.models.nli import NLIScore

WORDS = "the rain fell tom had no a sister hugged his is was dead alive mara sails ship red blue claim evidence . :"


def word_tokenizer(inputs=("input_ids", "attention_mask"), cls_token="[CLS]", length=64):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    vocabulary = {word: index for index, word in enumerate(["[PAD]", "[SEP]", "[UNK]", "[CLS]", *WORDS.split()])}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    words.post_processor = processors.TemplateProcessing(
        single="$A [SEP]", pair="[CLS] $A [SEP] $B:1 [SEP]:1", special_tokens=[("[CLS]", 3), ("[SEP]", 1)]
    )
    names = {"pad_token": "[PAD]", "eos_token": "[SEP]", "unk_token": "[UNK]", "cls_token": cls_token}
    return PreTrainedTokenizerFast(tokenizer_object=words, model_max_length=length, model_input_names=inputs, **names)


def save_encoder(folder, kind="bert", labels=("entailment", "neutral", "contradiction"), order=(0, 1, 2)):
    """A random classifier. The same weights every time, with the head's rows and `labels` put in `order`."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    sizes = {"vocab_size": 32, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "pad_token_id": 0}
    more = {"ffn_dim": 16, "word_embed_proj_dim": 16} if kind == "opt" else {"intermediate_size": 16}
    id2label = {place: labels[index] for place, index in enumerate(order)}
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        id2label=id2label,
        initializer_range=0.15,
        **sizes,
        **more,
    )
    model = AutoModelForSequenceClassification.from_config(config)
    if kind == "bert":
        model.classifier.weight.data = model.classifier.weight.data[list(order)]
    model.save_pretrained(folder)
    word_tokenizer(cls_token=None if kind == "opt" else "[CLS]").save_pretrained(folder)
    return str(folder)


def save_t5(folder):
    import torch
    from transformers import T5Config, T5ForConditionalGeneration

    torch.manual_seed(0)
    config = T5Config(vocab_size=32, d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=0)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    word_tokenizer().save_pretrained(folder)
    return str(folder)


class ScriptedNLI:
    """Entails and contradicts as told, by words of the premise, and is otherwise neutral. The first rule counts."""

    name = "scripted"
    config = SimpleNamespace(to_dict=dict)

    def __init__(self, *rules):
        self.rules = rules

    def score(self, pairs, label):
        def side(premise, claim):
            return next((s for words, of, s in self.rules if of in claim and all(w in premise for w in words)), 0)

        return [NLIScore(*(float(side(*pair) == each) for each in (1, 0, -1))) for pair in pairs]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return str(path)


def ship_rows(count=60):
    """Labelled claims about ships that are all red."""
    return [
        {
            "id": number,
            "claim": f"Ship {number} is {'blue' if number % 2 else 'red'}.",
            "label": "REFUTES" if number % 2 else "SUPPORTS",
            "evidence": [f"Ship {number} is red."],
            "reference": f"Ship {number} is red.",
        }
        for number in range(count)
    ]


def red_ship_llm(request):
    """A script for `LLMServer`: a model that knows that every ship is red, in each of EviGenerate's roles."""
    last, ship = request.last, (re.findall(r"[Ss]hip \d+", request.text) or ["The ship"])[0].capitalize()
    if "TRUE or FALSE" in last:
        return "FALSE 95% [1]" if "blue" in last.split("Claim:")[-1] else "TRUE 95% [1]"
    if "corrected claim" in last:
        return f'Corrected claim: "{ship} is red."'
    if "Summarise" in last or "Sum up" in last:
        return f"In short, {ship} is red."
    if "first short question" in last:
        return f"What colour is {ship}?"
    if "NO FURTHER QUESTIONS" in last:
        return "NO FURTHER QUESTIONS. That settles it."
    return f"{ship} is red." if "Question:" in last else f"Ships have colours.\n\n{ship} is red. It is all red."
