import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from ficclaim_core.errors import FicClaimError
from modeling_ficver import FicVerConfig, FicVerProcessor
from modeling_ficver.inference import load_detector
from modeling_ficver.modeling_detector import SilentLinear
from tests.support.ficver import SHORT_STORY, STORY, tiny_model

STORED = Path(__file__).parents[1] / "fixtures" / "ficver" / "format-1"
PAPER = {"node_features": "one_hot", "edge_features": "word2vec", "readout": "pooled", "activation": "softmax"}
IMPROVED = {"own_encoder": True, "entity_attention": True, "evidence_head": True}
TRAINED = {
    **{gnn: {"gnn": gnn} for gnn in ("gatv2", "gcn", "none")},
    "paper": PAPER,
    "improved": IMPROVED,
    "ngrams": {"gnn": "none", "ngram_buckets": 64},
    "rivals": {"gnn": "none", "rivals": 3},
    **{name: {"baseline": name} for name in ("lstm", "textcnn", "declare", "get")},
    "blind": {"baseline": "blind", "own_encoder": True},
}
READER = {"own_encoder": True, "reader_pairs": 2, "gnn": "none", "num_hidden_layers": 0}
VARIANTS = TRAINED | {name: {"baseline": name} for name in ("noise", "regex")}


@torch.no_grad()
def probabilities(model, text):
    return model(**FicVerProcessor(model.config)(text)).probabilities


def unsettled(model):
    """With weights in the layers that start at zero, so that they take part."""
    for module in model.modules():
        if isinstance(module, SilentLinear):
            torch.nn.init.normal_(module.weight, std=0.05)
    return model


@pytest.mark.parametrize("variant", [*VARIANTS, "reader"])
def test_padding_batching_and_reloading_change_no_score(encoder, variant, tmp_path):
    model = unsettled(tiny_model(encoder, **(VARIANTS | {"reader": READER})[variant]))
    processor = FicVerProcessor(model.config)
    texts = [SHORT_STORY, "Oh!", STORY]
    batch = processor(texts)
    together = model(**batch).probabilities
    for row, text in zip(together, texts, strict=True):
        with torch.no_grad():
            alone = model(**processor(text)).probabilities[0]
        torch.testing.assert_close(row[: len(alone)], alone, atol=1e-5, rtol=0)
        assert not row[len(alone) :].any()
    model.save_pretrained(tmp_path)
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path)(**batch).probabilities, together, atol=1e-6, rtol=0)


@pytest.mark.parametrize("variant", TRAINED)
def test_every_model_can_learn_a_story(encoder, variant):
    model = tiny_model(encoder, **TRAINED[variant])
    batch = FicVerProcessor(model.config)(STORY) | {"labels": torch.tensor([[0, 0, 0, 0, 1, 0]])}
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    first = model(**batch).loss.item()
    for _ in range(15):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    output = model(**batch)
    assert output.loss < first
    assert output.probabilities.argmax() == 4


@pytest.mark.parametrize("options", [{"gnn": "gatv2"}, {"gnn": "gcn"}, PAPER], ids=["gatv2", "gcn", "paper"])
def test_changing_the_graph_changes_the_scores(encoder, options):
    model = tiny_model(encoder, **options)
    batch = FicVerProcessor(model.config)(STORY)
    rewired = batch | {"edge_index": torch.stack([batch["edge_index"][0], batch["edge_index"][1].roll(1)])}
    assert (model(**batch).probabilities - model(**rewired).probabilities).abs().max() > 1e-4


def test_gatv2_sees_the_relations(encoder):
    model = tiny_model(encoder, gnn="gatv2", readout="pooled")
    batch = FicVerProcessor(model.config)(STORY)
    assert not torch.allclose(model(**batch).logits, model(**batch | {"edge_features": -batch["edge_features"]}).logits)


def test_order_matters_only_with_positions(encoder):
    for positions in (True, False):
        model = tiny_model(encoder, gnn="none", positions=positions)
        batch = FicVerProcessor(model.config)(STORY)
        backwards = model(**batch | {"sentence_embeddings": batch["sentence_embeddings"].flip(1)}).logits.flip(1)
        assert torch.allclose(model(**batch).logits, backwards, atol=1e-5) != positions


def test_the_softmax_shares_one_probability_among_the_sentences(encoder):
    sums = probabilities(tiny_model(encoder, **PAPER), [STORY, SHORT_STORY]).sum(-1)
    torch.testing.assert_close(sums, torch.ones(2))


def test_the_double_softmax_takes_probabilities_for_logits(encoder):
    model = tiny_model(encoder, **PAPER, double_softmax=True)
    labels = torch.tensor([[0, 1, 0, 0, 1, 0]])
    output = model(**FicVerProcessor(model.config)(STORY), labels=labels)
    torch.testing.assert_close(output.loss, torch.nn.functional.cross_entropy(output.probabilities, labels / 2))


def test_entity_attention_reaches_only_sentences_about_the_same_entity(encoder):
    model = tiny_model(encoder, gnn="none", num_hidden_layers=0, entity_attention=True)
    batch = FicVerProcessor(model.config)("The dog slept. The harbour froze. Tom fed the dog.")
    changed = batch["sentence_embeddings"].clone()
    changed[0, 0] *= -1
    moved = (model(**batch).logits - model(**batch | {"sentence_embeddings": changed}).logits).abs()[0] > 1e-6
    assert moved.tolist() == [True, False, True]


def test_the_evidence_head_learns_where_to_point_and_never_points_at_itself(encoder):
    model = tiny_model(encoder, gnn="none", evidence_head=True)
    batch = FicVerProcessor(model.config)(STORY) | {"labels": torch.tensor([[0, 0, 0, 0, 1, 0]])}
    batch["evidence_labels"] = torch.zeros(1, 6, 6)
    batch["evidence_labels"][0, 4, 2] = 1
    assert model(**batch).evidence_logits[0, 4].argmax() != 2
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(25):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    pointed = model(**batch).evidence_logits[0].argmax(-1)
    assert pointed[4] == 2
    assert (pointed != torch.arange(6)).all()


def test_a_rival_lowers_a_sentences_score(encoder):
    model = tiny_model(encoder, gnn="none", num_hidden_layers=0, positions=False, rivals=1)
    alone = probabilities(model, SHORT_STORY).logit()[0]
    model.rivalry.shift.weight.data.fill_(-0.1)
    torch.testing.assert_close(probabilities(model, SHORT_STORY).logit()[0], alone - alone.flip(0))


@pytest.mark.parametrize(
    ("variant", "reads_story"), [("blind", False), ("textcnn", False), ("declare", True), ("get", True)]
)
def test_which_baselines_read_the_rest_of_the_story(encoder, variant, reads_story):
    scores = probabilities(tiny_model(encoder, **VARIANTS[variant]), [SHORT_STORY, "The dog slept. Mara owned a boat."])
    assert bool((scores[0, 0] - scores[1, 0]).abs() > 1e-6) == reads_story


def test_the_regex_flags_not_and_its_contractions(encoder):
    scores = probabilities(tiny_model(encoder, baseline="regex"), "He didn’t go. She tied a knot. I cannot. Note this.")
    assert (scores[0] > 0.5).tolist() == [True, False, True, False]


def test_a_wrong_option_names_the_choices():
    with pytest.raises(ValueError, match="gatv2, gcn, none"):
        FicVerConfig(gnn="gat")


def test_a_model_of_format_1_still_gives_its_scores():
    batch = load_file(STORED / "example.safetensors")
    expected = batch.pop("probabilities")
    model = load_detector(STORED)
    assert model.config.threshold == 0.25
    torch.testing.assert_close(model(**batch).probabilities, expected, atol=1e-5, rtol=0)


def test_a_saved_reader_still_gives_its_scores_and_evidence():
    batch = load_file(STORED.with_name("reader-1") / "example.safetensors")
    expected = {name: batch.pop(name) for name in ("probabilities", "evidence_logits")}
    output = load_detector(STORED.with_name("reader-1"))(**batch)
    torch.testing.assert_close({name: output[name] for name in expected}, expected, atol=1e-4, rtol=1e-5)


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text("utf-8"))
    (folder / "config.json").write_text(json.dumps(config | changes), "utf-8")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: edit_config(folder, format_version=3), "upgrade ficclaim"),
        (lambda folder: edit_config(folder, gnn_layers=3), "do not match"),
        (lambda folder: edit_config(folder, hidden_size=32), "damaged"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "bert"}', "utf-8"), "not FicVer"),
        (lambda folder: (folder / "config.json").write_text("{", "utf-8"), "no usable model"),
        (lambda folder: (folder / "config.json").unlink(), "holds no model"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"junk"), "damaged"),
        (lambda folder: (folder / "model.safetensors").unlink(), "no usable model"),
    ],
)
def test_a_folder_with_no_sound_model_gets_one_line(encoder, tmp_path, damage, message):
    tiny_model(encoder).save_pretrained(tmp_path)
    damage(tmp_path)
    with pytest.raises(FicClaimError, match=message) as raised:
        load_detector(tmp_path)
    assert "\n" not in str(raised.value)


WITHOUT_THE_PACKAGE = """
import sys
sys.modules["modeling_ficver"] = sys.modules["ficclaim_core"] = None
import torch
from safetensors.torch import load_file
from transformers import AutoModel
for folder in sys.argv[1:]:
    batch = load_file(f"{folder}/example.safetensors")
    expected = batch.pop("probabilities")
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    torch.testing.assert_close(model(**batch).probabilities, expected)
"""


@pytest.mark.slow
def test_a_saved_model_loads_where_the_package_is_not_installed(encoder, tmp_path):
    for variant in ("improved", "get", "ngrams"):
        model = tiny_model(encoder, **VARIANTS[variant])
        model.save_pretrained(tmp_path / variant)
        example = FicVerProcessor(model.config)(STORY) | {"probabilities": probabilities(model, STORY)}
        save_file({name: value.clone() for name, value in example.items()}, tmp_path / variant / "example.safetensors")
    environment = os.environ | {"HF_MODULES_CACHE": str(tmp_path / "modules"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE, "improved", "get", "ngrams"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
